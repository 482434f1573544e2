"""The main window: a sidebar, and the page that it points to."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QMainWindow, QSizePolicy, QStackedWidget, QWidget

from identity_app.gallery import Kind
from identity_app.gui import tasks
from identity_app.gui.galleries import Galleries
from identity_app.gui.menus import add_menus
from identity_app.gui.offer import NetworksOffer
from identity_app.gui.on_air import OnAirSign
from identity_app.gui.pages import PAGES
from identity_app.gui.sidebar import Sidebar
from identity_app.gui.views.toast import Toast
from identity_app.gui.widgets.basics import Banner, button, column, holding, row, styled
from identity_app.gui.widgets.files import files_in
from identity_app.gui.widgets.page import EmptyState, Page
from identity_app.gui.workspace import Workspace

DEMO = "Demo: synthetic people. Nobody here is real, and this gallery is thrown away when you leave."


class MainWindow(QMainWindow):
    state_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._on_air = OnAirSign(self)
        self._on_air.show("")
        self.workspace, self.galleries = workspace, Galleries(workspace, self, self.if_sure)
        self.current, self._asks = "", True
        self._pages: dict[str, QWidget] = {}
        self.sidebar, self._stack = Sidebar(workspace, add_menus(self)), QStackedWidget()
        self._loading = Page("Identity")
        self._refusal = EmptyState(
            "file-x",
            "This gallery cannot be used",
            "",
            button("Open another…", self.galleries.open, role="primary"),
            button("Create a new one…", self.galleries.create),
        )
        self._stack.addWidget(self._loading)
        self._stack.addWidget(self._refusal)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._demo = styled(
            Banner("", "accent", button("Leave the demo", self.galleries.leave_demo)), edge="top"
        )
        self._demo.line.setContentsMargins(28, 4, 28, 4)
        styled(self.galleries.strip, edge="top").layout().setContentsMargins(28, 8, 28, 8)  # type: ignore[union-attr]
        self.offer = NetworksOffer(workspace, self._download)
        right = column(self._demo, self.offer, self.galleries.strip, self._stack, spacing=0)
        right.setStretch(3, 1)
        self.setCentralWidget(holding(row(self.sidebar, right, spacing=0)))
        self.toast = Toast(workspace, self._stack)
        self.setMinimumSize(960, 640)
        self.resize(QSize(1280, 720).boundedTo(self.screen().availableSize()))
        workspace.page_wanted.connect(self._visit)
        workspace.gallery_switched.connect(self._close_dialogs)  # They ask about the gallery that has gone.
        workspace.gallery_switched.connect(self._follow_gallery)
        workspace.gallery_changed.connect(self._follow_gallery)
        workspace.undo_changed.connect(self.state_changed)
        self._follow_gallery()

    def restore_size(self) -> None:
        if isinstance(geometry := self.workspace.preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def resume(self) -> None:
        """Go to the page that was left, unless that would turn the camera on unasked."""
        preferences = self.workspace.preferences
        entry = PAGES.get(str(preferences.value("page")))
        if entry and entry.title != "People" and not entry.needs_devices:
            self._visit(entry.title)
        else:
            self.go_to("People")
        self.offer.make()

    def go_to(self, title: str) -> QWidget:
        if title not in self._pages:
            self._pages[title] = PAGES[title].load()(self.workspace)
            self._stack.addWidget(self._pages[title])
            if PAGES[title].needs_devices and (unseen := getattr(self._pages[title], "unseen", None)):
                unseen.connect(self._show_on_air)
        self._show(title)
        return self._pages[title]

    def paste(self) -> None:
        """Files go to the page on show, if it takes any. All else is identified."""
        data, page = QGuiApplication.clipboard().mimeData(), self._stack.currentWidget()
        if data and (files := files_in(data)) and (take := getattr(page, "take", None)):
            take(files)
        else:
            self.go_to("Identify").paste()  # type: ignore[attr-defined]

    def if_sure(self, then: Callable[[], object]) -> None:
        """Before quitting or leaving the gallery, which would discard corrections on the Identify page."""
        if page := self._pages.get("Identify"):
            page.if_sure(then)  # type: ignore[attr-defined]
        else:
            then()

    def close_unasked(self) -> None:
        self._asks = False
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._asks and getattr(self._pages.get("Identify"), "unexported", False):
            event.ignore()
            self.if_sure(self.close_unasked)
            return
        self.workspace.preferences.setValue("geometry", self.saveGeometry())
        self.workspace.preferences.setValue("page", self.current)
        self._close_dialogs()
        for page in self._pages.values():
            page.close()
        self.hide()  # Now, as work may take a moment to stop.
        self.workspace.close()
        self.galleries.close()

    def _visit(self, title: str) -> None:
        """A page's imports can take a second, so they happen off the GUI thread."""
        if title in self._pages:
            self.go_to(title)
            return
        self._show(title)
        tasks.start(
            self,
            lambda _: PAGES[title].load(),
            lambda _: self.current == title and self.go_to(title),
            self.workspace.complain,
        )

    def _show(self, title: str) -> None:
        self.current = title
        self._loading.title.setText(title)
        refused = self.workspace.problem and PAGES[title].needs_gallery
        page = self._refusal if refused else self._pages.get(title, self._loading)
        if page is not self._stack.currentWidget():
            self._stack.setCurrentWidget(page)
            page.setFocus(Qt.FocusReason.OtherFocusReason)
        self.sidebar.buttons[title].setChecked(True)
        self.toast.raise_()

    def _close_dialogs(self) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.close()

    def _show_on_air(self, text: str) -> None:
        if text != self._on_air.text:
            self._on_air.show(text)
            self._show_title()

    def _show_title(self) -> None:
        sign = f"● {self._on_air.text} – " if self._on_air.text else ""
        self.setWindowTitle(f"{sign}{self.workspace.gallery_name} – Identity")

    def _follow_gallery(self) -> None:
        self._show_title()
        self._demo.say(DEMO if self.workspace.demo else "")
        self._refusal.text.setText(self.workspace.problem or "")
        if self.current:
            self._show(self.current)
        self.state_changed.emit()

    def _download(self, kinds: Sequence[Kind]) -> None:
        self.go_to("Settings").recognisers.download(kinds)  # type: ignore[attr-defined]
