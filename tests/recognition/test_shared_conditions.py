"""Real speakers who share a line, a background or a studio, through the shipped voice recogniser."""

from itertools import groupby

import numpy as np
import pytest
import soundfile

from benchmarks.voice_conditions import conditions
from identity_app.media.files import labelled_files
from identity_app.media.recordings import RATE, read_sound
from identity_app.models import installed
from identity_app.models.samples import as_speech_sample
from identity_app.recognition import Identity
from identity_app.voice.speech import speech_only
from tests.needs import DATA, real_data

SPEAKERS = 12


@pytest.fixture(scope="module")
def clips():
    """Two of each speaker, from one chapter."""
    people = groupby(labelled_files(real_data("voices/test")), lambda file: file.person)
    return [[read_sound(file.path) for file in list(own)[:2]] for _, own in people][:SPEAKERS]


def called_the_same(sounds):
    model = installed.load("ivector")
    each = model.templates(model.embed([as_speech_sample(speech_only(sound)) for sound in sounds]))
    return model.llr(each, each) >= model.threshold(1)


@pytest.mark.parametrize(
    "name", ["telephone", "resampled to 8 kHz", "high-pass 500 Hz", "music", "hum", "5-bit samples", "horn"]
)
def test_strangers_who_share_a_condition_are_not_one_person(clips, name):
    condition = conditions(DATA)[name]
    same = called_the_same([condition(sound) for own in clips for sound in own])
    person = np.repeat(range(SPEAKERS), 2)
    assert same[person[:, None] != person].mean() <= 0.02
    assert same.diagonal().all()
    assert same[::2, 1::2].diagonal().mean() >= 0.5


@pytest.mark.parametrize("name", ["nemo", "emodb", "ased"])
def test_strangers_who_say_the_same_words_in_one_studio_are_not_one_person(name):
    files = labelled_files(real_data(f"voices/{name}"))
    person = np.array([file.person for file in files])
    same = called_the_same([read_sound(file.path) for file in files])
    assert same[person[:, None] != person].mean() <= 0.02


def test_members_enrolled_clean_come_first_by_telephone_and_no_caller_is_misnamed(clips, tmp_path):
    def saved(name, sound, rate=RATE):
        soundfile.write(tmp_path / f"{name}.wav", sound[:: RATE // rate], rate)
        return tmp_path / f"{name}.wav"

    identity, telephone = Identity(), conditions(DATA)["telephone"]
    for number, (first, _) in enumerate(clips[:6]):
        identity.enroll(str(number), saved(number, first))
    calls = [saved(f"call {number}", telephone(second), 8000) for number, (_, second) in enumerate(clips)]
    answers = [identity.identify(call)[0] for call in calls]
    assert sum(each.candidates[0].name == str(number) for number, each in enumerate(answers)) >= 5
    assert all(each.name in (None, str(number)) for number, each in enumerate(answers))
    assert not identity.verify(calls[0], calls[1]).same
    assert all(len({each.file for each in group}) == 1 for group in identity.cluster(*calls).groups)
