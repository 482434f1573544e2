"""The notice that floats over the foot of the page."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget

from identity_app.gui.widgets.basics import Banner, button, styled
from identity_app.gui.workspace import Notice, Workspace

SHOWN_MS, SHOWN_WITH_BUTTON_MS = 4000, 12_000
WIDEST = 720


class Toast(Banner):
    """An error stays until it is dismissed."""

    def __init__(self, workspace: Workspace, over: QWidget) -> None:
        super().__init__()
        self._workspace, self._over, self._notice = workspace, over, Notice("")
        self._undo = button("Undo", workspace.undo)
        self.line.addWidget(self._undo)
        self.line.addWidget(button("", self.dismiss, icon="x", role="quiet", name="Dismiss"))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.dismiss)
        styled(self, role="toast").setParent(over)
        self.hide()
        over.installEventFilter(self)
        workspace.noticed.connect(self._show)
        workspace.undo_changed.connect(self._undo_changed)

    def dismiss(self) -> None:
        self._notice = Notice("")
        self.say("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _show(self, notice: Notice) -> None:
        self._notice = notice
        self._undo.setVisible(notice.undoable)
        self.say(notice.text, notice.tone)
        self._place()
        self.raise_()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, notice.text))
        self._timer.stop()
        if notice.tone != "bad":
            self._timer.start(SHOWN_WITH_BUTTON_MS if notice.undoable else SHOWN_MS)

    def _undo_changed(self) -> None:
        if self._notice.undoable:
            self.dismiss()

    def _place(self) -> None:
        self.line.invalidate()
        rest = self.sizeHint().width() - self.message.sizeHint().width()
        text = self.message.fontMetrics().horizontalAdvance(self.message.text())
        width = min(rest + text + 8, WIDEST, self._over.width() - 48)
        height = self.heightForWidth(width)
        self.setGeometry((self._over.width() - width) // 2, self._over.height() - height - 20, width, height)
