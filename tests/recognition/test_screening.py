"""Nothing wrong enters a person unasked."""

import shutil

import pytest

from identity_app.recognition import Doubt, Identity, admission
from tests.cli.running import run
from tests.files import AMBER, CORAL, SLATE, TEAL, face_of, photos, save_media, speeches, voice_of
from tests.needs import real_data

COBALT, VIOLET = "Synthetic Cobalt", "Synthetic Violet"


def doubts(enrolments):
    return [[each.doubt for each in one.held] for one in enrolments]


def counts(identity):
    return {name: (faces, voices) for _, name, faces, voices in identity.gallery.people()}


def filmed(path, face, voice):
    return save_media(path, "mp4", sound=voice_of(voice), codec="aac", frames=[face_of(face)] * 5)


def test_a_narrator_does_not_become_the_person_filmed(identity, tmp_path):
    video = filmed(tmp_path / "narrated.mp4", TEAL, VIOLET)
    [enrolment] = identity.enroll(TEAL, video)
    assert (enrolment.problem, set(enrolment.added.values())) == (None, {"face"})
    assert doubts([enrolment]) == [[Doubt.VIDEO_VOICE]]
    assert "--voice" in run("--gallery", identity.gallery.path, "enroll", TEAL, video).stderr
    assert counts(identity)[TEAL][1] == 0
    run("--gallery", identity.gallery.path, "enroll", TEAL, video, "--voice")
    assert counts(identity)[TEAL][1] == 1


def test_a_video_gives_the_voice_that_matches(identity, tmp_path):
    own, other = filmed(tmp_path / "own.mp4", CORAL, CORAL), filmed(tmp_path / "other.mp4", CORAL, TEAL)
    assert doubts(identity.enroll(CORAL, own, other)) == [[], [Doubt.VIDEO_VOICE]]
    video = filmed(tmp_path / "new.mp4", TEAL, TEAL)
    assert doubts(identity.enroll(TEAL, video, speeches(TEAL)[0])) == [[], []]


@pytest.mark.parametrize("files", [photos, speeches])
@pytest.mark.parametrize(("name", "owner"), [(AMBER, SLATE), (SLATE, CORAL), ("Someone new", CORAL)])
def test_another_members_sample_is_held_back_until_the_user_insists(identity, files, name, owner):
    before = counts(identity)
    enrolments = identity.enroll(name, files(owner)[-1])
    assert (doubts(enrolments), counts(identity)) == ([[Doubt.OTHER_MEMBER]], before)
    assert owner in enrolments[0].problem
    assert len(identity.insist(enrolments)) == 1
    assert (enrolments[0].problem, enrolments[0].held) == (None, [])
    assert sum(counts(identity)[name]) == sum(before.get(name, ())) + 1


def test_the_command_line_says_whose_it_is_and_how_to_insist(identity):
    call = "--gallery", identity.gallery.path, "enroll", AMBER, photos(SLATE)[-1]
    said = run(*call, status=1).stderr
    assert SLATE in said and "--insist" in said
    assert "added 1 face" in run(*call, "--insist").stdout


@pytest.mark.parametrize("files", [photos, speeches])
def test_an_even_mixture_enrols_nobody(files):
    identity = Identity()
    assert doubts(identity.enroll("Both", *files(CORAL)[:2], *files(SLATE)[:2])) == [[Doubt.TWO_PEOPLE]] * 4
    assert not identity.gallery.people()


def test_of_a_mixture_the_person_who_is_clearly_meant_is_taken(identity):
    assert doubts(identity.enroll(TEAL, *photos(TEAL), photos(VIOLET)[0])) == [[]] * 4 + [[Doubt.TWO_PEOPLE]]
    assert doubts(identity.enroll(CORAL, *photos(VIOLET)[:2], photos(CORAL)[-1])) == [
        [Doubt.TWO_PEOPLE]
    ] * 2 + [[]]


@pytest.mark.parametrize("save_seconds", [0, 60])
@pytest.mark.parametrize(("name", "owner"), [(AMBER, TEAL), (TEAL, AMBER)])
def test_in_a_folder_it_does_not_matter_who_comes_first(tmp_path, monkeypatch, name, owner, save_seconds):
    monkeypatch.setattr(admission, "SAVE_SECONDS", save_seconds)
    for person in (AMBER, TEAL):
        (tmp_path / "people" / person).mkdir(parents=True)
        for photo in photos(person)[:3]:
            shutil.copy(photo, tmp_path / "people" / person)
    shutil.copy(photos(owner)[-1], tmp_path / "people" / name / "stray.jpg")
    identity = Identity()
    [stray] = [each for each in identity.enroll_folder(tmp_path / "people") if each.problem]
    assert stray.file.endswith("stray.jpg") and owner in stray.problem
    assert counts(identity) == {AMBER: (3, 0), TEAL: (3, 0)}


def test_real_people_are_not_held_back():
    enrolments = Identity().enroll_folder(real_data("faces/orl"))
    assert sum(bool(each.held) for each in enrolments) <= 2


def test_import_joins_a_name_only_if_the_samples_agree(identity, tmp_path):
    other = Identity(tmp_path / "other.db")
    other.enroll(AMBER, *photos(TEAL))
    other.enroll(SLATE, photos(SLATE)[-1])
    other.enroll(CORAL, photos(CORAL)[-1], speeches(TEAL)[0])
    other.gallery.export_to(export := tmp_path / "export.db")
    before = export.read_bytes()
    assert identity.import_people(export).kept_apart == {AMBER: f"{AMBER} (2)", CORAL: f"{CORAL} (2)"}
    after = counts(identity)
    assert (after[AMBER], after[f"{AMBER} (2)"], after[SLATE]) == ((3, 1), (4, 0), (4, 1))
    assert f"{AMBER} (2)" in run("--gallery", identity.gallery.path, "gallery", "import", export).stderr
    assert (counts(identity), export.read_bytes()) == (after, before)


def test_merging_says_when_the_samples_disagree(identity):
    identity.enroll("Again", photos(AMBER)[-1], insist=True)
    call = "--gallery", identity.gallery.path, "gallery", "merge"
    assert run(*call, "Again", AMBER).stderr == ""
    assert f"{SLATE} seem to be of someone else" in run(*call, SLATE, AMBER).stderr
