"""Who speaks when in a recording, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import as_speech_sample
from identity_app.scanning.appearance import Detection, Span, joined
from identity_app.scanning.grouping import group
from identity_app.voice.quality import advice
from identity_app.voice.spectrum import SAMPLE_RATE
from identity_app.voice.speech import find_speech

LEAST_SECONDS = 1.0  # of speech; less gets no score at all
PIECE_SECONDS = 2.5
LEAST_PIECES = 2  # One odd piece is more likely a cough or a laugh than another person.
PIECES_PER_VOICE = 24  # More than a minute of one recording adds nothing.
PIECES_HELD = 120
PIECES_GROUPED = 200
SAME_VOICE = 0.0  # the LLR above which pieces of one recording join
PAUSE_SECONDS = 1.0


class _Piece(NamedTuple):
    speech: np.ndarray
    start: float
    end: float


def voices_in(
    blocks: Callable[[], Iterable[np.ndarray]], recogniser: Recogniser, speakers: int | None = None
) -> list[Detection]:
    """The voices in 16 kHz mono sound, which `blocks` gives from its start each time that it is called."""
    loudest = np.zeros(0, np.float32)  # It shows the pauses that advice needs, and that speech has lost.

    def watched() -> Iterator[np.ndarray]:
        nonlocal loudest
        for block in blocks():
            loudest = max(loudest, block, key=lambda each: float(each @ each))
            yield block

    return [
        Detection("voice", (as_speech_sample(speech),), None, spans, tuple(advice(loudest, speech)))
        for speech, spans in _voices(watched, recogniser, speakers)
    ]


def _voices(
    blocks: Callable[[], Iterable[np.ndarray]], recogniser: Recogniser, speakers: int | None
) -> list[tuple[np.ndarray, tuple[Span, ...]]]:
    """Each voice's speech and spans, in the order in which they first speak."""
    stream = _pieces(blocks())
    held = dict(enumerate(islice(stream, PIECES_HELD)))
    if sum(len(piece.speech) for piece in held.values()) < LEAST_SECONDS * SAMPLE_RATE:
        return []
    spans = [(piece.start, piece.end) for piece in held.values()]
    voice = np.zeros(len(held), int)
    if len(held) > 2 * LEAST_PIECES:
        embeddings = [recogniser.embed([piece.speech for piece in held.values()])]
        while batch := list(islice(stream, PIECES_HELD)):
            embeddings.append(recogniser.embed([piece.speech for piece in batch]))
            spans += [(piece.start, piece.end) for piece in batch]
        voice = _voice_of_each(Embeddings.joined(embeddings), recogniser, speakers)
    members = [np.flatnonzero(voice == each) for each in dict.fromkeys(voice.tolist())]
    wanted = {index for pieces in members for index in pieces[:PIECES_PER_VOICE].tolist()}
    if not wanted <= held.keys():
        again = islice(enumerate(_pieces(blocks())), max(wanted) + 1)
        held = {index: piece for index, piece in again if index in wanted}
    return [
        (
            np.concatenate([held[index].speech for index in pieces[:PIECES_PER_VOICE]]),
            joined((spans[index] for index in pieces), PAUSE_SECONDS),
        )
        for pieces in members
    ]


def _voice_of_each(embeddings: Embeddings, recogniser: Recogniser, speakers: int | None) -> np.ndarray:
    if speakers:
        from scipy.cluster.hierarchy import fcluster, linkage

        return fcluster(linkage(embeddings.vectors, "ward"), speakers, "maxclust")
    # Grouping a stretch at a time, and then the groups, keeps the work in step with the length.
    voice = np.empty(0, int)
    for stretch in np.array_split(np.arange(len(embeddings)), -(-len(embeddings) // PIECES_GROUPED)):
        voice = np.r_[voice, voice.max(initial=-1) + 1 + group(recogniser, embeddings[stretch], SAME_VOICE)]
    voice = group(recogniser, embeddings, SAME_VOICE, voice)[voice]
    real = np.bincount(voice)[voice] >= LEAST_PIECES
    if len(np.unique(voice[real])) < 2:
        return np.zeros(len(embeddings), int)
    return recogniser.llr(
        recogniser.templates(embeddings[real], voice[real]), recogniser.templates(embeddings)
    ).argmax(0)


def _pieces(blocks: Iterable[np.ndarray]) -> Iterator[_Piece]:
    """The speech in pieces of about `PIECE_SECONDS`, cut at pauses where there are any."""
    size, offset = int(PIECE_SECONDS * SAMPLE_RATE), 0
    for block in blocks:
        parts: list[list[tuple[int, int]]] = []
        length = size
        for start, end in find_speech(block).tolist():
            cuts = np.linspace(start, end, max(round((end - start) / size), 1) + 1).astype(int).tolist()
            for span in pairwise(cuts):
                if length + (span[1] - span[0]) / 2 > size:
                    parts.append([])
                    length = 0
                parts[-1].append(span)
                length += span[1] - span[0]
        if len(parts) > 1 and length < size / 2:
            parts[-2:] = [parts[-2] + parts[-1]]
        for spans in parts:
            speech = np.concatenate([block[start:end] for start, end in spans])
            yield _Piece(speech, (offset + spans[0][0]) / SAMPLE_RATE, (offset + spans[-1][1]) / SAMPLE_RATE)
        offset += len(block)
