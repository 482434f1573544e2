"""Real speakers who share a line, a background or a studio, through the shipped voice recogniser."""

from itertools import groupby
from math import comb

import numpy as np
import pytest
import soundfile

from benchmarks.voice_conditions import conditions
from identity_app.media.files import labelled_files
from identity_app.media.recordings import RATE, read_sound
from identity_app.models import installed
from identity_app.models.samples import as_speech_sample
from identity_app.recognition import Identity
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.voice.speech import speech_only
from tests.needs import DATA, real_data


@pytest.fixture(scope="module")
def clips():
    """Two of each speaker, from one chapter."""
    people = groupby(labelled_files(real_data("voices/test")), lambda file: file.person)
    return [[read_sound(file.path) for file in list(own)[:2]] for _, own in people]


@pytest.fixture(scope="module")
def calls(clips):
    """Each speaker's first clip as it is, and their second by telephone."""
    clean, others = zip(*clips, strict=True)
    return embedded(clean), embedded(map(conditions(DATA)["telephone"], others))


def embedded(sounds):
    return installed.load("ivector").embed([as_speech_sample(speech_only(sound)) for sound in sounds])


def called_the_same(sounds):
    model = installed.load("ivector")
    each = model.templates(embedded(sounds))
    return model.llr(each, each) >= model.threshold(1)


@pytest.mark.parametrize(
    "name", ["telephone", "resampled to 8 kHz", "high-pass 500 Hz", "music", "hum", "5-bit samples", "horn"]
)
def test_strangers_who_share_a_condition_are_not_one_person(clips, name):
    condition = conditions(DATA)[name]
    same = called_the_same([condition(sound) for own in clips for sound in own])
    person = np.repeat(range(len(clips)), 2)
    assert same[person[:, None] != person].mean() <= 0.02
    assert same.diagonal().all()
    assert same[::2, 1::2].diagonal().mean() >= 0.5


@pytest.mark.parametrize("name", ["nemo", "emodb", "ased"])
def test_strangers_who_say_the_same_words_in_one_studio_are_not_one_person(name):
    files = labelled_files(real_data(f"voices/{name}"))
    person = np.array([file.person for file in files])
    same = called_the_same([read_sound(file.path) for file in files])
    assert same[person[:, None] != person].mean() <= 0.02


@pytest.mark.parametrize("size", [1, 3, 6, 20])
def test_few_callers_get_the_name_of_a_member_who_was_enrolled_clean(calls, size):
    model, rng, named = installed.load("ivector"), np.random.default_rng(0), []
    enrolled, callers = calls
    for _ in range(200):
        members, strangers = np.split(rng.permutation(len(enrolled)), [size])
        scores = GalleryIndex(model, enrolled[members], members).scores(
            model.templates(callers[strangers]), 1
        )
        named.append(scores.named)
    assert np.mean(named) <= 0.02


def test_members_enrolled_clean_come_first_by_telephone_and_are_not_mixed_up(clips, tmp_path):
    def saved(name, sound, rate=RATE):
        soundfile.write(tmp_path / f"{name}.wav", sound[:: RATE // rate], rate)
        return tmp_path / f"{name}.wav"

    identity, telephone = Identity(), conditions(DATA)["telephone"]
    for number, (first, _) in enumerate(clips[:6]):
        identity.enroll(str(number), saved(number, first))
    calls = [
        saved(f"call {number}", telephone(second), 8000) for number, (_, second) in enumerate(clips[:12])
    ]
    answers = [identity.identify(call)[0] for call in calls]
    assert sum(each.candidates[0].name == str(number) for number, each in enumerate(answers)) >= 5
    assert all(each.name in (None, str(number)) for number, each in enumerate(answers[:6]))
    assert not identity.verify(calls[0], calls[1]).same
    joined = sum(comb(len({each.file for each in group}), 2) for group in identity.cluster(*calls).groups)
    assert joined <= 0.02 * comb(len(calls), 2)
