"""The list of pages, and under it the gallery that is open."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QLabel, QMenu, QPushButton

from identity_app.gui import icons
from identity_app.gui.pages import PAGES
from identity_app.gui.widgets.basics import (
    STRETCH,
    button,
    column,
    label,
    literal,
    row,
    styled,
    tooltip,
)
from identity_app.gui.workspace import Workspace

ICON = QSize(25, 18)


class Sidebar(QFrame):
    def __init__(self, workspace: Workspace, gallery_menu: QMenu) -> None:
        super().__init__()
        self.setAccessibleName("Pages")
        self._workspace = workspace
        self.setFixedWidth(max(188, 11 * self.fontMetrics().height()))
        logo = QLabel()
        logo.setPixmap(icons.app_icon().pixmap(QSize(28, 28), self.devicePixelRatio()))
        self._list = column(row(8, logo, label("Identity", "large"), STRETCH), spacing=2)
        self._list.setContentsMargins(10, 18, 10, 10)
        styled(self, role="sidebar").setLayout(self._list)
        self._gallery = button("", icon="database", role="page", name="Gallery")
        self._gallery.setIconSize(ICON)
        self._gallery.clicked.connect(
            lambda: gallery_menu.popup(self.mapToGlobal(self._gallery.geometry().topRight()))
        )
        self.buttons: dict[str, QPushButton] = {}
        group, section = QButtonGroup(self), None
        for title, entry in PAGES.items():
            if entry.section and entry.section != section:
                self._list.addLayout(column(12, row(11, label(entry.section, "small")), 2, spacing=0))
            elif entry.section != section:
                self._list.addStretch(1)
                self._list.addSpacing(6)
                self._list.addWidget(self._gallery)
            section = entry.section
            made = self.buttons[title] = button(
                title, partial(workspace.go_to, title), icon=entry.icon, role="page"
            )
            made.setIconSize(ICON)
            made.setCheckable(True)
            group.addButton(made)
            self._list.addWidget(made)
        workspace.gallery_switched.connect(self._name_gallery)
        self._name_gallery()

    def _name_gallery(self) -> None:
        room = self.width() - 76
        name = self.fontMetrics().elidedText(self._workspace.gallery_name, Qt.TextElideMode.ElideRight, room)
        self._gallery.setText(literal(name))
        self._gallery.setToolTip(tooltip(str(self._workspace.gallery_path)))
