"""Guided enrolment from the camera."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QWidget

from identity_app.devices.camera import Camera
from identity_app.face.portrait import Face
from identity_app.gui import theme
from identity_app.gui.capture.viewfinder import RADIUS, Viewfinder
from identity_app.gui.guided.step import GuidedStep
from identity_app.gui.views.avatar import Avatar
from identity_app.gui.widgets.basics import STRETCH, label, row, styled
from identity_app.gui.widgets.images import close_up, to_qimage
from identity_app.gui.worker import Work
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.live.face_guide import NO_FACE, POSES, FaceGuide, Guidance
from identity_app.scanning.appearance import Detection
from identity_app.scanning.faces import detection_of


class FaceStep(GuidedStep):
    def __init__(self, workspace: Workspace) -> None:
        camera = Camera(workspace)
        super().__init__(workspace, camera, newest_only=True)
        self.taken: Sequence[Face] = ()
        self._preview, self._shots = _Oval(), Shots(workspace)
        self._hint = label("", "large", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body.addWidget(self._preview, 1)
        self.body.addWidget(self._hint)
        self.body.addLayout(row(STRETCH, self._shots, STRETCH))
        camera.seen.connect(self._preview.show_frame)
        camera.seen.connect(lambda frame: self.worker.offer(frame))
        camera.changed.connect(self._clear)
        self.worker.done.connect(self._show)

    @property
    def usable(self) -> bool:
        return bool(self.taken)

    def appearances(self) -> list[Detection]:
        return [detection_of(self.taken)] if self.taken else []

    def discard(self) -> None:
        self._show(Guidance(NO_FACE, False, ()))

    def _prepare(self, progress: Progress) -> Work:
        guide = FaceGuide(self.identity.recogniser("face"))
        return lambda newest: guide.see(newest[0].rgb(), newest[0].time)

    def _clear(self) -> None:
        if not self.device.on:
            self._preview.show_frame(None)
            self._hint.setText("")

    def _show(self, guidance: Guidance) -> None:
        self._preview.in_place = guidance.in_place
        self._hint.setText(guidance.hint if self.device.on else "")
        styled(self._hint, tone="" if guidance.in_place else "warning")
        if len(guidance.taken) != len(self.taken):
            self.taken = guidance.taken
            self._shots.show_faces(self.taken)
            self.advanced.emit()
            if guidance.done:
                self.completed.emit()


class Shots(QWidget):
    """The portraits so far, and a place for each that is still to come."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._places = [Avatar(workspace.portraits, 52) for _ in POSES]
        self.setLayout(row(*self._places))
        self.setAccessibleName("Portraits taken")

    def show_faces(self, faces: Sequence[Face], *, final: bool = False) -> None:
        for index, place in enumerate(self._places):
            place.setVisible(index < len(faces) or not final)
            place.show_image(close_up(to_qimage(faces[index].portrait)) if index < len(faces) else None)
        self.setAccessibleDescription(f"{len(faces)} of {len(POSES)}")


class _Oval(Viewfinder):
    in_place = False

    def draw_over(self, painter: QPainter, place: QRectF) -> None:
        side = min(place.width(), place.height())
        oval = QRectF(0, 0, 0.64 * side, 0.84 * side)
        oval.moveCenter(place.center())
        outside = QPainterPath()
        outside.addRoundedRect(place, RADIUS, RADIUS)
        outside.addEllipse(oval)
        painter.fillPath(outside, QColor(0, 0, 0, 110))
        painter.setPen(QPen(QColor(theme.DARK.good if self.in_place else "white"), 3))
        painter.drawEllipse(oval)
