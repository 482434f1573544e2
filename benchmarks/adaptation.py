"""Does adapting to 20 people help on other people under the same camera or microphone?

python benchmarks/adaptation.py choose DATA    the prior's strength, on people held out of the training sets
python benchmarks/adaptation.py measure DATA   the chosen strength, on the test sets
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from identity_app.evaluation import Dataset, metrics
from identity_app.evaluation.features import extract
from identity_app.evaluation.models import Whole
from identity_app.evaluation.training import Job
from identity_app.face import augmentation as cameras
from identity_app.media.files import labelled_files
from identity_app.media.recordings import read_sound
from identity_app.models import installed
from identity_app.models.registry import FRONT_ENDS
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.parallel import parallel
from identity_app.progress import silent
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.recognition.settings import Settings
from identity_app.training.adapting import Prior, adapt, adapt_scorer
from identity_app.training.back_ends import reduce_and_fit
from identity_app.voice import augmentation as microphones
from identity_app.voice.spectrum import SAMPLE_RATE

ADAPTED_TO = 20
DRAWS = 10
TEST_SETS = [("face", "faces/orl"), ("face", "faces/london"), ("voice", "voices/test")]


def draws(person, count=DRAWS):
    """Masks of the samples of 20 people."""
    for seed in range(count):
        yield np.isin(person, np.random.default_rng(seed).permutation(np.unique(person))[:ADAPTED_TO])


def pairs(person, session):
    left, right = np.triu_indices(len(person), 1)
    apart = session[left] != session[right]
    return (left[apart], right[apart]), (person[left] == person[right])[apart]


# Choosing the strength


def embedded(name, files, views):
    """The vectors of `views(sample, index)`, as (samples, views, features), and each sample's person."""
    recogniser = installed.load(name)
    finder = installed.finder_for(recogniser.front_end) if recogniser.kind == "face" else None
    corpus, _ = Dataset.of_files(recogniser.kind, files[0].path.parents[-1], files).loaded(finder)
    work = parallel(lambda i: recogniser.front_end.embed(views(corpus[i], i)), range(len(corpus)), "", silent)
    return np.array(list(work)), corpus.people[corpus.person]


def back_end_of(name, vectors, person):
    recipe, flat = FRONT_ENDS[name].recipe, vectors.reshape(-1, vectors.shape[2])
    return reduce_and_fit(flat, np.repeat(person, vectors.shape[1]), recipe)


def face_cases(data):
    """A back-end trained on LFW without 120 people, who are then seen through three simulated cameras."""
    files = labelled_files(data / "faces/lfw")
    counts = Counter(file.person for file in files)
    files = [file for file in files if counts[file.person] > 1 and int(file.path.stem[-4:]) <= 6]
    held = set([person for person, count in counts.items() if count >= 6][::2][:120])
    rest = [file for file in files if file.person not in held]
    back_end = back_end_of(
        "descriptor",
        *embedded("descriptor", rest, lambda x, i: [x, cameras.degrade(x, np.random.default_rng(i))]),
    )
    vectors, person = embedded(
        "descriptor",
        [file for file in files if file.person in held],
        lambda x, _: [cameras.degrade(x, np.random.default_rng([9, camera])) for camera in range(3)],
    )
    return [(back_end.scorer, back_end.reduce(vectors[:, camera]), person) for camera in range(3)]


def voice_cases(data):
    """Back-ends trained without one collection each, whose own microphones are then adapted to."""
    vectors, person = embedded(
        "ivector",
        labelled_files(data / "voices/train"),
        lambda x, i: [x, microphones.degrade(x, np.random.default_rng(i), [])],
    )
    cases = []
    for source in ("an4-", "so-", "ls-"):
        held = np.char.startswith(person, source)
        back_end = back_end_of("ivector", vectors[~held], person[~held])
        held &= np.isin(person, np.unique(person[held])[:120])
        cases.append((back_end.scorer, back_end.reduce(vectors[held, 0]), person[held]))
    return cases


def held_out_eer(case, prior):
    scorer, reduced, person = case
    rates = []
    for own in draws(person, 3):
        adapted = adapt_scorer(scorer, reduced[own], person[own], prior)[0] if prior else scorer
        evidence = adapted.evidence(reduced[~own])
        trials, same = pairs(person[~own], np.arange(len(evidence)))
        rates.append(metrics.eer(adapted.against(evidence)(evidence)[trials], same))
    return np.mean(rates)


def choose(data):
    cases = face_cases(data) + voice_cases(data)
    before = np.array([held_out_eer(case, None) for case in cases])
    print("EER % of three cameras, then AN4, speechocean762 and LibriSpeech; then the mean ratio")
    print("not adapted", (100 * before).round(2))
    for strengths in product([300, 1000, 3000], [20, 50, 200], [1, 5]):
        after = np.array([held_out_eer(case, Prior(*strengths)) for case in cases])
        print(Prior(*strengths), (100 * after).round(2), f"{np.mean(after / before):.3f}")


# Measuring it


def figures(recogniser, features, person, session):
    """EER; then, with half of the people enrolled and at 1 stranger in 100, members and strangers named."""
    embeddings = recogniser.embeddings(features.vectors, features.quality)
    probes = recogniser.templates(embeddings)
    trials, same = pairs(person, session)
    members = np.unique(person)[::2]
    own = [np.flatnonzero(person == each) for each in members]
    enrolled = np.concatenate([rows[: min(len(rows) // 2, 3)] for rows in own])
    members = np.unique(person[enrolled])
    scores = GalleryIndex(recogniser, embeddings[enrolled], person[enrolled]).scores(probes, USUAL_STRICTNESS)
    named, known = scores.named, np.isin(person, members)
    right = (named & (scores.best == person))[known & ~np.isin(session, session[enrolled])]
    return metrics.eer(recogniser.llr(probes, probes)[trials], same), right.mean(), named[~known].mean()


def measure(data):
    print("| Set | Recogniser | EER % | Members named % | Strangers named % |\n|---|---|---|---|---|")
    for kind, folder in TEST_SETS:
        measure_on(folder, Dataset.at(kind, data / folder))
    with TemporaryDirectory() as scratch:
        measure_on(
            "voices/test, one simulated microphone",
            rerecorded(data / "voices/test", Path(scratch)),
            new=False,
        )


def measure_on(title, dataset, new=True):
    session = np.array([f"{item.person}/{item.session or item.name}" for item in dataset.items])

    def report(name, recognisers):
        rows = []
        for recogniser, own in zip(recognisers, draws(dataset.person), strict=False):
            features = seen_by(recogniser, dataset)
            test = ~own & features.found
            rows.append(figures(recogniser, features[test], dataset.person[test], session[test]))
        print(f"| {title} | {name} |", *(f"{100 * each:.2f} |" for each in np.mean(rows, 0)), flush=True)

    name = getattr(Settings, dataset.kind)
    report(name, [installed.load(name)] * DRAWS)
    report("adapted", adapted(installed.load(name), dataset))
    if new:
        report("trained from nothing", trained(dataset))


def rerecorded(folder, scratch):
    for file in labelled_files(folder):
        place = (scratch / file.path.relative_to(folder)).with_suffix(".wav")
        place.parent.mkdir(parents=True, exist_ok=True)
        sound = microphones.degrade(read_sound(file.path), np.random.default_rng(0), [])
        soundfile.write(place, sound / np.abs(sound).max(), SAMPLE_RATE)
    return Dataset.at("voice", scratch)


def seen_by(recogniser, dataset):
    [features] = extract(dataset, [Whole("", lambda: recogniser).extractor(dataset.kind)], silent).values()
    return features


def adapted(base, dataset):
    features = seen_by(base, dataset)
    for own in draws(dataset.person):
        rows = own & features.found
        yield adapt(base, features.vectors[rows], features.quality[rows], dataset.person[rows])


def trained(dataset):
    """On fewer draws, since it is slow."""
    for own in draws(dataset.person, 3 if dataset.kind == "face" else 1):
        yield Job(dataset.only(np.flatnonzero(own)), check=False).run().model


if __name__ == "__main__":
    {"choose": choose, "measure": measure}[sys.argv[1]](Path(sys.argv[2]))
