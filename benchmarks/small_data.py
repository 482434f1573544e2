"""Every PLDA at default settings against cosine, trained on 30 people × 4 real vectors, and tested on others.

SFace needs `identity-app models download` first.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline

from identity_app import plda
from identity_app.evaluation.metrics import eer
from identity_app.media.files import labelled_files
from identity_app.models import installed
from identity_app.training.dataset import Dataset

PEOPLE, EACH, DRAWS = 30, 4, 5
MODELS = {
    "Cosine": lambda: [plda.Cosine(centre=True)],
    "Gaussian": lambda: [plda.GaussianPLDA()],
    "Prince–Elder": lambda: [plda.PrinceElderPLDA()],
    "Heavy-tailed": lambda: [plda.HeavyTailedPLDA()],
    "Mixture": lambda: [plda.MixturePLDA()],
    "Whitened, normalised, Gaussian": lambda: [plda.Whitener(), plda.LengthNormalizer(), plda.GaussianPLDA()],
}


def vectors_of(name, folder):
    """Of up to 150 people with several sessions: their vectors, people and sessions."""
    recogniser, files = installed.load(name), defaultdict(list)
    for file in labelled_files(folder):
        files[file.person].append(file)
    varied = [
        own
        for own in files.values()
        if len(own) >= EACH and len({each.session or each.path for each in own}) > 1
    ]
    chosen = [own[index * len(own) // EACH] for own in varied[:150] for index in range(EACH)]
    finder = installed.finder_for(recogniser.front_end) if recogniser.kind == "face" else None
    corpus, _ = Dataset.of_files(recogniser.kind, chosen[0].path.parents[-1], chosen).loaded(finder)
    vectors = recogniser.front_end.embed(corpus[:])
    # The descriptor is too long for a full covariance, so it goes in as the shipped model reduces it.
    return (
        recogniser.back_end.reduce(vectors) if name == "descriptor" else vectors,
        corpus.person,
        corpus.session,
    )


def error(steps, X, person, session, seed):
    training = np.isin(person, np.random.default_rng(seed).permutation(person.max() + 1)[:PEOPLE])
    pipeline = make_pipeline(*steps).fit(X[training], person[training])
    X, person, session = X[~training], person[~training], session[~training]
    X, fair = pipeline[:-1].transform(X) if len(steps) > 1 else X, session[:, None] != session
    return eer(pipeline[-1].llr(X, X)[fair], (person[:, None] == person)[fair])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    data = parser.parse_args().data
    print("| EER % |", " | ".join(MODELS), "|\n" + "|---" * (len(MODELS) + 1) + "|")
    for name, folder in (("sface", "faces/lfw"), ("descriptor", "faces/lfw"), ("ivector", "voices/train")):
        vectors = vectors_of(name, data / folder)
        errors = [
            np.mean([error(make(), *vectors, seed) for seed in range(DRAWS)]) for make in MODELS.values()
        ]
        cells = " | ".join(f"{100 * each:.2f}" for each in errors)
        print(f"| {name}, {vectors[0].shape[1]} numbers | {cells} |", flush=True)


if __name__ == "__main__":
    main()
