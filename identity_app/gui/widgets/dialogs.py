"""Short questions. They never block: the answer comes by a signal or a call."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget

from identity_app.gui.widgets.basics import Item, button, column, label, styled


class Dialog(QDialog):
    """With `accept`, it has that button and Cancel; without, only the button that `reject` names."""

    def __init__(
        self, parent: QWidget, title: str, text: str, *items: Item, accept: str = "", reject: str = "Cancel"
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Identity")
        self.setAccessibleName(title)
        self.setMinimumWidth(440)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._buttons = QDialogButtonBox()
        self._no = button(reject, self.reject)
        self._buttons.addButton(self._no, QDialogButtonBox.ButtonRole.RejectRole)
        if accept:
            self.ok = button(accept, self.accept, role="primary")
            self._buttons.addButton(self.ok, QDialogButtonBox.ButtonRole.AcceptRole)
            self.ok.setDefault(True)
        words = [label(title, "large", wrap=True), *([label(text, "muted", wrap=True)] if text else [])]
        whole = column(column(*words, spacing=4), *items, 4, self._buttons, spacing=12)
        whole.setContentsMargins(24, 20, 24, 20)
        self.setLayout(whole)

    def cautious(self) -> "Dialog":
        """Enter or Space, pressed once too often, then says no."""
        styled(self.ok, role="")
        styled(self._no, role="primary").setDefault(True)
        self._no.setFocus()
        return self

    def offer(self, text: str, action: Callable[[], object]) -> QPushButton:
        """Another way out."""
        made = button(text, self.reject)
        made.clicked.connect(lambda: action())
        self._buttons.addButton(made, QDialogButtonBox.ButtonRole.ResetRole)
        return made
