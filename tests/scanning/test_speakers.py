import numpy as np
import pytest
import soundfile
from scipy.signal import oaconvolve

from identity_app.errors import UserError
from identity_app.evaluation.der import SpeakerErrors, speaker_errors
from identity_app.media.recordings import RATE, read_sound
from identity_app.media.rttm import Segment, read_rttm
from identity_app.models import installed
from identity_app.scanning import diarisation, speakers
from identity_app.scanning.channels import MIX, separate
from identity_app.scanning.windows import window_vectors
from identity_app.voice.speech import speech_only
from tests.files import AMBER, CORAL, SLATE, TEAL, speeches, voice_of
from tests.needs import real_data


@pytest.fixture(scope="module")
def ivector():
    return installed.ready("ivector")


def talk(*names, seconds=3):
    """They take turns, with no pause between two."""
    own = {
        name: speech_only(np.concatenate([read_sound(each) for each in speeches(name)]))
        for name in set(names)
    }
    size = int(seconds * RATE)
    return np.concatenate(
        [own[name][size * names[:at].count(name) :][:size] for at, name in enumerate(names)]
    )


def saved(path, *channels):
    soundfile.write(path, np.array(channels).T, RATE)
    return path


def voices(sound, recogniser, **options):
    blocks = [[each[None]] for each in np.array_split(sound, max(len(sound) // (6 * RATE), 1))]
    return speakers.voices_in(lambda: blocks, recogniser, **options)


def starts(found):
    return [[round(start) for start, _ in voice.spans] for voice in found]


def test_quick_turns_are_placed_and_each_person_is_one_entry(identity):
    answers = identity.identify(talk(*[CORAL, SLATE] * 3, seconds=2))
    assert [each.candidates[0].name for each in answers] == [CORAL, SLATE]
    assert starts(each.appearance for each in answers) == [[0, 4, 8], [2, 6, 10]]


def test_the_number_of_speakers_may_be_given(identity):
    sound = talk(AMBER, SLATE, CORAL, AMBER)
    assert [len(identity.scan(sound, speakers=count).appearances) for count in (None, 1, 2, 4)] == [
        3,
        1,
        2,
        4,
    ]
    assert len(identity.scan(sound[: 2 * RATE], speakers=9).appearances) == 1
    with pytest.raises(UserError, match="1 or more"):
        identity.identify(sound, speakers=0)


def test_enrolled_people_are_kept_apart_where_the_sound_leaves_it_open(identity, monkeypatch):
    monkeypatch.setattr(speakers, "apart", lambda tallies, *_: np.full((len(tallies),) * 2, -1.0))
    sound = talk(AMBER, SLATE, seconds=5)
    assert [each.name for each in identity.identify(sound)] == [AMBER, SLATE]
    assert len(identity.on(identity.gallery_path.with_name("empty.db")).scan(sound).appearances) == 1


def test_a_sample_holds_nothing_of_the_other_speaker(ivector):
    sound, marked = talk(AMBER, SLATE, AMBER, SLATE), np.arange(12 * RATE) // (3 * RATE) % 2
    for number, voice in enumerate(voices(sound, ivector)):
        sample = voice.samples[0]
        pieces = sample[: len(sample) // 1600 * 1600].reshape(-1, 1600)
        level = np.sqrt(oaconvolve(sound**2, np.ones(1600), "valid").clip(1e-9))
        places = [(oaconvolve(sound, piece[::-1], "valid") / level).argmax() for piece in pieces[::2]]
        assert len(sample) > 3 * RATE and np.mean(marked[places] == number) > 0.95


def test_a_long_recording_goes_in_sections_and_is_read_again(ivector, monkeypatch):
    sound = talk(AMBER, SLATE, CORAL, AMBER, SLATE, CORAL)
    whole = voices(sound, ivector)
    monkeypatch.setattr(speakers, "HELD_SAMPLES", RATE)
    assert np.array_equal(voices(sound, ivector)[2].samples[0], whole[2].samples[0])
    monkeypatch.setattr(speakers, "SECTION", 25)
    monkeypatch.setattr(speakers, "SECONDS_IN_ALL", 9)
    for count in (None, 3):
        found = voices(sound, ivector, count=count)
        assert starts(found) == starts(whole) == [[0, 9], [3, 12], [6, 15]]
        assert sum(len(voice.samples[0]) for voice in found) <= 9 * RATE


@pytest.mark.parametrize(("gain", "leak"), [(1, 0), (0.1, 0), (1, 0.15)])
def test_two_who_talk_at_once_on_their_own_channels_are_both_named(identity, tmp_path, gain, leak):
    one, other = talk(AMBER, seconds=7), np.r_[np.zeros(RATE), talk(SLATE, seconds=6)]
    path = saved(
        tmp_path / "call.wav", one + leak * np.roll(other, 90), gain * (other + leak * np.roll(one, 90))
    )
    answers = identity.identify(path)
    assert [each.name for each in answers] == [AMBER, SLATE]
    assert [each.appearance.seconds for each in answers] == pytest.approx([7, 6], abs=0.6)


def test_only_channels_with_a_speaker_of_their_own_are_separate():
    rng, one, other = np.random.default_rng(0), talk(AMBER, seconds=6), talk(SLATE, seconds=6)
    echoes = rng.standard_normal((2, 6000)) * np.exp(-np.arange(6000) / 1200) / 25
    room = np.array([oaconvolve(one, each)[: len(one)] for each in echoes])
    alike = [[one, one / 9], [one, -one], [one, np.roll(one, 200)], room, [one, 0 * one]]
    for channels in (*alike, [one, rng.normal(0, 0.1, len(one))]):
        assert [each.number for each in separate([np.array(channels, np.float32)])] == [MIX]
    tracks = [np.array([one, one]), 0 * one[None], other[None]]
    assert {each.number for each in separate(tracks)} == {0, 3}


def test_a_conversation_is_enrolled_only_by_choice(identity, tmp_path):
    path = saved(tmp_path / "talk.wav", talk(TEAL, TEAL, TEAL, TEAL, SLATE))
    [asked] = identity.enroll(TEAL, path)
    assert "2 voices" in asked.problem and not asked.added and starts(asked.choices) == [[0], [12]]
    assert "from 1 to 2" in identity.enroll(TEAL, path, speaker=3)[0].problem
    assert [len(identity.enroll(TEAL, path, speaker=1)[0].added) for _ in range(2)] == [1, 0]
    assert identity.enroll(SLATE, path, speaker=2)[0].added
    assert [identity.identify(voice_of(name))[0].name for name in (TEAL, SLATE)] == [TEAL, SLATE]


def test_a_mixed_lane_gives_only_its_main_voice(identity, tmp_path):
    path = saved(tmp_path / "talk.wav", talk(AMBER, SLATE, CORAL, CORAL, AMBER, seconds=4))
    voice = identity.voice_in(path, [(4, 16)])
    assert starts([voice]) == [[8]] and identity.answer(voice).name == CORAL
    for spans in ([], [(1, 1.9)], [(1, 1.601)], [(30, 40)]):
        with pytest.raises(UserError, match="too little speech"):
            identity.voice_in(path, spans)


def test_windows_get_nearly_the_vectors_that_they_get_alone(ivector):
    speech, bounds = talk(AMBER, seconds=4), np.arange(0, 40_000, 4800)[:, None] + (0, 24_000)
    alone = [window_vectors(speech[start:end], np.array([[0, 24_000]]), ivector)[0] for start, end in bounds]
    likeness = window_vectors(speech, bounds, ivector) @ np.transpose(alone)
    assert np.diag(likeness).min() > 0.8 and (likeness.argmax(1) == range(len(bounds))).all()


def test_more_speech_does_not_make_a_change_of_mood_another_person():
    def tallies(cosine, size):
        return size * np.array([[1, 0, 1, 0.4], [cosine, np.sqrt(1 - cosine**2), 1, 0.4]])

    assert diarisation.distances(tallies(0.85, 1e6))[0, 1] < 1 < diarisation.distances(tallies(0.5, 15))[0, 1]


@pytest.mark.parametrize(("folder", "most"), [("sarawak", 0.13), ("ami", 0.26)])
def test_real_conversations(identity, folder, most):
    def errors(path):
        found = enumerate(identity.scan(path).appearances)
        turns = [Segment("", *span, str(number)) for number, voice in found for span in voice.spans]
        return speaker_errors(read_rttm(path.with_suffix(".rttm")), turns)

    assert (
        0 < SpeakerErrors.summed(map(errors, real_data(f"conversations/{folder}").glob("*.opus"))).rate < most
    )
