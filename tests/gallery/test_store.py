"""The gallery keeps what it is given, undoes every change, and forgets for good."""

import os
import sqlite3
import stat
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from identity_app.errors import UserError
from identity_app.gallery import Gallery, NewSample

AWKWARD_NAMES = ["<b>x</b>", "=1+1", "$x$", "[red]", "../x", "Robert'); DROP TABLE people;--", "李 明", "%_"]


def sample(seed, kind="face", size=20_000):
    rng = np.random.default_rng(seed)
    return NewSample(kind, rng.bytes(size), str(seed), f"{seed}.jpg", {"model": rng.bytes(800)})


def contents(gallery):
    samples = gallery.samples()
    names, data = gallery.names(each.person for each in samples), gallery.data(each.id for each in samples)
    assert len(gallery.people()) == len(names)
    return sorted((names[each.person], each.kind, each.source, each.added, data[each.id]) for each in samples)


@pytest.fixture
def gallery(tmp_path):
    gallery = Gallery(tmp_path / "new" / "odd ?#% name.db")
    gallery.add([("A", sample(1)), ("A", sample(2, "voice")), ("B", sample(3))])
    return gallery


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9), st.sampled_from("ABCDE")), max_size=6))
def test_any_changes_can_be_undone_in_reverse(tmp_path_factory, changes):
    gallery = Gallery(tmp_path_factory.mktemp("undo") / "gallery.db")
    gallery.add(("ABC"[seed % 3], sample(seed, size=10)) for seed in range(7))
    history = []
    for action, pick, name in changes:
        samples = gallery.samples()
        if not samples or (action == 0 and gallery.find(name)):
            continue
        chosen, state = samples[pick % len(samples)], (contents(gallery), gallery.people())
        change, *arguments = [
            (gallery.rename, chosen.person, name),
            (gallery.merge, [chosen.person], samples[0].person),
            (gallery.move_samples, [chosen.id], name),
            (gallery.remove, [chosen.person]),
            (gallery.remove_samples, [chosen.id]),
        ][action]
        history.append((state, change(*arguments)))
    for state, undo in reversed(history):
        undo()
        assert (contents(gallery), gallery.people()) == state


def test_undo_does_not_merge_with_a_newcomer_of_the_same_name(gallery):
    undo = gallery.remove([gallery.person("A").id])
    gallery.add([("A", sample(9))])
    undo()
    assert [person[1:] for person in gallery.people()] == [("A", 1, 0), ("A (2)", 1, 1), ("B", 1, 0)]


def test_names_are_labels(gallery):
    gallery.add((name, sample(10 + index)) for index, name in enumerate(AWKWARD_NAMES))
    assert {person.name for person in gallery.people()} == {"A", "B", *AWKWARD_NAMES}
    person = gallery.person("A")
    gallery.rename(person.id, " Zoe\u0308 ")
    assert gallery.person("Zoë") == person._replace(name="Zoë")
    for name in ("B", " ", "a\x1b[31m", "x" * 201):
        with pytest.raises(UserError):
            gallery.rename(person.id, name)


def test_export_then_import_gives_everything_back(gallery, tmp_path):
    gallery.add((name, sample(10 + index)) for index, name in enumerate(AWKWARD_NAMES))
    gallery.export_to(tmp_path / "out" / "export.db")
    assert os.listdir(tmp_path / "out") == ["export.db"]  # noqa: PTH208
    other = Gallery(tmp_path / "other.db")
    assert [len(other.import_from(tmp_path / "out" / "export.db")) for _ in range(2)] == [11, 0]
    assert contents(other) == contents(gallery)
    with pytest.raises(UserError, match="left as it is"):
        gallery.export_to(gallery.path)


def test_a_removed_person_leaves_no_trace(gallery):
    secret = sample(4)
    gallery.add([("Secret name", secret), *((f"Other {seed}", sample(seed)) for seed in range(10, 200))])
    traces = [b"Secret name", secret.data[:64], secret.data[-64:], secret.vectors["model"][:64]]
    assert all(trace in gallery.path.read_bytes() for trace in traces)
    gallery.remove([gallery.person("Secret name").id])
    assert list(gallery.path.parent.iterdir()) == [gallery.path]
    assert not any(trace in gallery.path.read_bytes() for trace in traces)


@pytest.mark.skipif(os.name != "posix", reason="Windows guards the user's folder by other means")
def test_only_the_owner_can_read(gallery, tmp_path):
    gallery.export_to(tmp_path / "export.db")
    for path in (gallery.path, gallery.path.parent, tmp_path / "export.db"):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077


def running(statement):
    def change(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(statement)

    return change


def overwritten(start, end):
    return lambda path: path.write_bytes(
        path.read_bytes()[:start] + b"\x55" * (end - start) + path.read_bytes()[end:]
    )


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (running("PRAGMA user_version = 99"), "newer version"),
        (running("PRAGMA application_id = 1"), "not a gallery"),
        (running("CREATE TRIGGER t AFTER INSERT ON people BEGIN DELETE FROM contents; END"), "not a gallery"),
        (lambda path: path.write_text("A shopping list."), "not a gallery"),
        (lambda path: path.write_text("x"), "not a gallery"),
        (lambda path: path.write_bytes(path.read_bytes()[:40_000]), "damaged"),
        (overwritten(16_384, 40_000), "damaged"),
    ],
)
def test_a_damaged_or_newer_gallery_is_refused_untouched(gallery, tmp_path, damage, reason):
    damage(gallery.path)
    before = gallery.path.read_bytes()
    for use in (Gallery, Gallery(tmp_path / "other.db").import_from):
        with pytest.raises(UserError, match=reason):
            use(gallery.path)
    assert gallery.path.read_bytes() == before
