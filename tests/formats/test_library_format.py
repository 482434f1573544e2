"""A library of every released format, beside the first gallery. Add to them; never change them."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest

from identity_app.library import Library, Standing
from identity_app.recognition import Identity, Settings
from tests.files import AMBER, SLATE
from tests.library.albums import put

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("library-*.db")), ids=lambda path: path.name)
def test_a_released_library_opens_whole(path, tmp_path, home):
    put(home, "models/face1.npz", HERE / "model-1-descriptor.npz")
    put(home, "models/voice1.npz", HERE / "model-1-ivector.npz")
    put(tmp_path, "gallery-1.db.library", path)
    library = Library(Identity(shutil.copy(HERE / "gallery-1.db", tmp_path), Settings("face1", "voice1")))
    entries = {Path(each.path).name: each for each in library.find()}
    assert {
        name: [each[3:5] for each in library.occurrences_in(file.path)] for name, file in entries.items()
    } == {
        "amber.jpg": [(Standing.NAMED, AMBER)],
        "apart.jpg": [(Standing.STRANGER, None)],
        "confirmed.jpg": [(Standing.CONFIRMED, AMBER)],
        "dismissed.jpg": [(Standing.DISMISSED, None)],
        "rejected.jpg": [(Standing.STRANGER, None)],
        "slate.opus": [(Standing.NAMED, SLATE)],
        "tagged.jpg": [(Standing.STRANGER, None)],
        "violet.mp4": [(Standing.STRANGER, None)] * 2,
    }
    assert library.folders() == [("/photos", 9, 0)]
    assert library.occurrences_in("/photos/amber.jpg")[0].probability == pytest.approx(0.987, abs=0.005)
    assert [each.tag for each in library.tagged()] == ["Synthetic Violet"]
    assert entries["amber.jpg"].taken == datetime(2020, 9, 13, 12, 26, 40)
    assert library.cover(entries["amber.jpg"].id).startswith(b"\xff\xd8")
