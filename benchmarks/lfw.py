"""The ten folds of LFW. Each is scored by a recogniser that was trained and calibrated without its people."""

from dataclasses import replace

import numpy as np
from protocols import MISSED

from identity_app.models import installed
from identity_app.models.registry import FRONT_ENDS
from identity_app.models.samples import measures
from identity_app.progress import silent
from identity_app.training.dataset import Dataset
from identity_app.training.fitting import fit
from identity_app.training.train import embed
from identity_app.training.views import embed_views


def embedded(name, data):
    """The corpus, as `identity-app train` sees it."""
    finder = installed.finder_for(installed.front_end_of(FRONT_ENDS[name]))
    corpus, _ = Dataset.at("face", data / "faces" / "lfw").loaded(finder)
    teacher = installed.front_end_of(FRONT_ENDS["sface"]) if name == "descriptor" else None
    # A new front-end, as one that has loaded its networks cannot be cached.
    return corpus, replace(
        embed(corpus, FRONT_ENDS[name], [], silent, teacher),
        front_end=installed.front_end_of(FRONT_ENDS[name]),
    )


def ten_folds(name, data, corpus, training):
    """Per fold and pair: the LLR, the cosine of the front-end's vectors, and the truth."""
    choice = FRONT_ENDS[name]
    vectors = (
        embed_views(training.front_end, corpus, [], False, silent) if choice.augment else training.views
    ).vectors
    quality = np.vstack(
        [measures("face", corpus[start : start + 500]) for start in range(0, len(corpus), 500)]
    )
    row_of = {item.source.stem: row for row, item in enumerate(corpus.items)}
    names = corpus.people[corpus.person]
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
                    recogniser.templates(recogniser.embeddings(vectors[rows], quality[rows]))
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
