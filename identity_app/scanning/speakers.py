"""Who speaks when in a recording, in bounded memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import as_speech_sample
from identity_app.plda.evidence import pool
from identity_app.plda.vbx import merge
from identity_app.scanning.appearance import Detection, Span, embedded, joined
from identity_app.scanning.channels import MIX, Block, separate, sound_of
from identity_app.scanning.diarisation import Partition, apart, diarised, distances
from identity_app.scanning.windows import STEP, Windows, windows_in
from identity_app.voice.quality import advice
from identity_app.voice.spectrum import SAMPLE_RATE
from identity_app.voice.speech import HOP

Members = Callable[[Templates], np.ndarray]
"""Of shape (voices, some enrolled people): whom each voice would be named as, if anyone."""

LEAST_SECONDS = 1.0  # of speech; less gets no score at all
MOST_SECONDS = 60.0  # More of one recording adds nothing.
SECONDS_EACH = 20.0  # of each of several voices: that names them as well, and takes a third of the time
SECONDS_IN_ALL = 1800.0  # 115 MB, which hundreds of voices have to share
HELD_SAMPLES = 600 * SAMPLE_RATE  # 38 MB. A recording with more is read a second time for its samples.
SECTION = 1000  # windows that are diarised at once: five minutes of speech
TURN_PAUSE = 1.5  # seconds of silence that a turn lasts through


def voices_in(
    blocks: Callable[[], Iterable[Block]],
    recogniser: Recogniser,
    count: int | None = None,
    members: Members | None = None,
    within: Sequence[Span] | None = None,
) -> list[Detection]:
    """The voices of a recording, in the order in which they first speak.

    `blocks` gives it from its start each time that it is called. `count` is the number of speakers, if
    that is known. Only the speech `within` some spans is heard, if any are given.
    """
    recording = _Recording(blocks)
    found = diarised(recording.sections(recogniser, within), count)
    if recording.seconds.sum() < LEAST_SECONDS:
        return []
    found = _without_scraps(found, recording.seconds)
    speech = recording.speech_of(_wanted(found, recording))
    voices = [_voice(each, found, recording, speech) for each in range(len(found.tallies))]
    if not count and len(voices) > 1:
        parts = [embedded(each, recogniser) for each in voices]
        groups = _people(
            found, recording, recogniser, Embeddings.joined(each.embeddings for each in parts), members
        )
        found = found.merged(groups)
        _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
        voices = [
            parts[first[each]] if size == 1 else _voice(each, found, recording, speech)
            for each, size in enumerate(sizes)
        ]
    return sorted(voices, key=lambda voice: voice.spans[0])


class _Recording:
    """Once its `sections` have been gone through, it knows each window's step and channel."""

    def __init__(self, blocks: Callable[[], Iterable[Block]]) -> None:
        self._blocks = blocks
        self._held: list[Block] | None = []
        self.steps, self.channel = np.zeros((0, 2), int), np.zeros(0, int)
        self.loudest = np.zeros(0, np.float32)  # It shows the pauses that advice needs, and speech has lost.

    @property
    def seconds(self) -> np.ndarray:
        return np.diff(self.steps)[:, 0] / SAMPLE_RATE

    def sections(self, recogniser: Recogniser, within: Sequence[Span] | None) -> Iterator[Windows]:
        """Each is of one channel, in the order of time."""
        waiting: dict[int, list[Windows]] = defaultdict(list)
        done = size = 0
        for block in self._blocks():
            for number, sound, speech in separate(block):
                if len(speech := speech if within is None else _inside(speech, within, done)):
                    self.loudest = max(self.loudest, sound, key=lambda each: float(each @ each))
                    waiting[number].append(windows_in(sound, speech, recogniser, done))
                    if sum(map(len, waiting[number])) >= SECTION:
                        yield self._noted(number, waiting.pop(number))
            done, size = done + block[0].shape[1], size + sum(track.size for track in block)
            self._held = [*self._held, block] if self._held is not None and size <= HELD_SAMPLES else None
        for number, parts in waiting.items():
            yield self._noted(number, parts)

    def speech_of(self, wanted: np.ndarray) -> dict[int, np.ndarray]:
        """The sound of these windows' steps."""
        speech, done = {}, 0
        for block in self._held or self._blocks():
            end = done + block[0].shape[1]
            here = wanted[(done <= self.steps[wanted, 0]) & (self.steps[wanted, 0] < end)]
            for number in np.unique(self.channel[here]).tolist():
                sound = sound_of(block, number)
                for window in here[self.channel[here] == number].tolist():
                    speech[window] = sound[slice(*self.steps[window] - done)].copy()
            if len(speech) == len(wanted):
                break
            done = end
        return speech

    def _noted(self, channel: int, parts: Iterable[Windows]) -> Windows:
        section = Windows.joined(parts)
        self.steps = np.r_[self.steps, section.steps]
        self.channel = np.r_[self.channel, np.full(len(section), channel)]
        return section


def _inside(speech: np.ndarray, spans: Sequence[Span], offset: int) -> np.ndarray:
    """The speech in the spans, less a step at each end, where the next speaker may have begun."""
    bounds = (np.reshape(joined(sorted(spans), 0), (-1, 2)) * SAMPLE_RATE).astype(int)
    bounds = bounds - offset + (STEP, -STEP)
    starts, ends = np.maximum(speech[:, :1], bounds[:, 0]), np.minimum(speech[:, 1:], bounds[:, 1])
    kept = ends - starts >= HOP  # A sliver has no frame to describe.
    return np.c_[starts[kept], ends[kept]]


def _without_scraps(found: Partition, seconds: np.ndarray) -> Partition:
    """Whoever has too little speech for a score goes to the nearest."""

    def between(groups: np.ndarray) -> np.ndarray:
        scrap = np.bincount(groups[found.speaker], seconds) < LEAST_SECONDS
        return np.where(scrap[:, None] | scrap, -np.exp(-distances(pool(found.tallies, groups))), 1)

    return found.merged(merge(np.arange(len(found.tallies)), between))


def _people(
    found: Partition,
    recording: _Recording,
    recogniser: Recogniser,
    embeddings: Embeddings,
    members: Members | None,
) -> np.ndarray:
    """Which voices are one person. Two enrolled people are never, nor those on different channels."""
    on_channels = np.zeros((len(embeddings), recording.channel.max() + 1))
    on_channels[found.speaker[recording.channel != MIX], recording.channel[recording.channel != MIX]] = 1
    as_members = members(recogniser.templates(embeddings)).astype(float) if members else on_channels[:, :0]

    def between(groups: np.ndarray) -> np.ndarray:
        distance = apart(pool(found.tallies, groups), recogniser.templates(embeddings, groups), recogniser)
        return np.where(
            _disjoint(pool(on_channels, groups)) | _disjoint(pool(as_members, groups)), 1, distance
        )

    return merge(np.arange(len(embeddings)), between)


def _disjoint(marks: np.ndarray) -> np.ndarray:
    """For each two rows: whether both have marks, and none in common."""
    return np.outer(marks.any(axis=1), marks.any(axis=1)) & (marks @ marks.T == 0)


def _wanted(found: Partition, recording: _Recording) -> np.ndarray:
    """The windows whose speech may go into a sample."""
    speakers = range(len(found.tallies))
    return np.concatenate([_sampled(each, found, recording, slice(None)) for each in speakers])


def _sampled(speaker: int, found: Partition, recording: _Recording, at_hand: slice | list[int]) -> np.ndarray:
    """The first windows that are clearly the speaker's: like them on their own, and not at a change."""
    own = np.zeros(len(found.speaker), bool)
    own[at_hand] = found.speaker[at_hand] == speaker
    around = np.pad(found.speaker == speaker, 1, "edge")
    seconds, voices = recording.seconds, len(found.tallies)
    clear = own & (found.nearest == speaker) & around[:-2] & around[2:]
    chosen = np.flatnonzero(clear if seconds[clear].sum() >= LEAST_SECONDS else own)
    chosen = chosen[np.argsort(recording.steps[chosen, 0], kind="stable")]
    most = MOST_SECONDS if voices == 1 else min(SECONDS_EACH, SECONDS_IN_ALL / voices)
    return chosen[seconds[chosen].cumsum() <= max(most, 2 * LEAST_SECONDS)]


def _voice(speaker: int, found: Partition, recording: _Recording, speech: dict[int, np.ndarray]) -> Detection:
    own = np.concatenate(
        [speech[each] for each in _sampled(speaker, found, recording, list(speech)).tolist()]
    )
    spans = _turns(speaker, found, recording)
    return Detection("voice", (as_speech_sample(own),), None, spans, tuple(advice(recording.loudest, own)))


def _turns(speaker: int, found: Partition, recording: _Recording) -> tuple[Span, ...]:
    """A turn goes on through a short pause, unless someone else speaks in it on the same channel."""
    starts, ends = recording.steps.T / SAMPLE_RATE
    gaps = starts[1:] - ends[:-1]
    bridged = (np.diff(recording.channel) == 0) & (np.diff(found.speaker) == 0) & (gaps < TURN_PAUSE)
    starts[1:][bridged] = ends[:-1][bridged] = (ends[:-1] + gaps / 2)[bridged]
    return joined(sorted(np.c_[starts, ends][found.speaker == speaker].tolist()), STEP / SAMPLE_RATE)
