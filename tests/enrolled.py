"""A gallery with people in it."""

import shutil

import pytest

from identity_app.recognition import Identity
from identity_app.recognition.settings import Settings
from tests.files import AMBER, CORAL, SLATE, astronaut, photos, save_photo, speeches


@pytest.fixture(scope="session")
def enrolled_gallery(tmp_path_factory):
    """A gallery of three synthetic people, less their last photo and recording, and one real face."""
    folder = tmp_path_factory.mktemp("enrolled")
    identity = Identity(folder / "gallery.db", Settings())
    for name in (AMBER, CORAL, SLATE):
        identity.enroll(name, *photos(name)[:-1], *speeches(name)[:-1])
    identity.enroll("Astronaut", save_photo(folder / "astronaut.png", astronaut()))
    return identity.gallery.path


@pytest.fixture
def identity(enrolled_gallery, tmp_path):
    return Identity(shutil.copy(enrolled_gallery, tmp_path / "gallery.db"))
