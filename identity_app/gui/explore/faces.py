"""x = μ + F h + G w + ε, with sliders for h and w."""

from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from identity_app.evaluation.exploring import FaceModel
from identity_app.gui import tasks
from identity_app.gui.widgets.basics import STRETCH, Card, Elided, button, column, label, row
from identity_app.gui.widgets.files import Drops, choose_file
from identity_app.gui.widgets.images import to_qimage
from identity_app.gui.widgets.rounded_image import RoundedImage
from identity_app.gui.workspace import Workspace
from identity_app.models import installed
from identity_app.recognition.demo import PROBES
from identity_app.training.subjects import central_face

SLIDERS = 6
REACH, STEPS = 5, 20  # deviations each way, and steps in each
THUMBNAIL = 28, 32  # small enough for six rows in the smallest window
PARTS = ("x, the face", "μ, the mean face", "F h, who it is", "G w, this photo of them", "ε, the rest")


class Faces(QWidget):
    def __init__(self, workspace: Workspace, model: FaceModel) -> None:
        super().__init__()
        self._workspace, self._model, self._rng = workspace, model, np.random.default_rng()
        self.h, self.w = (np.zeros(basis.shape[1]) for basis in (model.identity_basis, model.session_basis))
        self._residual = np.zeros_like(model.mean)
        self.pictures = [RoundedImage(caption) for caption in PARTS]
        equation = row()
        for sign, picture in zip([*"=+++", ""], self.pictures, strict=True):
            caption = label(picture.accessibleName(), "muted")
            caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
            equation.addLayout(column(picture, caption, spacing=4), 1)
            if sign:
                equation.addLayout(column(label(sign, "title"), 24))
        self._sliders = {
            name: [self._slider(name, k) for k in range(min(SLIDERS, len(getattr(self, name))))]
            for name in "hw"
        }
        note = Elided("The model sees faces with the light evened out and both halves averaged.", "small")
        actions = row(
            note,
            STRETCH,
            button("Mean face", self._reset, icon="rotate-ccw"),
            button(
                "Split a photo…",
                self._choose,
                icon="image-plus",
            ),
        )
        controls = row(
            self._card(
                "h", "Who it is: h", button("New person", lambda: self._draw(person=True), icon="dices")
            ),
            self._card(
                "w",
                "Pose and expression: w",
                button("New photo", lambda: self._draw(person=False), icon="dices"),
            ),
            spacing=14,
        )
        controls.setStretch(0, 1)
        controls.setStretch(1, 1)
        whole = column(Card("", equation, actions), controls, spacing=14)
        whole.setStretch(0, 1)
        self.setLayout(whole)
        Drops(self, self.split)
        self._reset()
        self.split([PROBES / "coral.jpg"])  # A synthetic face, so that all five parts show.

    def split(self, paths: list[Path]) -> None:
        model = self._model

        def explained(x: np.ndarray, h: np.ndarray, w: np.ndarray) -> None:
            self._set(h, w, x - model.face(h, w))

        tasks.start(
            self,
            lambda _: model.explain(central_face(paths[0], installed.finder_for(model.front_end))),
            lambda parts: explained(*parts),
            lambda problem: self._workspace.complain(f"{paths[0].name}: {problem}"),
        )

    def _choose(self) -> None:
        if path := choose_file(self, "Choose a photo"):
            self.split([path])

    def _slider(self, name: str, place: int) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(-REACH * STEPS, REACH * STEPS)
        slider.setSingleStep(STEPS // 5)
        slider.setPageStep(STEPS)
        slider.setAccessibleName(f"{name}{place + 1}")

        def moved(value: int) -> None:
            getattr(self, name)[place] = value / STEPS
            self._paint()

        slider.valueChanged.connect(moved)
        return slider

    def _card(self, name: str, title: str, draw: QWidget) -> Card:
        """Each slider is named for where it changes the face, and stands between the faces at its ends."""
        model, lines = self._model, QGridLayout()
        lines.setVerticalSpacing(2)
        basis = model.identity_basis if name == "h" else model.session_basis
        for line, (slider, direction) in enumerate(zip(self._sliders[name], basis.T, strict=False)):
            slider.setAccessibleDescription(where := model.where(direction))
            lines.addWidget(label(f"{slider.accessibleName()}  {where}", "muted"), line, 0)
            lines.addWidget(slider, line, 2)
            ends = model.pictures([model.mean + side * REACH * direction for side in (-1, 1)])
            for place, image in zip((1, 3), ends, strict=True):
                lines.addWidget(end := RoundedImage(where, to_qimage(image)), line, place)
                end.setFixedSize(*THUMBNAIL)
        card = Card(title, lines)
        card.header.addWidget(draw)
        return card

    def _reset(self) -> None:
        self._set(0 * self.h, 0 * self.w, 0 * self._residual)

    def _draw(self, *, person: bool) -> None:
        h, w = self._model.draw(self._rng)
        self._set(h if person else self.h, self.w if person else w, 0 * self._residual)

    def _set(self, h: np.ndarray, w: np.ndarray, residual: np.ndarray) -> None:
        self.h, self.w, self._residual = h, w, residual
        for name, sliders in self._sliders.items():
            for slider, value in zip(sliders, getattr(self, name), strict=False):
                with QSignalBlocker(slider):
                    slider.setValue(round(value * STEPS))
        self._paint()

    def _paint(self) -> None:
        model = self._model
        parts = [model.mean, model.identity_basis @ self.h, model.session_basis @ self.w, self._residual]
        for picture, image in zip(self.pictures, model.pictures([np.sum(parts, 0), *parts]), strict=True):
            picture.show_image(to_qimage(cv2.resize(image, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)))
