"""The menu bar, and with it the shortcuts that work on every page."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from identity_app.gui.pages import PAGES
from identity_app.gui.widgets.actions import Keys, command
from identity_app.gui.widgets.basics import label
from identity_app.gui.widgets.dialogs import Dialog

Key = QKeySequence.StandardKey
IN_LISTS = {
    "Open a person": "Return",
    "Back": "Esc",
    "Rename": "F2",
    "Merge, or move samples": "Ctrl+M",
    "Remove": "Del",
    "Play": "Space",
    "Play only this person": "P",
    "Zoom the timeline": "+",
    "Move a turn": "M",
    "Split a turn": "S",
    "Confirm a suggestion": "Y",
    "Reject a suggestion": "N",
    "Dismiss a stranger": "Ctrl+D",
}
ABOUT = (
    "Recognises people by face and by voice, on one PLDA engine. All that it stores stays on this computer."
    "\n\nIt does not tell a live person from a photo or a replay, so do not use it as a lock. "
    "Ask people before you enrol them."
    "\n\nMIT licence. Built with Qt for Python (LGPL). Icons by Lucide (ISC)."
)


def add_menus(window: Any) -> QMenu:
    """Add them to the main window. Returns the Gallery menu, which the sidebar shows too."""
    workspace, galleries = window.workspace, window.galleries

    def add(menu: QMenu, text: str, run: Callable[[], object], *keys: Keys) -> QAction:
        action = command(menu, text, run, *keys)
        action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        return action

    def on(title: str, method: str) -> Callable[[], Any]:
        return lambda: getattr(window.go_to(title), method)()

    file, edit, gallery, view, about = map(
        window.menuBar().addMenu, ("&File", "&Edit", "&Gallery", "&View", "&Help")
    )
    need_gallery = [
        add(file, "&New person…", on("People", "add_new_person"), Key.New),
        add(file, "Add &files…", on("People", "add_files"), "Ctrl+Shift+A"),
        add(file, "Add a fol&der of people…", on("People", "add_folder")),
        add(file, "&Identify files…", on("Identify", "choose"), "Ctrl+I"),
    ]
    file.addSeparator()
    add(file, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    undo = add(edit, "&Undo", workspace.undo, Key.Undo)
    edit.addSeparator()
    need_gallery.append(add(edit, "&Paste", window.paste, Key.Paste))
    need_gallery.append(add(edit, "&Find a person", on("People", "find_person"), Key.Find))

    add(gallery, "&New gallery…", galleries.create, "Ctrl+Shift+N")
    add(gallery, "&Open a gallery…", galleries.open, Key.Open)
    add(gallery, "Open the &default gallery", galleries.open_default)
    gallery.addSeparator()
    need_gallery.append(add(gallery, "&Import people…", galleries.import_people))
    need_gallery.append(add(gallery, "&Export…", galleries.export, "Ctrl+E"))
    gallery.addSeparator()
    add(gallery, "&Try the demo", galleries.start_demo)

    for number, title in enumerate(PAGES, 1):
        add(
            view,
            title,
            partial(workspace.go_to, title),
            "Ctrl+," if title == "Settings" else f"Ctrl+{number}",
        )

    add(about, "&Keyboard shortcuts", lambda: _show_shortcuts(window, [file, edit, gallery, view]), "F1")
    add(about, "&About Identity", lambda: _show_about(window)).setMenuRole(QAction.MenuRole.AboutRole)

    def enable() -> None:
        undo.setEnabled(workspace.can_undo)
        for action in need_gallery:
            action.setEnabled(not workspace.problem)

    enable()
    window.state_changed.connect(enable)
    return gallery


def _show_shortcuts(window: QWidget, menus: list[QMenu]) -> None:
    keys = {
        action.iconText(): action.shortcut()
        for menu in menus
        for action in menu.actions()
        if action.shortcuts()
    }
    keys |= {text: QKeySequence(key) for text, key in IN_LISTS.items()}
    table, rows = QGridLayout(), -(-len(keys) // 2)
    table.setHorizontalSpacing(24)
    for index, (text, key) in enumerate(keys.items()):
        table.addWidget(label(text.rstrip("…")), index % rows, index // rows * 2)
        shown = label(key.toString(QKeySequence.SequenceFormat.NativeText), "chip")
        table.addWidget(shown, index % rows, index // rows * 2 + 1)
    Dialog(window, "Keyboard shortcuts", "", table, reject="Close").open()


def _show_about(window: QWidget) -> None:
    from importlib.metadata import version

    Dialog(window, f"Identity {version('identity-app')}", ABOUT, reject="Close").open()
