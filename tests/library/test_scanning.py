import os
import shutil
import signal
import subprocess
import time
from datetime import date
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from identity_app.errors import UserError
from identity_app.library import Library, Medium, Standing, copy_to, export_csv
from identity_app.library.records import period
from identity_app.media.tables import read_table
from identity_app.progress import Cancelled
from identity_app.recognition import Identity
from identity_app.recognition.demo import PROBES
from identity_app.scanning.appearance import Reading
from tests.cli.running import COMMAND
from tests.files import AMBER, CORAL, SLATE, photo, save_photo
from tests.library.albums import found, ids_in, names_in, put, rows, side_by_side


def test_people_are_found_alone_and_together_and_the_files_stay_as_they_were(identity, album):
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in album.rglob("*.*")}
    library = Library(identity)
    library.add(album)
    assert library.scan().read == 6
    assert found(library, AMBER) == ["amber.jpg", "both.jpg"]
    assert [each.people for each in library.find(AMBER, CORAL)] == [[AMBER, CORAL]]
    assert found(library, AMBER, folder=album / "2020") == ["amber.jpg"]
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in album.rglob("*.*")}
    assert os.name == "nt" or library.path.stat().st_mode & 0o777 == 0o600


def test_it_answers_as_identify_does_for_every_kind_of_file(library, identity, album):
    for name in ("group.jpg", "slate.opus", "visitors.mp4"):
        put(album, name, PROBES / name)
    library.scan()
    for entry in library.find():
        assert entry.people == sorted({each.name for each in identity.identify(entry.path) if each.name})
    assert found(library, SLATE, media=[Medium.RECORDING]) == ["slate.opus"]
    assert found(library, CORAL, media=[Medium.VIDEO]) == ["visitors.mp4"]
    assert Image.open(BytesIO(library.cover(library.find(media=[Medium.VIDEO])[0].id))).width == 256


def test_a_rescan_reads_only_what_is_new_or_changed_and_follows_moves(library, album):
    assert library.scan().read == 0
    library.reject(ids_in(library, album / "2020/amber.jpg"), AMBER)
    (album / "2020/amber.jpg").rename(album / "moved.jpg")
    put(album, "copy.jpg", album / "both.jpg")
    put(album, "violet.jpg", photo("Coral", 4))
    (album / "cobalt-1.jpg").unlink()
    assert library.scan().read == 1
    assert found(library, CORAL) == ["both.jpg", "copy.jpg", "violet.jpg"]
    assert found(library, AMBER) == ["both.jpg", "copy.jpg"]
    assert "moved.jpg" in found(library)
    assert len(rows(library, "thumbnails")) == 6


def test_a_label_survives_an_edit_but_not_another_photo_in_its_place(library, album):
    library.confirm(ids_in(library, album / "cobalt-1.jpg", album / "cobalt-2.jpg"), "Cobalt")
    save_photo(album / "cobalt-1.jpg", Image.open(photo("Cobalt", 1)), quality=80)
    put(album, "cobalt-2.jpg", photo("Teal"))
    library.scan()
    assert library.occurrences_in(album / "cobalt-1.jpg")[0].standing is Standing.CONFIRMED
    assert names_in(library, album / "cobalt-2.jpg") == [None]


def test_a_file_that_comes_back_has_its_decisions_though_its_face_was_erased(library, album, tmp_path):
    [face] = ids_in(library, album / "2020/amber.jpg")
    thumbnail = library.thumbnail(face)
    library.reject([face], AMBER)
    (album / "2020/amber.jpg").rename(tmp_path / "outside.jpg")
    library.scan()
    assert thumbnail[-200:] not in library.path.read_bytes()
    (tmp_path / "outside.jpg").rename(album / "back.jpg")
    library.scan()
    assert names_in(library, album / "back.jpg") == [None]


@pytest.mark.parametrize("mount_point", [False, True])
def test_an_unplugged_disk_loses_nothing(library, album, tmp_path, mount_point):
    album.rename(tmp_path / "unplugged")
    if mount_point:
        album.mkdir()
    library.scan()
    assert [each.away for each in library.find(AMBER)] == [True, True]
    assert library.folders() == [(str(album), 6, 6)]
    assert library.cover(library.find(AMBER)[0].id)
    with pytest.raises(UserError, match="Plug in its disk"):
        library.confirm(ids_in(library, album / "violet.jpg"), "Violet")
    (tmp_path / "unplugged").replace(album)
    assert library.scan().read == 0
    assert [each.away for each in library.find(AMBER)] == [False, False]


def test_a_folder_that_was_moved_is_listed_once(library, album, tmp_path):
    library.add(album.rename(tmp_path / "elsewhere"))
    assert library.scan().read == 0
    assert found(library, AMBER) == ["amber.jpg", "both.jpg"]


def test_a_disk_that_fails_while_it_is_read_again_loses_nothing(library, identity, monkeypatch):
    identity.use("pixels")
    with monkeypatch.context() as failing:
        failing.setattr(Identity, "scan", lambda _, path, *__: Reading(path, None, problem="I/O error"))
        assert len(library.scan().problems) == 6
    assert (len(rows(library, "thumbnails")), library.scan().read) == (7, 6)


def test_only_damaged_media_are_worth_a_word(library, album):
    save_photo(album / "sky.png", np.full((60, 80, 3), 200, np.uint8))
    (album / "notes.txt").write_text("Not a photo")
    (album / "cut.jpg").write_bytes(photo("Amber").read_bytes()[:300])
    put(
        album, os.fsdecode(b"caf\xe9.jpg") if os.uname().sysname == "Linux" else "café.jpg", photo("Coral", 4)
    )
    (album / "cobalt-1.jpg").write_bytes(b"")
    damaged = [str(album / "cobalt-1.jpg"), str(album / "cut.jpg")]
    assert [file for file, _ in library.scan().problems] == damaged
    assert library.scan().problems == []
    assert [file for file, _ in library.unreadable()] == damaged
    assert len(found(library, CORAL)) == 2


def test_a_stopped_scan_goes_on_where_it_was(identity, album):
    def stop(stage, done, total):
        if stage == "Scanning" and done == 2:
            raise Cancelled

    library = Library(identity)
    library.add(album)
    with pytest.raises(Cancelled):
        library.scan(stop)
    assert len(library.find()) == 2
    assert library.scan().read == 4


@pytest.mark.skipif(os.name == "nt", reason="has no SIGKILL")
def test_a_killed_scan_keeps_what_it_saved(identity, tmp_path):
    library, album, data = Library(identity), tmp_path / "many", photo("Amber", 4).read_bytes()
    album.mkdir()
    for number in range(1000):
        (album / f"{number}.jpg").write_bytes(data + bytes(number))
    with subprocess.Popen([*COMMAND, "library", "add", album, "--gallery", identity.gallery_path]) as scan:
        while scan.poll() is None and not rows(library, "files"):
            time.sleep(0.05)
        scan.kill()
    assert scan.returncode == -signal.SIGKILL
    saved = set(found(Library(identity), AMBER))
    for path in [each for each in album.iterdir() if each.name not in saved][3:]:
        path.unlink()
    assert library.scan().read == 3
    assert len(library.find(AMBER)) == len(saved) + 3 > 3


def test_one_name_is_not_given_to_two_faces_of_a_photo(library, album):
    twice = side_by_side(album / "twice.jpg", photo("Amber", 4), photo("Amber", 1))
    library.scan()
    names = names_in(library, twice)
    assert names in ([None, AMBER], [AMBER, None])
    library.confirm([each.id for each in library.occurrences_in(twice) if not each.name], AMBER)
    assert names_in(library, twice) == names[::-1]


def test_files_are_found_by_the_date_of_their_camera(library, album):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "1998:07:31 23:30:00"
    save_photo(album / "old.jpg", Image.open(photo("Amber", 4)), exif=exif, quality=95)
    library.scan()
    since, until = period("1998-07")
    assert found(library, AMBER, since=since, until=until) == ["old.jpg"]
    assert found(library, AMBER, until=date(1998, 7, 30)) == []
    assert library.find(AMBER)[-1].taken.year == 1998
    for wrong in ("1998-13", "1998-00", "July", "0000"):
        with pytest.raises(UserError, match="not a date"):
            period(wrong)


def test_results_are_copied_and_listed_without_replacing_anything(library, album, tmp_path):
    other = put(tmp_path / "out", "amber.jpg", photo("Violet"))
    for _ in range(2):
        assert copy_to(library.find(AMBER), tmp_path / "out") == []
    assert sorted(each.name for each in other.parent.iterdir()) == ["amber (2).jpg", "amber.jpg", "both.jpg"]
    assert other.read_bytes() == photo("Violet").read_bytes()
    export_csv(library.find(CORAL), tmp_path / "list.csv")
    [(file, kind, _, people)] = read_table(tmp_path / "list.csv", ("file", "kind", "date", "people"))
    assert (file, kind, people) == (str(album / "both.jpg"), "photo", f"{AMBER}; {CORAL}")
    with pytest.raises(UserError, match="left as it is"):
        export_csv([], library.path)


def test_forgetting_a_folder_erases_all_of_it(library, album):
    library.confirm(ids_in(library, album / "violet.jpg"), "Violet Name")
    traces = [
        library.thumbnail(ids_in(library, album / "violet.jpg")[0])[-200:],
        b"Violet Name",
        b"violet.jpg",
    ]
    assert all(each in library.path.read_bytes() for each in traces)
    library.forget(album / "2020")
    library.scan()
    assert found(library, AMBER) == ["both.jpg"]
    shutil.rmtree(album)
    library.forget(album)
    assert not any(each in library.path.read_bytes() for each in [*traces, os.fsencode(album)])
    assert rows(library, "embeddings") == library.folders() == []
    with pytest.raises(UserError, match="not in the library"):
        library.forget(album)


def test_a_file_that_is_no_library_is_refused_and_left(identity):
    path = Library(identity).path
    shutil.copy(identity.gallery_path, path)
    with pytest.raises(UserError, match="not a library"):
        Library(identity)
    identity.gallery.remove([identity.gallery.person(AMBER).id])
    assert AMBER.encode() in path.read_bytes()
