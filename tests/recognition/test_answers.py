"""Naming members, refusing strangers, and weighing evidence."""

import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from identity_app.errors import UserError
from identity_app.recognition import Doubt, Identity, Reason, Verdict
from identity_app.recognition.answers import decide
from identity_app.recognition.decision import Scores, summed
from identity_app.recognition.demo import PROBES
from identity_app.recognition.fusion import together
from tests.files import (
    AMBER,
    CORAL,
    SLATE,
    STRANGER_PHOTO,
    STRANGER_SPEECH,
    TEAL,
    astronaut,
    face_of,
    photos,
    save_media,
    save_photo,
    speeches,
    voice_of,
)


def numbered(people):
    return {int(person): str(person) for person in people}


def scores(llr, threshold, people=None):
    people = np.arange(len(llr)) if people is None else np.array(people)
    return Scores(people, np.array(llr, float), threshold, np.log(len(llr)), 9)


def llr_of(identity, path):
    return identity.identify(path)[0].candidates[0].llr


@pytest.mark.parametrize("files", [photos, speeches])
def test_members_are_named(identity, files):
    members = [AMBER, CORAL, SLATE]
    assert [identity.identify(files(name)[-1])[0].name for name in members] == members


@pytest.mark.parametrize("path", [STRANGER_PHOTO, STRANGER_SPEECH])
def test_a_stranger_is_unknown_but_has_candidates(identity, path):
    [answer] = identity.identify(path)
    assert (answer.status, answer.name) == ("unknown", None)
    assert answer.stranger + sum(each.probability for each in answer.candidates) == pytest.approx(1)


def test_an_empty_gallery_says_so():
    [answer] = Identity().identify(STRANGER_PHOTO)
    assert (answer.status, answer.candidates, answer.stranger) == ("unknown", (), 1)
    assert "Nobody is enrolled" in answer.message


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-200, 200), min_size=1, max_size=12), st.floats(0, 12))
def test_a_name_needs_the_threshold_and_goes_to_the_best(llr, threshold):
    answer = decide(scores(llr, threshold), numbered, "face")
    ranked = [each.llr for each in answer.candidates]
    assert ranked == sorted(llr, reverse=True)[:5]
    assert 0 <= answer.stranger + sum(each.probability for each in answer.candidates) <= 1 + 1e-9
    if answer.name:
        assert llr[int(answer.name)] == max(llr) >= threshold
        assert answer.probability >= 0.9 - 1e-9
    elif answer.probability > 0.5:
        assert answer.reason and answer.message


@pytest.mark.parametrize(
    ("llr", "threshold", "name", "could_be", "reason"),
    [
        (-0.1, 0, None, None, None),
        (1.3, 0, None, "0", Reason.UNSURE),
        (2.3, 0, "0", None, None),
        (5, 6, None, "0", Reason.TOO_STRICT),
    ],
)
def test_below_nine_in_ten_a_name_is_only_suggested(llr, threshold, name, could_be, reason):
    answer = decide(scores([llr], threshold), numbered, "face")
    assert (answer.name, answer.could_be, answer.reason) == (name, could_be, reason)


@pytest.mark.parametrize(
    ("voice", "name", "reason"), [(1, "0", None), (-1, None, Reason.UNCONFIRMED), (-5, None, Reason.DISAGREE)]
)
def test_a_sure_face_does_not_carry_a_voice_that_speaks_against(voice, name, reason):
    parts = [decide(scores([llr], 3), numbered, kind) for llr, kind in ((20, "face"), (voice, "voice"))]
    fused = together(parts, numbered)
    assert (fused.name, fused.reason) == (name, reason)


def test_an_appearance_is_answered_again_without_its_file_or_samples(identity):
    [before] = identity.identify(photos(TEAL)[-1])
    identity.enroll(TEAL, *photos(TEAL)[:-1])
    kept = pickle.loads(pickle.dumps(replace(before.appearance, samples=())))
    assert (before.name, identity.answer(kept).name) == (None, TEAL)


def test_two_members_who_both_fit_are_no_answer():
    answer = decide(scores([9, 8.9], 3), numbered, "face")
    assert (answer.status, answer.message) == ("unknown", "This fits both 0 and 1.")


def test_the_bar_rises_with_strictness_and_with_the_gallery(identity):
    for kind in ("face", "voice"):
        threshold = identity.recogniser(kind).threshold
        assert threshold(10) < threshold(1) < threshold(0.1)
        assert threshold(1, 1) < threshold(1, 20) < threshold(1, 100_000)


def test_near_duplicates_add_next_to_nothing(tmp_path):
    identity, frame, rng = Identity(), face_of(AMBER), np.random.default_rng(0)
    identity.enroll("A", save_photo(tmp_path / "first.png", frame))
    alone = llr_of(identity, photos(AMBER)[0])
    for index in range(12):
        grainy = (frame + rng.normal(0, 1, frame.shape)).clip(0, 255).astype(np.uint8)
        identity.enroll("A", save_photo(tmp_path / f"{index}.png", grainy))
    assert identity.gallery.person("A").faces == 13
    assert llr_of(identity, photos(AMBER)[0]) == pytest.approx(alone, rel=0.1, abs=0.5)


def test_face_and_voice_add_up_even_for_someone_enrolled_by_one(identity):
    identity.enroll(TEAL, *speeches(TEAL)[:-1])
    face, voice = identity.identify(photos(AMBER)[-1], speeches(AMBER)[-1])
    both = identity.together([face, voice])
    assert both.name == AMBER
    assert both.candidates[0].llr == pytest.approx(face.candidates[0].llr + voice.candidates[0].llr, abs=1e-4)
    assert identity.together(identity.identify(photos(TEAL)[-1], speeches(TEAL)[-1])).name == TEAL
    fused = summed([scores([3, 4], 1, [1, 2]), scores([1, 2], 2, [2, 5])])
    assert (fused.people.tolist(), fused.llr.tolist()) == ([1, 2, 5], [3, 5, 2])


def test_a_face_and_a_voice_that_disagree_name_nobody(identity):
    both = identity.together(identity.identify(photos(AMBER)[-1], speeches(SLATE)[-1]))
    assert both.name is None
    assert "different people" in both.message


def test_each_voice_of_a_conversation_is_found_in_its_place(identity, tmp_path):
    first, second = voice_of(CORAL), voice_of(SLATE)
    path = save_media(tmp_path / "talk.flac", "flac", sound=np.r_[first, second, first], codec="flac")
    coral, slate = identity.identify(path)
    assert (coral.name, slate.name) == (CORAL, SLATE)
    assert slate.appearance.spans[0][0] == pytest.approx(len(first) / 16_000, abs=2.5)
    even = np.r_[np.resize(first, 160_000), np.resize(second, 160_000)]
    path = save_media(tmp_path / "even.flac", "flac", sound=even, codec="flac")
    assert "2 voices" in identity.enroll("Both", path)[0].problem


@pytest.mark.parametrize("files", [photos, speeches])
def test_verify(identity, files):
    same, other = (identity.verify(files(CORAL)[0], files(name)[-1]) for name in (CORAL, SLATE))
    assert (same.same, other.same) == (True, False)
    assert other.probability < 0.5 < same.probability
    assert identity.verify(files(CORAL)[-1], files(CORAL)[0]).llr == pytest.approx(same.llr, abs=1e-2)
    assert identity.verify_name(CORAL, files(CORAL)[-1]).llr == pytest.approx(
        llr_of(identity, files(CORAL)[-1]), abs=1e-2
    )


def test_verify_refuses_what_cannot_be_compared(identity):
    with pytest.raises(UserError, match="face cannot be compared with a voice"):
        identity.verify(STRANGER_PHOTO, STRANGER_SPEECH)
    with pytest.raises(UserError, match="not enrolled by voice"):
        identity.verify_name("Astronaut", STRANGER_SPEECH)


def test_evidence_in_words():
    assert Verdict(0.3, False).words == "No real evidence either way"
    assert Verdict(5, True).words == "Strong evidence that this is one person"
    assert Verdict(-3, False).words == "Moderate evidence that these are different people"


def test_cluster_finds_the_people(identity):
    piles = [photos(AMBER), photos(CORAL), photos(SLATE), speeches(CORAL), speeches(SLATE)]
    grouping = identity.cluster(*(path for pile in piles for path in pile), PROBES.parent / "README.md")
    assert [[file for file, _ in group] for group in grouping.groups] == [
        list(map(str, pile)) for pile in piles
    ]
    assert grouping.names == [AMBER, CORAL, SLATE, CORAL, SLATE]
    assert len(grouping.skipped) == 1


def test_a_change_by_another_program_is_noticed(identity):
    assert identity.identify(photos(TEAL)[-1])[0].name is None
    Identity(identity.gallery.path).enroll(TEAL, *photos(TEAL)[:-1])
    assert identity.identify(photos(TEAL)[-1])[0].name == TEAL


def test_the_same_file_twice_adds_nothing(identity, tmp_path):
    before = identity.gallery.people()
    again = identity.enroll(AMBER, shutil.copy(photos(AMBER)[0], tmp_path / "copy"), speeches(AMBER)[0])
    assert [(each.problem, each.added) for each in again] == [(None, {})] * 2
    assert identity.gallery.people() == before


def test_a_group_photo_is_never_enrolled_on_a_guess(identity, tmp_path):
    path = save_photo(tmp_path / "two.png", np.hstack([face_of(AMBER), face_of(TEAL)]))
    [refused] = identity.enroll(TEAL, path)
    assert (len(refused.choices), identity.gallery.find(TEAL)) == (2, None)
    identity.enroll(TEAL, path, face=2)
    assert sorted(answer.name for answer in identity.identify(path)) == [AMBER, TEAL]


def test_enrolment_points_out_misfits_and_poor_samples(identity, tmp_path):
    [wrong] = identity.enroll(AMBER, STRANGER_PHOTO)
    assert "does not fit" in wrong.notes[-1]
    assert identity.misfits(identity.gallery.person(AMBER).id) == list(wrong.added)
    assert (
        "too dark"
        in identity.enroll(CORAL, save_photo(tmp_path / "dark.png", face_of(CORAL) // 6))[0].notes[0]
    )
    clipped = save_media(
        tmp_path / "loud.wav", "wav", sound=(8 * voice_of(SLATE)).clip(-1, 1), codec="pcm_s16le"
    )
    assert any("clipped" in note for note in identity.enroll(SLATE, clipped)[0].notes)


def test_a_video_of_two_faces_gives_neither_the_voice(identity, tmp_path):
    frames = [np.hstack([face_of(AMBER), face_of(TEAL)])] * 10
    path = save_media(tmp_path / "two.mp4", "mp4", sound=voice_of(AMBER), codec="aac", frames=frames)
    [enrolment] = identity.enroll(TEAL, path, face=2)
    assert set(enrolment.added.values()) == {"face"}
    assert [each.doubt for each in enrolment.held] == [Doubt.VIDEO_VOICE]


def test_the_right_voice_does_not_verify_the_wrong_face(identity, tmp_path):
    path = save_media(tmp_path / "v.mp4", "mp4", sound=voice_of(SLATE), codec="aac", frames=[astronaut()] * 5)
    verdict = identity.verify_name(SLATE, path)
    assert (verdict.same, verdict.reason, verdict.headline) == (False, Reason.DISAGREE, "Not sure")
