import random
from dataclasses import replace

import pytest

from identity_app.errors import UserError
from identity_app.recognition.answers import Answer, Candidate
from identity_app.recognition.corrections import Corrections
from identity_app.recognition.lanes import lanes_of
from identity_app.recognition.moments import box_at
from identity_app.scanning.appearance import Detection


def answer(name, *spans, kind="voice"):
    seen = Detection(kind, (), (0, 0, 9, 9) if kind == "face" else None, spans)
    candidates = (Candidate(1, name or "Someone", 0.99 if name else 0.2, 5.0),)
    return Answer("talk.mp4", kind, "known" if name else "unknown", candidates, 0.01, appearance=seen)


def spans(corrections):
    return {lane.label: lane.spans() for lane in corrections.lanes()}


def lane(corrections, label):
    return next(each for each in corrections.lanes() if each.label == label)


@pytest.fixture
def talk():
    return Corrections([answer(None, (0, 4), (20, 24)), answer("Ann", (5, 9)), answer(None, (10, 14))])


def test_uncorrected_lanes_are_those_that_the_command_line_exports():
    answers = [answer("Ann", (0, 9), kind="face"), answer(None, (3, 8), kind="face")]
    answers += [answer(None, (10, 12)), answer("Ann", (1, 4), (8, 11))]
    assert Corrections(answers).for_export() == lanes_of(answers)
    assert list(spans(Corrections(answers))) == ["Ann", "Face 1", "Speaker 1"]


def test_naming_one_stranger_does_not_renumber_the_others(talk):
    talk.name(lane(talk, "Speaker 1"), "  Bo ")
    assert list(spans(talk)) == ["Bo", "Ann", "Speaker 2"]
    assert [(each.status, each.probability) for each in talk.for_export()[:2]] == [
        ("known", None),
        ("known", 0.99),
    ]
    talk.name(lane(talk, "Ann"), "")
    assert list(spans(talk)) == ["Bo", "Speaker 3", "Speaker 2"]


def test_a_name_that_is_there_already_makes_one_lane(talk):
    talk.name(lane(talk, "Speaker 2"), "Ann")
    assert spans(talk) == {"Speaker 1": ((0, 4), (20, 24)), "Ann": ((5, 9), (10, 14))}


@pytest.mark.parametrize("labels", [("Ann", "Speaker 2"), ("Speaker 2", "Ann")])
def test_a_merge_keeps_the_name_but_not_its_probability(talk, labels):
    talk.merge(*(lane(talk, each) for each in labels))
    assert spans(talk)["Ann"] == ((5, 9), (10, 14))
    assert [each.probability for each in talk.for_export() if each.label == "Ann"] == [None]


def test_a_turn_is_split_and_its_end_given_to_someone_new(talk):
    turn = lane(talk, "Ann").stretches[0]
    with pytest.raises(UserError, match="not inside this turn"):
        talk.split(turn, 9)
    talk.move(talk.split(turn, 7), None)
    assert (spans(talk)["Ann"], spans(talk)["Speaker 3"]) == (((5, 7),), ((7, 9),))


def test_corrections_outlast_a_change_in_the_gallery(talk):
    talk.move(lane(talk, "Speaker 1").stretches[1], lane(talk, "Ann"))
    talk.name(lane(talk, "Speaker 2"), "Bo")
    talk.follow([talk.answers[0], answer("Anna", (5, 9)), answer("Cy", (10, 14))])
    assert spans(talk) == {"Speaker 1": ((0, 4),), "Anna": ((5, 9), (20, 24)), "Bo": ((10, 14),)}


def test_another_number_of_speakers_keeps_the_names_that_still_fit(talk):
    talk.name(lane(talk, "Speaker 1"), "Bo")
    talk.name(lane(talk, "Speaker 2"), "Cy")
    before = spans(talk)
    talk.replace_voices([answer(None, (0, 4), (21, 24)), answer(None, (5, 9), (10, 14), (20, 21))])
    assert list(spans(talk)) == ["Bo", "Speaker 1"]
    talk.undo()
    assert spans(talk) == before


def test_a_face_that_was_divided_is_enrolled_for_nobody():
    film = Corrections([answer(None, (0, 4), (8, 9), kind="face"), answer(None, (0, 4))])
    film.merge(lane(film, "Speaker 1"), lane(film, "Face 1"))
    assert film.faces_of(lane(film, "Face 1")) == [film.answers[0].appearance]
    assert film.for_export()[0].kind == "both"
    film.move(lane(film, "Face 1").stretches[-1], None)
    assert [film.faces_of(each) for each in film.lanes()] == [[], []]


def test_only_what_changed_since_the_export_counts_as_unexported(talk):
    talk.merge(lane(talk, "Ann"), lane(talk, "Ann"))
    assert not talk.unexported
    talk.name(lane(talk, "Ann"), "Bo")
    assert talk.unexported
    talk.mark_exported()
    assert not talk.unexported


@pytest.mark.parametrize("seed", range(20))
def test_no_correction_loses_speech_and_each_is_undone_and_redone(talk, seed):
    pick, seen = random.Random(seed).choice, [talk.lanes()]
    for _ in range(30):
        one, other = pick(seen[-1]), pick(seen[-1])
        turn, change = pick(one.stretches), pick(["name", "merge", "move", "split"])
        if change == "split" and turn.end - turn.start >= 1:
            talk.split(turn, (turn.start + turn.end) / 2)
        elif change == "move":
            talk.move(turn, pick([other, None]))
        elif change == "merge":
            talk.merge(one, other)
        else:
            talk.name(one, pick(["", "Ann", "Bo", "Speaker 2"]))
        seen.append(talk.lanes())
        assert sum(end - start for each in talk.for_export() for start, end in each.spans) == 16
    while talk.can_undo:
        talk.undo()
        assert talk.lanes() in seen
    assert talk.lanes() == seen[0]
    while talk.can_redo:
        talk.redo()
    assert talk.lanes() == seen[-1]


def test_a_box_glides_within_a_visit_and_is_gone_between_two():
    track = (1, (0, 0, 10, 10)), (3, (40, 20, 30, 30)), (8, (90, 90, 10, 10)), (9, (90, 90, 10, 10))
    face = Detection("face", (), track[0][1], ((1, 3), (8, 9)), track=track)
    boxes = [box_at(face, time) for time in (0, 0.995, 2, 3, 5, 7.995)]
    assert boxes == [None, track[0][1], (20, 10, 20, 20), None, None, track[2][1]]
    assert box_at(face, 2, [(8, 9)]) is None
    assert [box_at(replace(face, track=()), time) for time in (1, 2)] == [face.box, None]
