"""Starting the app. Qt is imported only once it is known to work here."""

import gc
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from identity_app.errors import UserError
from identity_app.gui.system import unavailable
from identity_app.progress import STOP_SIGNALS

if TYPE_CHECKING:
    from identity_app.gui.window import MainWindow

__all__ = ["open_window", "run", "unavailable"]


def run(gallery: Path | None = None, *, demo: bool = False) -> None:
    """Show the window until it is closed. With no `gallery`, the one that was open last."""
    if reason := unavailable():
        raise UserError(*reason.splitlines(), "All else works in the terminal: see identity-app --help.")
    import ssl  # noqa: F401  Before Qt loads the system's OpenSSL, which may be older than this Python needs.

    from PySide6.QtCore import QLoggingCategory, QTimer
    from PySide6.QtWidgets import QApplication

    QLoggingCategory.setFilterRules("qt.multimedia.*=false")
    app = QApplication(["identity-app"])
    app.setApplicationName("Identity")
    window = open_window(gallery, demo)
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda *_: QTimer.singleShot(0, window.close_unasked))
    app.exec()


def open_window(gallery: Path | None = None, demo: bool = False) -> "MainWindow":
    from identity_app.gui import theme
    from identity_app.gui.preferences import preferences
    from identity_app.gui.window import MainWindow
    from identity_app.gui.workspace import Workspace
    from identity_app.recognition.identity import Identity
    from identity_app.recognition.settings import Settings

    remembered, problem = preferences(), ""
    theme.apply(str(remembered.value("theme", "system")))
    if not gallery and (last := str(remembered.value("gallery", ""))):
        if Path(last).is_file():
            gallery = Path(last)
        else:
            problem = f"The gallery {last} is no longer there, so the default one is open."
    identity = Identity(gallery)
    try:
        identity.settings = Settings.load()
    except UserError as error:
        identity.settings, problem = Settings(), str(error)
    window = MainWindow(Workspace(identity))
    window.restore_size()
    if demo:  # With no glimpse of the user's own people.
        window.galleries.start_demo()
    else:
        window.resume()
    window.show()
    if problem:
        window.workspace.complain(problem)
    # The GUI thread waits this long for the interpreter at each of its many calls, while work is running.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # A full collection would stop every thread to go through all that was imported.
    return window
