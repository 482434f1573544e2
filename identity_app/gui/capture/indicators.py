"""Showing that a device is on, and how loud it is."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from identity_app.devices.device import Device
from identity_app.gui import theme
from identity_app.gui.widgets.basics import fill, label, styled
from identity_app.media.recordings import RATE

FLOOR_DB = -60
FALL_PER_SECOND = 1.2  # as a share of the meter
SEGMENT = 6  # pixels


def on_air(device: Device) -> QLabel:
    """A chip that says whether the device is on."""
    chip = label("", "chip")

    def show() -> None:
        chip.setText(f"● {device.noun.capitalize()} on" if device.on else f"{device.noun.capitalize()} off")
        styled(chip, tone="bad" if device.on else "")

    device.changed.connect(show)
    show()
    return chip


class LevelMeter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.level = 0.0  # 0 to 1
        self.setAccessibleName("Sound level")
        self.setFixedHeight(14)
        self.setMinimumWidth(120)

    def show_sound(self, sound: np.ndarray) -> None:
        peak = 1 - 20 * np.log10(np.ptp(sound) / 2 + 1e-9) / FLOOR_DB
        self._set(float(np.clip(max(peak, self.level - FALL_PER_SECOND * len(sound) / RATE), 0, 1)))

    def reset(self) -> None:
        self._set(0.0)

    def paintEvent(self, event: QPaintEvent) -> None:
        count = self.width() // SEGMENT
        with QPainter(self) as painter:
            for index in range(count):
                lit = "bad" if index == count - 1 else "good"
                colour = theme.colour(lit if index < self._lit(self.level) else "well")
                fill(painter, QRectF(index * SEGMENT, 0, SEGMENT - 2, self.height()), colour, 2)

    def _set(self, level: float) -> None:
        if self._lit(level) != self._lit(self.level):
            self.update()
        self.level = level

    def _lit(self, level: float) -> int:
        return round(level * (self.width() // SEGMENT))
