"""Making the outputs of a media player safe to use from Python."""

from typing import TypeVar

from PySide6.QtCore import QObject

T = TypeVar("T", bound=QObject)


def primed(output: T) -> T:
    """Keep a stopping player from deadlocking the window.

    The player's threads disconnect from its outputs while they hold one of Qt's locks. The first time, PySide
    takes the GIL there to look for a Python `disconnectNotify`, while the GUI thread may hold the GIL and
    want that lock. It remembers the answer, so we let it look now.
    """
    QObject.disconnect(output.objectNameChanged.connect(lambda: None))
    return output
