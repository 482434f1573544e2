import sys
from pathlib import Path

import pytest

from identity_app.errors import UserError
from identity_app.media.files import expand, files_below, labelled_files, open_file


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")


def test_bins_snapshots_and_sidecars_are_passed_over(tmp_path):
    bins = [
        "#recycle",
        "$RECYCLE.BIN",
        "@Recycle",
        "#snapshot",
        "~snapshot",
        "System Volume Information",
        ".Trash-1",
    ]
    touch(tmp_path, *(f"{each}/Bob/b.jpg" for each in bins), *(f"Ann/{each}/b.jpg" for each in bins))
    touch(
        tmp_path,
        "Ann/a.jpg",
        "Ann/a.jpg.json",
        "Ann/a.XMP",
        "Ann/a.AAE",
        "Ann/a.THM",
        "J.Dop/a.jpg",
        "@jo/a.jpg",
    )
    found = [(each.person, each.path.name) for each in labelled_files(tmp_path)]
    assert found == [("@jo", "a.jpg"), ("Ann", "a.jpg"), ("J.Dop", "a.jpg")]


def test_a_shells_pattern_brings_no_sidecars_but_what_is_asked_for_alone_is_read(tmp_path):
    touch(tmp_path, "a.jpg", "a.xmp", "#recycle/b.jpg")
    assert expand(tmp_path.iterdir()) == [str(tmp_path / "a.jpg")]
    assert expand([tmp_path / "#recycle"]) == [str(tmp_path / "#recycle" / "b.jpg")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs long paths")
def test_folders_1100_deep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [Path("d/" * depth) for depth in range(1, 1101)]
    for folder in folders:
        folder.mkdir()
    (folders[-1] / "a.jpg").touch()
    try:
        assert files_below(folders[0]) == [folders[-1] / "a.jpg"]
    finally:  # pytest's own clearing is recursive.
        (folders[-1] / "a.jpg").unlink()
        for folder in reversed(folders):
            folder.rmdir()


@pytest.mark.parametrize("name", ["x" * 300, "x/" * 3000], ids=["long name", "long path"])
def test_an_impossible_name_is_a_message(name):
    for call in (lambda: open_file(*expand([name])), lambda: labelled_files(name)):
        with pytest.raises(UserError, match="Check its path"):
            call()
