"""Commands that have a shortcut, a menu entry and a button all at once."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from identity_app.gui.widgets.basics import button, tooltip

Keys = str | QKeySequence.StandardKey


def command(owner: QWidget, text: str, run: Callable[[], object], *keys: Keys) -> QAction:
    """It is in the owner's menu, and its keys work while the owner has the focus."""
    action = QAction(text, owner, shortcutContext=Qt.ShortcutContext.WidgetWithChildrenShortcut)
    action.setShortcuts([QKeySequence(each) for each in keys])
    action.triggered.connect(lambda: run())
    owner.addAction(action)
    return action


def button_for(action: QAction, icon: str, role: str = "quiet") -> QPushButton:
    made = button(action.text(), action.trigger, icon=icon, role=role)
    made.setToolTip(tooltip(action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)))
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made


def icon_for(action: QAction, icon: str) -> QPushButton:
    """A button with no text, for where room is short."""
    made = button_for(action, icon)
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setText("")
    made.setIconSize(QSize(16, 16))
    made.setToolTip(tooltip(f"{action.text()}  ({keys})"))
    return made
