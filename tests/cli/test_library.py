from tests.cli.running import lines, run
from tests.files import AMBER, CORAL, photo
from tests.library.albums import put, side_by_side


def test_a_library_from_the_command_line(identity, tmp_path):
    album, at = tmp_path / "album", ("--gallery", identity.gallery_path)
    amber = put(album, "amber.jpg", photo("Amber", 4))
    both = side_by_side(album / "both.jpg", photo("Amber", 4), photo("Coral", 4))
    assert "Read 2 files" in run(*at, "library", "add", "album", cwd=tmp_path).stdout
    assert lines("library", *at, "find", AMBER, CORAL) == [{"file": str(both), "people": [AMBER, CORAL]}]
    assert lines("library", "list") == []  # That is another gallery's.
    assert "Wrote 2 sidecars" in run("library", "xmp", *at).stdout
    assert "Erased 1 appearance" in run("gallery", "remove", CORAL, "--appearances", *at).stdout
    assert "Nobody in the gallery" in run("library", "find", CORAL, *at, status=1).stderr
    (album / "cut.jpg").write_bytes(amber.read_bytes()[:300])
    assert "cut.jpg" in run("library", "scan", *at, status=1).stderr
    assert f"{AMBER}  2" in run("library", "list", *at).stdout
    run("library", "forget", album, *at)
    assert lines("library", "find", AMBER, *at) == []
