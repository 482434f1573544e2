import shutil

import numpy as np
import pytest

from identity_app.gallery import Gallery
from identity_app.library import Library, Standing
from identity_app.library.grouping import regrouped
from identity_app.progress import silent
from identity_app.recognition import Identity, Settings
from identity_app.recognition.demo import PEOPLE
from tests.files import AMBER, CORAL, photo, photos, speeches
from tests.library.albums import could_be, found, ids_in, names_in, put, rows, side_by_side

COBALT = "Synthetic Cobalt"
COBALTS = ["cobalt-1.jpg", "cobalt-2.jpg", "cobalt-3.jpg"]


def sizes(library):
    return [len(each.appearances) for each in library.strangers()]


def test_names_follow_another_programs_changes_without_any_file(library, identity, album):
    shutil.rmtree(album)
    other = Identity(identity.gallery_path, Settings())
    other.enroll("Cobalt", *photos(COBALT)[2:])
    assert found(library, "Cobalt") == COBALTS
    other.gallery.rename(other.gallery.person("Cobalt").id, "Turquoise")
    assert found(library, "Turquoise") == COBALTS
    other.gallery.remove([other.gallery.person("Turquoise").id])
    assert sizes(library) == [3, 1]


def test_the_strictness_decides_between_a_name_and_a_suggestion(library, identity, album):
    unsure = could_be(identity, album / "unsure.png")
    library.scan()
    [face] = library.occurrences_in(unsure)
    assert (face.standing, face.name) == (Standing.COULD_BE, identity.identify(unsure)[0].could_be)
    assert unsure.name not in found(library, face.name)
    identity.set_strictness(20)
    assert names_in(library, unsure) == [identity.identify(unsure)[0].name] == [face.name]
    undo = library.reject([face.id], face.name)
    assert Library(identity).occurrences_in(unsure)[0].name is None
    undo()
    assert names_in(library, unsure) == [face.name]


def test_decisions_follow_a_merge_and_its_undoing(library, identity, album):
    gallery = identity.gallery
    library.confirm(ids_in(library, album / "violet.jpg"), "Violet")
    library.reject(ids_in(library, album / "2020/amber.jpg"), AMBER)
    gallery.move_samples([gallery.samples(gallery.person(CORAL).id)[0].id], "Twin")
    undo = gallery.merge([gallery.person(AMBER).id], gallery.person("Twin").id)
    assert "amber.jpg" not in found(library, "Twin")
    undo()
    assert found(library, AMBER) == ["both.jpg"]
    undo = gallery.merge([gallery.person("Violet").id], gallery.person("Astronaut").id)
    assert library.occurrences_in(album / "violet.jpg")[0][3:5] == (Standing.CONFIRMED, "Astronaut")
    undo()
    assert library.occurrences_in(album / "violet.jpg")[0][3:5] == (Standing.CONFIRMED, "Violet")


def test_another_gallery_in_the_same_place_inherits_no_name(library, identity, album):
    library.confirm(ids_in(library, album / "violet.jpg"), "Violet")
    number = identity.gallery.person("Violet").id
    identity.gallery_path.unlink()
    other = Identity(identity.gallery_path, Settings())
    for name in range(number):
        other.enroll(f"Person {name}", photo("Teal", name % 4 + 1), insist=True)
    assert number in {each.id for each in other.gallery.people()}
    assert names_in(Library(other), album / "violet.jpg") == [None]
    assert b"Violet" not in library.path.read_bytes()


def test_a_change_of_recogniser_rescans_and_keeps_the_decisions(library, identity, album):
    library.confirm(ids_in(library, album / "cobalt-1.jpg"), "Cobalt")
    library.reject(ids_in(library, album / "2020/amber.jpg", album / "both.jpg"), AMBER)
    library.dismiss(ids_in(library, album / "violet.jpg"))
    identity.use("pixels")
    assert (library.census().outdated, list(library.census().counts.values())) == (6, [1])
    assert "cobalt-1.jpg" in found(library, "Cobalt")
    assert library.census().outdated == 0
    standings = [library.occurrences_in(album / name)[0].standing for name in ("cobalt-1.jpg", "violet.jpg")]
    assert standings == [Standing.CONFIRMED, Standing.DISMISSED]
    assert (found(library, AMBER), len(rows(library, "appearances"))) == ([], 7)


def test_removing_a_person_erases_their_name_at_once_and_undo_brings_it_back(library, identity, album):
    library.confirm(ids_in(library, album / "violet.jpg"), "Vera Unique")
    assert b"Vera Unique" in library.path.read_bytes()
    gallery = Gallery(identity.gallery_path)
    undo = gallery.remove([gallery.person("Vera Unique").id])
    assert b"Vera Unique" not in library.path.read_bytes()
    assert rows(library, "decisions") == []
    undo()
    assert library.occurrences_in(album / "violet.jpg")[0].standing is Standing.CONFIRMED


def test_erased_appearances_do_not_come_back(library, identity, album):
    [face] = ids_in(library, album / "2020/amber.jpg")
    traces = [library.thumbnail(face)[-200:], dict(rows(library, "embeddings"))[face][:64]]
    traces.append(library.cover(library.find(AMBER, CORAL)[0].id)[-200:])
    assert library.erase(AMBER) == 2
    library.cover(library.find(CORAL)[0].id)
    assert not any(each in library.path.read_bytes() for each in traces)
    identity.use("pixels")
    library.scan()
    assert (len(ids_in(library, album / "both.jpg")), ids_in(library, album / "2020/amber.jpg")) == (1, [])
    assert len(rows(library, "embeddings")) == 5


def test_strangers_are_grouped_split_and_dismissed_for_good(library, identity, album):
    assert sizes(library) == [3, 1]
    undo = library.split(ids_in(library, album / "cobalt-3.jpg"))
    assert sizes(Library(identity)) == [2, 1, 1]
    undo()
    library.dismiss(library.strangers()[0].appearances)
    put(album, "new-cobalt.jpg", photo("Cobalt", 4))
    put(album, "new-violet.jpg", photo("Violet", 2))
    library.scan()
    [violet] = library.strangers()
    assert sorted(violet.appearances) == ids_in(library, album / "violet.jpg", album / "new-violet.jpg")


def test_two_faces_of_one_photo_are_never_one_stranger(library, album):
    side_by_side(album / "twins.jpg", photo("Cobalt", 4), photo("Cobalt", 3))
    library.scan()
    assert sizes(library) == [3, 1, 1, 1]


def test_naming_labels_all_and_enrols_a_few(library, identity, album):
    for number in range(8):
        (album / f"more-{number}.jpg").write_bytes(
            photo("Cobalt", number % 4 + 1).read_bytes() + bytes(number + 1)
        )
    for each in speeches("Synthetic Violet"):
        put(album, each.name, each)
    library.scan()
    faces, voices, _ = library.strangers()
    assert (len(faces.appearances), voices.kind) == (11, "voice")
    done = library.confirm(faces.appearances, "Cobalt")
    assert {each.standing for each in library.occurrences(faces.appearances)} == {Standing.CONFIRMED}
    assert identity.gallery.person("Cobalt").faces in (
        3,
        4,
    )  # There are four photos, and the rest are copies.
    done.undo()
    assert (identity.gallery.find("Cobalt"), sizes(library)) == (None, [11, 2, 1])
    library.confirm(voices.appearances, "Cobalt")
    assert identity.gallery.person("Cobalt")[2:] == (0, 2)


def test_a_members_face_does_not_become_a_new_person_unasked(library, identity, album):
    done = library.confirm(ids_in(library, album / "2020/amber.jpg"), "Newcomer")
    assert not done.labelled and AMBER in done.enrolments[0].problem
    assert (identity.gallery.find("Newcomer"), names_in(library, album / "2020/amber.jpg")) == (None, [AMBER])


@pytest.mark.parametrize("at_first", [24, 9])
def test_grouping_in_small_blocks_finds_the_people(identity, monkeypatch, at_first):
    monkeypatch.setattr("identity_app.library.grouping.BLOCK", 3)
    monkeypatch.setattr("identity_app.library.grouping.TILE", (5, 7))
    files, recogniser = (
        sorted(PEOPLE.glob("*/*.jpg"), key=lambda path: path.name),
        identity.recogniser("face"),
    )
    embeddings = recogniser.unpacked(
        identity.scan(each).appearances[0].embeddings.packed()[0] for each in files
    )
    groups, threshold = np.arange(24), recogniser.threshold(1, 24)
    groups[:at_first] = regrouped(
        recogniser, embeddings[:at_first], groups[:at_first], np.ones(at_first), threshold, silent
    )
    groups = regrouped(recogniser, embeddings, groups, np.arange(24) >= at_first, threshold, silent)
    assert len(set(zip(groups, (each.parent for each in files), strict=True))) == len(set(groups)) == 6
