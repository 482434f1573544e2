"""The ten folds of LFW. Each is scored by a recogniser that was trained and calibrated without its people."""

from dataclasses import replace

import numpy as np
from protocols import MISSED

from identity_app.media.files import labelled_files
from identity_app.progress import silent
from identity_app.recognition import library
from identity_app.recognition.samples import measures
from identity_app.recognition.training.corpus import load_corpus
from identity_app.recognition.training.front_ends import FRONT_ENDS, face_front_end
from identity_app.recognition.training.train import embed, fit
from identity_app.recognition.training.views import embed_views


def embedded(name, data):
    """The corpus, as `identity-app train` sees it."""
    finder = library.finder_for(face_front_end(name))
    corpus = load_corpus("face", labelled_files(data / "faces" / "lfw"), finder)
    teacher = face_front_end("sface") if name == "descriptor" else None
    # A new front-end, as one that has loaded its networks cannot be cached.
    return corpus, replace(embed(corpus, name, [], {}, silent, teacher), front_end=face_front_end(name))


def ten_folds(name, data, corpus, training):
    """Per fold and pair: the LLR, the cosine of the front-end's vectors, and the truth."""
    choice = FRONT_ENDS[name]
    vectors = (
        embed_views(training.front_end, corpus, [], False, silent) if choice.augment else training.views
    ).vectors
    quality = np.vstack(
        [measures("face", corpus[start : start + 500]) for start in range(0, len(corpus), 500)]
    )
    row_of = {file.path.stem: row for row, file in enumerate(corpus.files)}
    names = np.array([file.person for file in corpus.files])
    lines = [
        line.split() for line in (data / "faces" / "lfw-lists" / "pairs.txt").read_text().splitlines()[1:]
    ]
    pairs = [line if len(line) == 4 else [*line[:2], line[0], line[2]] for line in lines]
    results = []
    for fold in np.reshape(pairs, (10, -1, 4)):
        recogniser = fit(without(training, np.isin(names, fold[:, ::2])), choice.recipe, name)
        one, other = (
            np.array([row_of.get(f"{person}_{int(number):04}", -1) for person, number in side])
            for side in (fold[:, :2], fold[:, 2:])
        )
        llr = np.diag(
            recogniser.llr(
                *(
                    recogniser.templates(recogniser.codes(vectors[rows], quality[rows]))
                    for rows in (one, other)
                )
            )
        )
        lengths = np.linalg.norm(vectors[one], axis=1) * np.linalg.norm(vectors[other], axis=1)
        cosine, found = (vectors[one] * vectors[other]).sum(1) / lengths, (one >= 0) & (other >= 0)
        results.append(
            (np.where(found, llr, MISSED), np.where(found, cosine, MISSED), fold[:, 0] == fold[:, 2])
        )
    return tuple(map(np.array, zip(*results, strict=True)))


def without(training, samples):
    def kept(rows):
        left_out = samples[rows.sample].reshape(len(rows.sample), -1).any(1)  # A blend has two samples.
        return replace(rows, **{name: column[~left_out] for name, column in vars(rows).items()})

    lessons = training.lessons and kept(training.lessons)
    return replace(training, views=kept(training.views), scenes=kept(training.scenes), lessons=lessons)


def accuracy(scores, same):
    """Each fold at the threshold that is best on the nine others. A pair with a missed face is an error."""

    def right(folds, threshold):
        return ((scores[folds] >= threshold) == same[folds]) & (scores[folds] > MISSED)

    rates = []
    for fold in range(len(scores)):
        others = np.arange(len(scores)) != fold
        candidates = np.quantile(scores[others], np.linspace(0.3, 0.7, 801))
        rates.append(
            right(fold, max(candidates, key=lambda each, others=others: right(others, each).sum())).mean()
        )
    return np.mean(rates)
