"""The demo's files to try."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter

from identity_app.gui.identify.thumbnails import Thumbnails
from identity_app.gui.widgets.tiles import Tiles, write
from identity_app.gui.workspace import Workspace

if TYPE_CHECKING:
    from identity_app.recognition.demo import Probe

ROW, NARROWEST = 46, 128


class ProbeStrip(Tiles):
    def __init__(self, workspace: Workspace) -> None:
        size = QSize(NARROWEST, ROW)
        super().__init__(
            "Files to try", size, self._draw, lambda probe: probe.caption, many=False, strip=True
        )
        self._workspace = workspace
        self._thumbnails = Thumbnails(self)
        self._thumbnails.arrived.connect(self.redraw)

    def refresh(self) -> None:
        probes = self._workspace.demo.probes if self._workspace.demo else []
        self.show_items(probes)
        self.setVisible(bool(probes))

    def _draw(self, painter: QPainter, place: QRectF, probe: "Probe") -> None:
        self._thumbnails.draw(
            painter, QRectF(place.left() + 4, place.center().y() - 17, 34, 34), str(probe.path)
        )
        write(painter, place.adjusted(44, 0, 0, 0), probe.path.stem.capitalize(), centred=False)
