from itertools import groupby

import numpy as np
import pytest

from identity_app.media.recordings import RATE, read_sound
from identity_app.recognition.demo import PROBES
from identity_app.recognition.live import session
from identity_app.recognition.live.listener import TIMELINE_SECONDS, Listener
from identity_app.recognition.live.watcher import Watcher
from tests.live.scenes import filmed, hush, photo_of, pieces, speech_of


def listen(identity, *sounds):
    listener = Listener(identity)
    return [listener.hear(piece) for piece in pieces(np.concatenate(sounds))]


def name(hearing):
    return hearing.answers[0] and hearing.answers[0].name


def test_a_conversation_is_followed_and_each_name_goes_within_three_seconds(demo):
    heard = listen(demo.identity, read_sound(PROBES / "conversation.opus"))
    speakers = ["Synthetic Amber", "Synthetic Cobalt"]
    likeliest = (each.answers[0].candidates[0].name for each in heard if each.answers[0])
    assert [each for each, _ in groupby(likeliest)] == speakers * 2
    assert set(filter(None, map(name, heard))) == set(speakers)
    assert {turn.name for turn in heard[-1].timelines[0] if turn.name} == set(speakers)
    turns = {
        answer.name: answer.appearance.spans
        for answer in demo.identity.identify(PROBES / "conversation.opus")
    }
    for hearing in filter(name, heard):
        assert any(start < hearing.time < end + 3 for start, end in turns[name(hearing)])


def test_a_stranger_who_cuts_in_does_not_keep_the_name(demo):
    member = speech_of("Slate")[: 6 * RATE]
    heard = listen(demo.identity, member, speech_of(None)[RATE // 4 :], speech_of(None))
    assert name(next(each for each in heard if each.time > 5.5)) == "Synthetic Slate"
    assert not any(name(each) for each in heard if each.time > 6 + 3)
    assert any(each.answers[0] and each.answers[0].status == "unknown" for each in heard if each.time > 9)


def test_silence_has_no_name_and_after_it_none_is_inherited(demo):
    heard = listen(demo.identity, speech_of("Teal")[: 6 * RATE], hush(2), speech_of(None))
    assert any(map(name, heard))
    assert not any(name(each) for each in heard if each.time > 7.5)
    assert not next(each for each in heard if each.time > 7.5).speaking


@pytest.mark.parametrize(
    "sound",
    [np.zeros(4 * RATE, np.float32), 100 * hush(4), np.sin(np.arange(4 * RATE, dtype=np.float32) / 10)],
    ids=["digital silence", "noise", "tone"],
)
def test_what_is_not_speech_gets_no_answer(demo, sound):
    assert not any(
        each.speaking or each.answers[0] or each.timelines[0] for each in listen(demo.identity, sound)
    )


def test_a_backlog_is_heard_in_full_and_the_timeline_stays_short(demo):
    listener = Listener(demo.identity)
    hearing = listener.hear(np.r_[speech_of("Violet"), hush(12)])
    assert "Synthetic Violet" in [turn.name for turn in hearing.timelines[0]]
    hearing = listener.hear(np.r_[hush(TIMELINE_SECONDS), speech_of("Teal")])
    assert {turn.name for turn in hearing.timelines[0]} - {None} == {"Synthetic Teal"}


def verdict(identity, sightings, hearing):
    return session.verdict(identity, session.Scene(sightings, hearing))


def test_a_verdict_needs_one_face_and_a_voice_that_agree(demo):
    identity, watcher = demo.identity, Watcher(demo.identity)
    face = [watcher.see(frame, index / 15) for index, frame in enumerate(filmed(photo_of("Teal"), 5))][-1]
    own, other, stranger = (
        listen(identity, speech_of(who)[: 5 * RATE])[-1] for who in ("Teal", "Coral", None)
    )
    assert verdict(identity, face, own).name == "Synthetic Teal"
    assert "different people" in verdict(identity, face, other).message
    assert verdict(identity, face, stranger).name is None
    assert verdict(identity, face * 2, own) is None
    assert verdict(identity, [], own) is None
    assert verdict(identity, face, listen(identity, hush(2))[-1]) is None
