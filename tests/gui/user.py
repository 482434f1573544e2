"""Using the window as a person does: by what is visible, and by its accessible name."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListView,
    QMenu,
    QWidget,
)

from identity_app.gui import tasks

PATIENCE_MS = 120_000


class User:
    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.qtbot, self._monkeypatch = window, qtbot, monkeypatch

    def visible(self, kind=QWidget, within=None):
        """In the dialog that is open, or else in the window."""
        within = within or QApplication.activeModalWidget() or self.window
        return [each for each in within.findChildren(kind) if each.isVisible()]

    def find(self, name, kind=QWidget, within=None):
        """Wait for an enabled widget with this accessible name."""

        def found():
            return [w for w in self.visible(kind, within) if w.accessibleName() == name and w.isEnabled()]

        self.waits(found, f"no {name!r}")
        return found()[0]

    def clicks(self, name, within=None):
        button = self.find(name, QAbstractButton, within)
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def opens(self, title):
        """Click a page in the sidebar, and return the page."""
        self.clicks(title, self.window.sidebar)
        return self.find(title, within=self.window._stack)

    def types(self, name, text, within=None):
        field = self.find(name, QLineEdit, within)
        field.selectAll()
        field.insert(text)
        return field

    def picks(self, name, *starts, twice=False):
        """Click the tiles, in the list of this name, whose descriptions start so."""
        tiles = self.find(name, QListView)
        for number, start in enumerate(starts):
            self.waits(lambda start=start: any(each.startswith(start) for each in self.tiles(name)), start)
            index = tiles.model().index([each.startswith(start) for each in self.tiles(name)].index(True))
            tiles.scrollTo(index)
            keys = Qt.KeyboardModifier.ControlModifier if number else Qt.KeyboardModifier.NoModifier
            click = tiles.viewport(), Qt.MouseButton.LeftButton, keys, tiles.visualRect(index).center()
            self.qtbot.mouseClick(*click)
            if twice:
                self.qtbot.mouseDClick(*click)
        return tiles

    def tiles(self, name):
        """What a screen reader says of each tile in a list."""
        lists = [each for each in self.visible(QListView) if each.accessibleName() == name]
        return lists[0].model().stringList() if lists else []

    def presses(self, keys):
        if not (target := QApplication.activePopupWidget()):
            target = QApplication.activeModalWidget() or self.window
            target.activateWindow()
            self.waits(target.isActiveWindow)
        QTest.keySequence(target.windowHandle(), QKeySequence(keys))

    def chooses(self, entry):
        """From a menu."""
        actions = [each for menu in self.window.findChildren(QMenu) for each in menu.actions()]
        [action] = [each for each in actions if each.text().replace("&", "") == entry and each.isEnabled()]
        action.trigger()

    def drops(self, widget, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(widget, QDragEnterEvent(QPointF(widget.rect().center()), *how))
        QApplication.sendEvent(widget, QDropEvent(QPointF(widget.rect().center()), *how))
        QApplication.processEvents()

    def will_choose(self, *paths):
        """The answer to the system's file dialogs, which a test cannot click."""
        names = [str(path) for path in paths]
        for dialog, answer in {
            "getOpenFileNames": (names, ""),
            "getOpenFileName": (names[0], ""),
            "getSaveFileName": (names[0], ""),
            "getExistingDirectory": names[0],
        }.items():
            self._monkeypatch.setattr(QFileDialog, dialog, lambda *_, answer=answer, **__: answer)

    def text(self, within=None):
        return "\n".join(each.text() for each in self.visible(QLabel, within))

    def sees(self, words, within=None):
        self.waits(lambda: words in self.text(within), f"no {words!r}")

    def waits(self, condition, otherwise="it never happened"):
        def check():
            assert condition(), f"{otherwise}; the window says:\n{self.text()}"

        self.qtbot.waitUntil(check, timeout=PATIENCE_MS)

    def waits_for_work(self):
        self.waits(tasks.idle)
