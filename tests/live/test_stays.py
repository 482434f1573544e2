import numpy as np
import pytest

from identity_app.media.recordings import RATE
from identity_app.recognition.answers import Answer, Candidate, Reason
from identity_app.recognition.live.listener import Listener
from identity_app.recognition.live.session import Session
from identity_app.recognition.live.stays import Clue, Origin, Roster
from tests.live.scenes import filmed, hush, photo_of, pieces, speech_of, wall

ADA = Answer("", "face", "known", (Candidate(1, "Ada", 0.95, 8.0),))
LIKE_ADA = Answer("", "face", "unknown", (Candidate(1, "Ada", 0.8, 3.0),)).because(Reason.UNSURE, "Ada")
NOBODY = Answer("", "face", "unknown", (Candidate(1, "Ada", 0.01, -3.0),))


def told(*spells):
    """Each spell is a track, its answer, and the seconds from and to which it lasts."""
    roster, events = Roster("face", Origin("Webcam")), []
    for time in np.arange(0, 60, 0.5).tolist():
        clues = {
            track: Clue(answer, time, time) for track, answer, start, end in spells if start <= time <= end
        }
        events += roster.note(clues, time)
    return [(each.event, each.stay.name, each.time) for each in events + roster.close()]


def stay(name, first, last):
    return [("arrive", name, first), ("leave", name, last)]


@pytest.mark.parametrize(
    ("spells", "events"),
    [
        ([(1, ADA, 1, 4), (2, ADA, 12, 14), (3, ADA, 30, 59.5)], stay("Ada", 1, 14) + stay("Ada", 30, 59.5)),
        ([(1, None, 1, 1), (1, NOBODY, 1.5, 2.5), (1, ADA, 3, 5), (1, NOBODY, 5.5, 6.5)], stay("Ada", 1, 5)),
        ([(1, ADA, 1, 4), (1, LIKE_ADA, 4.5, 10), (1, ADA, 10.5, 11)], stay("Ada", 1, 11)),
        ([(1, LIKE_ADA, 1, 9)], stay(None, 1, 9)),
        ([(1, NOBODY, 1, 2), (2, NOBODY, 5, 9), (3, NOBODY, 30, 30)], stay(None, 1, 9)),
    ],
    ids=["return", "slow to be named", "turns away", "could be is no name", "a stranger lost and found"],
)
def test_arrivals_and_departures(spells, events):
    assert told(*spells) == events


def test_strangers_are_counted_beside_each_other_and_in_a_members_place():
    assert sorted(told((1, NOBODY, 1, 5), (2, NOBODY, 2, 9))) == sorted(stay(None, 1, 5) + stay(None, 2, 9))
    assert ("leave", None, 9) in told((1, ADA, 1, 4), (1, NOBODY, 4.5, 9))
    assert ("leave", None, 9) in told((1, ADA, 1, 9), (2, LIKE_ADA, 2, 9))


@pytest.fixture
def calls(monkeypatch):
    """How often the listener was troubled."""
    made, real = [], Listener.hear
    monkeypatch.setattr(Listener, "hear", lambda *given: made.append(1) or real(*given))
    return made


def test_an_empty_room_needs_few_frames_but_whoever_enters_is_named(demo):
    session, rng = Session(), np.random.default_rng(0)
    session.begin(demo.identity, "face", Origin("Webcam"))
    for second in range(95, 100):
        session.see((wall(100, (320, 240)) + rng.normal(0, 4, (240, 320, 3))).astype(np.uint8), second)
    assert session.frame_seconds
    [still] = filmed(photo_of("Coral"), size=(320, 240))
    for step in range(20):
        session.see(still, 100 + step / 4)
    assert session.scene.sightings and not session.frame_seconds
    assert [(each.stay.name, round(each.time)) for each in session.news()] == [("Synthetic Coral", 100)]


@pytest.mark.parametrize("level", [0, 1, 10])
def test_steady_noise_is_not_searched_and_speech_in_it_keeps_its_time(demo, calls, level):
    session, speech, heard = Session(), speech_of("Slate"), 0
    session.begin(demo.identity, "voice", Origin("Microphone"))
    sound = level * hush(120)
    sound[100 * RATE :][: len(speech)] += speech
    for piece in pieces(sound, 0.25):
        heard += len(piece)
        session.hear(piece, 1000 + heard / RATE)
        assert heard > 100 * RATE or len(calls) < 5
    session.end("voice")
    arrival, departure = session.news()
    assert arrival.time == pytest.approx(1100, abs=0.6)
    assert departure.time == pytest.approx(1100 + len(speech) / RATE, abs=1)
