"""Typing a person's name."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from identity_app.errors import UserError
from identity_app.gallery import clean_name
from identity_app.gui.widgets.basics import label
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.workspace import Workspace

KNOWN = "They are in the gallery already, so this is added to them."
UNUSABLE = "That is too long for a name, or has characters that cannot be printed."


class NameField(QLineEdit):
    """Completes the names in the gallery."""

    def __init__(self, workspace: Workspace, name: str = "") -> None:
        super().__init__(name, placeholderText="Name")
        self.setAccessibleName("Name")
        self._workspace, self._names = workspace, QStringListModel(self)
        completer = QCompleter(self._names, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        self.selectAll()
        self._list()
        workspace.gallery_changed.connect(self._list)

    def name(self) -> str:
        """Empty unless what was typed is a usable name."""
        try:
            return clean_name(self.text())
        except UserError:
            return ""

    def is_enrolled(self) -> bool:
        return self.name() in self._known

    def _list(self) -> None:
        names = [person.name for person in self._workspace.people]
        self._known = set(names)
        self._names.setStringList(names)


def ask_name(
    workspace: Workspace,
    parent: QWidget,
    title: str,
    accept: str,
    then: Callable[[str], object],
    *,
    name: str = "",
    if_enrolled: str = KNOWN,
    if_new: str = "This is a new person.",
    must_be_enrolled: bool = False,
    text: str = "",
) -> None:
    field, hint = NameField(workspace, name), label(role="muted", wrap=True)
    dialog = Dialog(parent, title, text, field, hint, accept=accept)

    def check() -> None:
        if field.text().strip() and not field.name():
            hint.setText(UNUSABLE)
        else:
            hint.setText((field.name() and (if_enrolled if field.is_enrolled() else if_new)) or " ")
        dialog.ok.setEnabled(field.is_enrolled() if must_be_enrolled else bool(field.name()))

    check()
    field.textChanged.connect(check)
    dialog.accepted.connect(lambda: then(field.name()))
    dialog.open()
    field.setFocus()
