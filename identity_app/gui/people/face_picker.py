"""Asking which face in a group photo is the person's."""

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from identity_app.gui import tasks
from identity_app.gui.previews import Preview, portrait_of, preview
from identity_app.gui.views.stage import Stage, Tag
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.widgets.images import draw_rounded
from identity_app.gui.widgets.tiles import Tiles
from identity_app.gui.workspace import Workspace
from identity_app.recognition.enrolment import Enrolment


class FacePicker(Dialog):
    chosen = Signal(int)  # counted from the left, from 1

    def __init__(self, workspace: Workspace, parent: QWidget, enrolment: Enrolment) -> None:
        faces, stage = enrolment.choices, Stage(workspace)
        # The row of portraits is for the keyboard, for small faces, and for those in other frames of a video.
        row = Tiles(
            "Faces", QSize(72, 72), self._draw, lambda number: f"Face {number}", many=False, strip=True
        )
        title = f"Which one is {enrolment.name}?"
        super().__init__(parent, title, "Click their face.", stage, row, reject="Skip this photo")
        self._faces, self.stage = faces, stage
        stage.setMinimumSize(680, 340)
        stage.clicked.connect(lambda face: self._choose(faces.index(face) + 1))
        row.show_items(range(1, len(faces) + 1))
        row.clicked.connect(lambda index: self._choose(index.row() + 1))
        row.opened.connect(self._choose)
        row.setFocus()

        def show(made: Preview) -> None:
            stage.show_file(enrolment.file, made, [Tag(face, str(n)) for n, face in enumerate(faces, 1)])

        tasks.start(self, lambda progress: preview(enrolment.file, faces, progress), show, workspace.complain)

    def _draw(self, painter: QPainter, place: QRectF, number: int) -> None:
        if portrait := portrait_of(self._faces[number - 1]):
            draw_rounded(painter, portrait, place.adjusted(4, 4, -4, -4), 8)

    def _choose(self, number: int) -> None:
        self.chosen.emit(number)
        self.accept()
