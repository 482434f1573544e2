"""Does adapting to 20 people name more of the other people from the same camera or microphone?

Half of the others are enrolled, each with up to three samples, and the rule is the app's own at 1 stranger
in 100. Members probe from other sessions. `--margin` instead measures what a model of six to eight people,
trained from nothing on the training sets, needs as its safety margin.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from identity_app.evaluation import Dataset, metrics
from identity_app.evaluation.features import extract
from identity_app.evaluation.models import Whole
from identity_app.media.files import labelled_files
from identity_app.media.recordings import read_sound
from identity_app.models import installed
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.plda.statistics import turns
from identity_app.progress import silent
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.recognition.settings import Settings
from identity_app.training.adapting import adapt
from identity_app.training.fitting import FEWEST_PEOPLE
from identity_app.training.margin import UNMEASURED, HeldOutModel, with_margin
from identity_app.training.train import FEWEST_TO_SPARE, train
from identity_app.voice.augmentation import degrade
from identity_app.voice.spectrum import SAMPLE_RATE

ADAPTED_TO, DRAWS, GALLERIES = 20, 8, 6
POOR = "voices/test, one poor microphone"
SETS = "voices/ased", "faces/fgnet", POOR, "voices/test", "faces/orl"


def seen_by(recogniser, data):
    [features] = extract(data, [Whole("", lambda: recogniser).extractor(data.kind)], silent).values()
    return features


def figures(recogniser, features, person, session):
    """EER; members and strangers named; and pairs of strangers whom verify would call the same."""
    embeddings, rng, named = features.embedded_by(recogniser), np.random.default_rng(0), []
    probes, people = recogniser.templates(embeddings), np.unique(person)
    for _ in range(GALLERIES):
        members = rng.permutation(people)[: len(people) // 2]
        own = [np.flatnonzero(person == each) for each in members]
        own = [rng.permutation(rows) if recogniser.kind == "face" else rows for rows in own]
        enrolled = np.concatenate([rows[: np.clip(len(rows) // 2, 1, 3)] for rows in own])
        scores = GalleryIndex(recogniser, embeddings[enrolled], person[enrolled]).scores(
            probes, USUAL_STRICTNESS
        )
        known = np.isin(person, members)
        right = (scores.named & (scores.best == person))[known & ~np.isin(session, session[enrolled])]
        named.append((right, scores.named[~known]))
    fair = session[:, None] != session
    llr, same = recogniser.llr(probes, probes)[fair], (person[:, None] == person)[fair]
    rates = (np.concatenate(each).mean() for each in zip(*named, strict=True))
    return metrics.eer(llr, same), *rates, np.mean(llr[~same] >= recogniser.threshold(USUAL_STRICTNESS))


def measure(title, data):
    name = getattr(Settings, data.kind)
    base, rows = installed.load(name), []
    features = seen_by(base, data)
    features, person, session = (each[features.found] for each in (features, data.person, data.session))
    for seed in range(DRAWS):
        own = np.isin(person, np.random.default_rng(seed).permutation(np.unique(person))[:ADAPTED_TO])
        adapted = adapt(base, features.vectors[own], features[own].embedded_by, person[own], session[own])
        rows.append([figures(each, features[~own], person[~own], session[~own]) for each in (base, adapted)])
    for model, draws in zip((name, "adapted"), 100 * np.swapaxes(rows, 0, 1), strict=True):
        cells = [*draws.mean(0), draws[:, 2].max()]
        print(f"| {title} | {model} |", *(f"{each:.1f} |" for each in cells), flush=True)


def rerecorded(folder, scratch):
    for file in labelled_files(folder):
        place = (scratch / file.path.relative_to(folder)).with_suffix(".wav")
        place.parent.mkdir(parents=True, exist_ok=True)
        sound = degrade(read_sound(file.path), np.random.default_rng(0), [])
        soundfile.write(place, sound / np.abs(sound).max(), SAMPLE_RATE)
    return Dataset.at("voice", scratch)


def margins(title, data, draws=3):
    """What models of too few people to spare any need, to keep out 20 others of the same set."""
    repeated = np.flatnonzero(np.bincount(data.person) >= 4)
    for seed in range(draws):
        people, size = np.random.default_rng(seed).permutation(repeated), FEWEST_PEOPLE + seed % 3
        assert size < FEWEST_TO_SPARE
        some = data.only(np.flatnonzero(np.isin(data.person, people[: size + 20]) & (turns(data.person) < 4)))
        held = ~np.isin(some.people[some.person], data.people[people[:size]])
        model = train(some.only(np.flatnonzero(~held))).recogniser
        model = replace(model, calibration=replace(model.calibration, margin=0))
        features = seen_by(model, some)
        found = features.found
        unseen = HeldOutModel(model, held[found], features[found].embedded_by(model))
        needed = with_margin(model, [unseen], some.person[found]).calibration.margin
        print(f"| {title} | {size} | {needed:.1f} | {UNMEASURED[data.kind]:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--margin", action="store_true")
    arguments = parser.parse_args()
    if arguments.margin:
        print("| Set | People | Margin needed | Margin given |\n|---|---|---|---|")
        margins("faces/lfw", Dataset.at("face", arguments.data / "faces/lfw"), 6)
        voices = Dataset.at("voice", arguments.data / "voices/train")
        for source in ("ls-", "an4-", "so-"):
            rows = [item.person.startswith(source) for item in voices.items]
            margins(f"voices/train, {source}", voices.only(np.flatnonzero(rows)), 2)
        return
    print("| Set | Recogniser | EER % | Members % | Strangers % | Pairs % | Strangers, worst draw % |")
    print("|---" * 7 + "|")
    for title in arguments.sets:
        with TemporaryDirectory() as scratch:
            if title == POOR:
                measure(title, rerecorded(arguments.data / "voices/test", Path(scratch)))
            else:
                measure(title, Dataset.at(title.split("s/")[0], arguments.data / title))


if __name__ == "__main__":
    main()
