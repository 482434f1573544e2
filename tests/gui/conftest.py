import shutil

import pytest
from PySide6.QtCore import QEvent

from identity_app.gui import theme
from identity_app.gui.window import MainWindow
from identity_app.gui.workspace import Workspace
from identity_app.recognition import Identity
from identity_app.recognition.demo import PEOPLE
from identity_app.recognition.settings import Settings
from tests.gui.room import room, sound_server  # noqa: F401
from tests.gui.user import User


@pytest.fixture
def workspace(qapp, qtbot):
    """On an empty gallery in the test's own home."""
    theme.apply("light")
    made = Workspace(Identity())
    qtbot.waitUntil(lambda: made.loaded, timeout=60_000)
    yield made
    made.close()


@pytest.fixture
def window(workspace, qapp):
    made = MainWindow(workspace)
    made.show()
    yield made
    made.close_unasked()
    made.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(window, qtbot, monkeypatch):
    return User(window, qtbot, monkeypatch)


@pytest.fixture(scope="session")
def six_people(tmp_path_factory):
    path = tmp_path_factory.mktemp("six") / "six.db"
    Identity(path, Settings()).enroll_folder(PEOPLE)
    return path


@pytest.fixture
def enrolled(six_people, user, workspace, tmp_path):
    """Opens a gallery of the demo's six people, and gives it."""
    workspace.switch_to(Identity(shutil.copy(six_people, tmp_path)))
    user.waits(lambda: workspace.people)
    return workspace.identity.gallery
