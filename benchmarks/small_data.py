"""Every PLDA back-end against cosine on the same front-end, with 10, 30, 100 and 300 training people.

Each cell is the back-end's EER over the cosine's. Back-ends learn from up to six samples of each person of
LFW or voices/train, and are tested on other people of the same set, or on ORL and voices/test.
"""

import argparse
from pathlib import Path

import numpy as np

from identity_app import plda
from identity_app.evaluation import Dataset
from identity_app.evaluation.features import extract
from identity_app.evaluation.metrics import eer
from identity_app.evaluation.models import Material, Pairing
from identity_app.plda.statistics import turns
from identity_app.progress import silent

SETS = {"face": ("faces/lfw", "faces/orl"), "voice": ("voices/train", "voices/test")}
FRONT_ENDS = {
    "pixels": "face",
    "descriptor": "face",
    "sface": "face",
    "supervector": "voice",
    "ivector": "voice",
}
BACK_ENDS = "gaussian", "prince-elder", "heavy-tailed", "mixture"
DRAWS = {10: 3, 30: 2, 100: 1, 300: 1}  # by the number of people
FEWEST, MOST = 3, 6  # samples of a person


def seen(name, data):
    model = Pairing(name, "cosine")
    extractor = model.extractor(data.kind)
    features = model.seen(extract(data, [extractor], silent)[extractor.key], extractor)
    return features[features.found], data.person[features.found], data.session[features.found]


def error(scores, person, session):
    fair = np.triu(session[:, None] != session)
    return eer(scores[fair], (person[:, None] == person)[fair])


def whitened(material, X):
    """The pipeline of the Python manual, at its defaults."""
    vectors = material.features.vectors[material.rows]
    whitener, normalised = plda.Whitener().fit(vectors), plda.LengthNormalizer().transform
    model = plda.GaussianPLDA().fit(normalised(whitener.transform(vectors)), material.labels)
    return model.llr(*[normalised(whitener.transform(X))] * 2)


def measure(name, training, tested):
    (features, person, session), (test, *truth) = training, tested
    for people, draws in DRAWS.items():
        errors = []
        for seed in range(draws):
            rows = np.flatnonzero(
                np.isin(person, np.random.default_rng(seed).permutation(np.unique(person))[:people])
            )
            material = Material(
                features, rows, person[rows], session[rows], Pairing(name, "").recipe.n_components
            )
            fits = [Pairing(name, each).fit(material) for each in ("cosine", *BACK_ENDS)]
            scores = [each.scores(X := each.embeddings(test), np.arange(len(X)), X) for each in fits]
            if features.vectors.shape[1] <= plda.preprocessing.MOST_KEPT:
                scores.append(whitened(material, test.vectors))
            errors.append([error(each, *truth) for each in scores])
        cosine, *others = np.mean(errors, 0)
        print(
            f"| {name} | {people} | {100 * cosine:.2f} |",
            *(f"{each / cosine:.2f} |" for each in others),
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("front_ends", nargs="*", default=FRONT_ENDS)
    parser.add_argument("--tune", action="store_true", help="test on other people of the training sets")
    arguments = parser.parse_args()
    print(
        "| Front-end | People | Cosine, EER % |", *(f"{each} |" for each in BACK_ENDS), "Whitener, gaussian |"
    )
    print("|---" * (len(BACK_ENDS) + 4) + "|")
    for name in arguments.front_ends:
        training, test = (
            Dataset.at(FRONT_ENDS[name], arguments.data / each) for each in SETS[FRONT_ENDS[name]]
        )
        people = np.random.default_rng(0).permutation(np.flatnonzero(np.bincount(training.person) > FEWEST))
        parts = [
            training.only(np.flatnonzero(np.isin(training.person, some) & (turns(training.person) < MOST)))
            for some in (people[: max(DRAWS)], people[max(DRAWS) :][:100])
        ]
        measure(name, seen(name, parts[0]), seen(name, parts[1] if arguments.tune else test))


if __name__ == "__main__":
    main()
