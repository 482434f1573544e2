import pytest

from identity_app.library import Library
from tests.files import photo
from tests.library.albums import put, side_by_side


@pytest.fixture
def album(tmp_path):
    """Amber and Coral are in the gallery, and Cobalt and Violet are not."""
    folder = tmp_path / "album"
    put(folder, "2020/amber.jpg", photo("Amber", 4))
    side_by_side(folder / "both.jpg", photo("Amber", 4), photo("Coral", 4))
    for number in (1, 2, 3):
        put(folder, f"cobalt-{number}.jpg", photo("Cobalt", number))
    put(folder, "violet.jpg", photo("Violet"))
    return folder


@pytest.fixture
def library(identity, album):
    made = Library(identity)
    made.add(album)
    made.scan()
    return made
