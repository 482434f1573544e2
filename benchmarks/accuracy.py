"""Measure the shipped recognisers at default settings, and write the tables of docs/figures.md.

SFace needs `identity-app models download` first.
"""

import argparse
import re
from pathlib import Path

import joblib
import lfw
import numpy as np
from protocols import SHORT_PROBE, Measured, verification

from identity_app.evaluation.metrics import eer
from identity_app.media.files import labelled_files
from identity_app.media.tables import read_table
from identity_app.models import installed

FIGURES = Path(__file__).parents[1] / "docs" / "figures.md"
FACES = "descriptor", "pixels", "sface"
SIZES = 1, 3, 20
IDENTIFICATION = [
    "Recogniser",
    "Set",
    "Rank-1 %",
    "Strangers named %",
    "Members named rightly %",
    "Named wrongly %, at most",
]


def table(header, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def percent(*shares, digits=1):
    return " / ".join(f"{100 * share:.{digits}f}" for share in shares)


def identification(label, measured, enrolled, probes):
    strangers, right, wrong = zip(*(measured.open_set(enrolled, probes, size) for size in SIZES), strict=True)
    rank_1 = percent(measured.rank_1(enrolled, probes))
    return [*label, rank_1, percent(*strangers, digits=2), percent(*right), percent(max(wrong), digits=2)]


def verified(label, llr, same):
    error, cost, loss = verification(llr, same)
    return [*label, percent(error, digits=2), f"{cost:.3f}", f"{loss:.3f}"]


def fused(face, voice):
    """Each voice trial, with a random trial of the faces of the two people who have its speakers' numbers."""
    rng, (one, other) = np.random.default_rng(0), voice.fair_pairs()
    first = rng.integers(10, size=len(one))
    second = (first + rng.integers(1, 10, size=len(one))) % 10
    photo = np.argsort(face.person, kind="stable").reshape(-1, 10)
    faces = face.pair_scores()[photo[voice.person[one], first], photo[voice.person[other], second]]
    voices, same = voice.pairs()
    return [percent(eer(llr, same), digits=2) for llr in (faces, voices, faces + voices)]


def test_sets(data):
    naming, pairs, fusion = [], [], []
    voice = Measured.of(installed.load("ivector"), labelled_files(data / "voices" / "test"))
    for name in FACES:
        orl, london = (
            Measured.of(installed.load(name), labelled_files(data / "faces" / each))
            for each in ("orl", "london")
        )
        for label, faces, n in (("ORL, enrol 5", orl, 5), ("ORL, enrol 1", orl, 1), ("London", london, 1)):
            naming.append(identification((name, label), faces, faces.number < n, faces.number >= n))
        pairs += [verified((name, "ORL"), *orl.pairs()), verified((name, "London"), *london.pairs())]
        fusion.append([name, *fused(orl, voice)])
    first = voice.first_session()
    enrolled = first & (voice.number < 3)
    naming.append(identification(("ivector", "Voices, across chapters"), voice, enrolled, ~first))
    naming.append(identification(("ivector", "Voices, within a chapter"), voice, enrolled, first & ~enrolled))
    short = voice.recogniser.embed([speech[:SHORT_PROBE] for speech in voice.samples])
    pairs.append(verified(("ivector", "Voices, 10 s"), *voice.pairs()))
    pairs.append(verified(("ivector", "Voices, probes of 2.5 s of speech"), *voice.pairs(short)))
    sexes = dict(read_table(data / "voices" / "test.csv", ("person", "sex")))
    for sex, label in (("F", "women"), ("M", "men")):
        among = np.array([sexes[name] == sex for name in voice.names])
        pairs.append(verified(("ivector", f"Voices, 10 s, among {label}"), *voice.pairs(among=among)))
    return {
        "identification": table(IDENTIFICATION, naming),
        "verification": table(["Recogniser", "Set", "EER %", "Cllr", "Cllr − minCllr"], pairs),
        "fusion": table(["Face recogniser", "Face EER %", "Voice EER %", "Fused EER %"], fusion),
    }


def labelled_faces(data, embedded):
    rows = []
    for name in FACES:
        llr, cosine, same = lfw.ten_folds(name, data, *embedded(name, data))
        accuracies = (percent(lfw.accuracy(scores, same), digits=2) for scores in (llr, cosine))
        rows.append(verified((name, *accuracies), llr.ravel(), same.ravel()))
    header = ["Recogniser", "Accuracy %", "By plain cosine %", "EER %", "Cllr", "Cllr − minCllr"]
    return {"lfw": table(header, rows)}


def write(tables):
    text = FIGURES.read_text("utf-8")
    for name, content in tables.items():
        print(content, end="\n\n")
        text = re.sub(f"(<!-- {name} -->\n).*?(<!-- /{name} -->)", rf"\1{content}\n\2", text, flags=re.DOTALL)
    FIGURES.write_text(text, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--lfw", action="store_true", help="also train and score the ten folds of LFW")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the LFW vectors between runs")
    arguments = parser.parse_args()
    write(test_sets(arguments.data))
    if arguments.lfw:
        write(labelled_faces(arguments.data, joblib.Memory(arguments.cache, verbose=0).cache(lfw.embedded)))


if __name__ == "__main__":
    main()
