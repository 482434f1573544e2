"""Gaussian, heavy-tailed and mixture PLDA on real i-vectors, with and without length normalisation.

Each is trained on every view of voices/train, and scores voices/test. Nothing is chosen by the result.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
from protocols import SHORT_PROBE, Measured

from identity_app.evaluation.metrics import eer
from identity_app.media.files import expand, labelled_files
from identity_app.media.recordings import read_sound
from identity_app.media.tables import read_table
from identity_app.models import installed
from identity_app.plda import Cosine, GaussianPLDA, HeavyTailedPLDA, LengthNormalizer, MixturePLDA, Whitener
from identity_app.progress import silent
from identity_app.training.dataset import Dataset
from identity_app.training.views import embed_views


class FirstSystem:
    """Plain i-vectors. Those that the shipped front-end fuses are length-normalised already."""

    def __init__(self):
        fused = installed.load("ivector").front_end
        self._alone = replace(fused, models=fused.models[:1], extractors=fused.extractors[:1])

    def embed(self, speeches):
        return self._alone.ivectors(speeches)[0]


def training_views(data):
    corpus, _ = Dataset.at("voice", data / "voices" / "train").loaded(None)
    noises = [read_sound(path) for path in expand([data / "noise"])]
    views = embed_views(FirstSystem(), corpus, noises, True, silent)
    return views, corpus.people[corpus.person]


def compare(data, views, names):
    test = Measured.of(installed.load("ivector"), labelled_files(data / "voices" / "test"))
    front_end, (one, other) = FirstSystem(), test.fair_pairs()
    long, short = (
        front_end.embed(test.samples),
        front_end.embed([each[:SHORT_PROBE] for each in test.samples]),
    )
    labels = np.char.add(names[views.sample], views.variant.astype(str))
    sex_of = dict(read_table(data / "voices" / "train.csv", ("person", "sex")))
    sexes = np.array([sex_of[name] for name in names])[views.sample]
    whitener, known = Whitener().fit(views.vectors), sexes != ""
    models = {
        "Cosine": lambda X: Cosine().fit(X),
        "Gaussian": lambda X: GaussianPLDA().fit(X, labels),
        "Heavy-tailed": lambda X: HeavyTailedPLDA().fit(X, labels),
        "Mixture of two, by EM": lambda X: MixturePLDA().fit(X, labels),
        "Gaussian, on speakers of known sex": lambda X: GaussianPLDA().fit(X[known], labels[known]),
        "Mixture by sex, on the same": lambda X: MixturePLDA().fit(X[known], labels[known], sexes[known]),
    }
    print("| EER %, 10 s / 2.5 s | Whitened | And length-normalised |\n|---|---|---|")
    for name, fit in models.items():
        cells = []
        for prepare in (whitener.transform, lambda X: LengthNormalizer().transform(whitener.transform(X))):
            model = fit(prepare(views.vectors))
            scores = (model.llr(prepare(long), prepare(probes))[one, other] for probes in (long, short))
            same = test.person[one] == test.person[other]
            cells.append(" / ".join(f"{100 * eer(each, same):.2f}" for each in scores))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the training vectors between runs")
    arguments = parser.parse_args()
    compare(arguments.data, *joblib.Memory(arguments.cache, verbose=0).cache(training_views)(arguments.data))


if __name__ == "__main__":
    main()
