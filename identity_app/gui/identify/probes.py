"""The demo's files to try."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from identity_app.gui import icons, tasks, theme
from identity_app.gui.previews import Preview, preview
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.images import draw_rounded
from identity_app.gui.widgets.tiles import Tiles
from identity_app.gui.workspace import Workspace

if TYPE_CHECKING:
    from identity_app.recognition.demo import Probe

ROW = 46


class ProbeStrip(Tiles):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Files to try", QSize(230, ROW), self._draw, lambda probe: probe.caption, many=False)
        self._workspace = workspace
        self.setFixedHeight(2 * ROW + 2)
        self._looks: list[tuple[QImage | None, str]] = []

    def refresh(self) -> None:
        probes = self._workspace.demo.probes if self._workspace.demo else []
        self._looks = []
        self.show_items(probes)
        self.setVisible(bool(probes))

        def keep(looks: list[tuple[QImage | None, str]]) -> None:
            self._looks = looks if self.items is probes else self._looks
            self.redraw()

        tasks.start(self, lambda progress: [_look(preview(each.path, [], progress)) for each in probes], keep)

    def _draw(self, painter: QPainter, place: QRectF, probe: "Probe") -> None:
        image, icon = self._looks[self.items.index(probe)] if self._looks else (None, "")
        square = QRectF(place.left() + 4, place.center().y() - 17, 34, 34)
        fill(painter, square, theme.colour("well"), 8)
        if image:
            draw_rounded(painter, image, square, 8)
        elif icon:
            icons.draw(painter, icon, square.adjusted(8, 8, -8, -8), "accent")
        painter.setPen(theme.colour("text"))
        how = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(place.adjusted(46, 0, -4, 0), how, probe.caption)


def _look(made: Preview) -> tuple[QImage | None, str]:
    if not made.stills:
        return None, "audio-lines"
    image = made.stills[0].image
    side = min(image.width(), image.height())
    square = image.copy((image.width() - side) // 2, (image.height() - side) // 2, side, side)
    return square.scaledToWidth(88, Qt.TransformationMode.SmoothTransformation), ""
