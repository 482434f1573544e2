"""The CAM++ recogniser, on real speech, in every job that a voice has."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample_poly

from identity_app.media.files import labelled_files
from identity_app.media.recordings import read_sound
from identity_app.models import installed
from identity_app.models.downloads import download
from identity_app.models.registry import CAMPPLUS
from identity_app.recognition import Identity, Settings
from identity_app.recognition.demo import PEOPLE
from tests.cli.running import lines, run
from tests.files import AMBER, SLATE, photos, speeches
from tests.needs import real_data


@pytest.fixture(autouse=True)
def network(home):
    download([CAMPPLUS], real_data("models"))


def by_telephone(path):
    return resample_poly(resample_poly(read_sound(path), 1, 2), 2, 1).astype(np.float32)


def test_the_shipped_file_is_only_its_constants():
    made = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "campplus_constants.py"))[
        "recogniser"
    ]()
    shipped = installed.load("campplus")
    assert shipped.back_end.projection is None and not len(shipped.calibration.cohort)
    assert shipped.calibration.curve.weights == pytest.approx(made.calibration.curve.weights, abs=1e-5)


def test_members_are_named_from_another_chapter_and_by_telephone_and_strangers_are_not():
    chapters = {}
    for file in labelled_files(real_data("voices/test")):
        chapters.setdefault(file.person, {}).setdefault(file.session, []).append(file.path)
    people = [(name, *own.values()) for name, own in chapters.items() if len(own) > 1][:8]
    identity = Identity(settings=Settings(voice="campplus"))
    for name, first, *_ in people[:4]:
        identity.enroll(name, *first[:2])
    for hear in (str, by_telephone):
        named = [identity.identify(hear(second[0]))[0].name for _, _, second, *_ in people]
        assert named[4:] == [None] * 4
        assert sum(each == name for each, (name, *_) in zip(named, people, strict=True)) >= 3
    assert not identity.verify(*(by_telephone(first[0]) for _, first, *_ in people[:2])).same


def test_an_old_gallery_works_with_it_in_every_job(identity):
    identity.use("campplus")
    face, voice = identity.identify(photos(SLATE)[-1], speeches(SLATE)[-1])
    assert identity.together([face, voice]).name == voice.name == SLATE
    assert not identity.verify_name(AMBER, speeches(SLATE)[-1]).same
    assert identity.cluster(*speeches(AMBER), *speeches(SLATE)).names == [AMBER, SLATE]


def test_a_back_end_can_be_trained_on_it_and_it_can_be_adapted(identity):
    for name, way in {"trained": ("--front-end", "campplus"), "adapted": ("--adapt", "campplus")}.items():
        run("train", "voice", PEOPLE, *way, "--name", name, "--no-check")
        identity.use(name)
        [answer] = lines("--gallery", identity.gallery.path, "identify", speeches(SLATE)[-1])
        assert answer["candidates"][0]["name"] == SLATE
