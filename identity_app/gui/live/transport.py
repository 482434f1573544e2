"""Pausing a played file, and moving about in it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSlider, QWidget

from identity_app.gui.live.stream import Stream
from identity_app.gui.widgets.basics import button, label, named, row
from identity_app.words import clock

STEPS = 10  # of the slider, in a second


class Transport(QWidget):
    def __init__(self, stream: Stream) -> None:
        super().__init__()
        self._stream = stream
        self._pause = button("", self.toggle, icon="pause", name="Pause the file")
        self._play = button("", self.toggle, icon="play", name="Play the file")
        self._slider = named(_JumpingSlider(), "Position in the file")
        self._slider.setSingleStep(5 * STEPS)
        self._slider.setPageStep(30 * STEPS)
        self._slider.valueChanged.connect(lambda step: stream.seek(step / STEPS))
        self._slider.sliderMoved.connect(self._show_time)
        self._time = label("", "muted")
        self.setLayout(row(self._pause, self._play, self._slider, self._time, spacing=12))
        stream.playback.changed.connect(self.show_state)
        stream.playback.ended.connect(self.show_state)

    def toggle(self) -> None:
        if self._stream.playback.on:
            self._stream.playback.toggle()
        else:
            self._stream.seek(0)

    def show_state(self) -> None:
        playback, seconds = self._stream.playback, self._stream.tracks.seconds
        self._pause.setVisible(playback.playing)
        self._play.setVisible(not playback.playing)
        if not self._slider.isSliderDown():
            self._slider.blockSignals(True)
            self._slider.setMaximum(round(STEPS * seconds))
            self._slider.setValue(round(STEPS * (playback.position if playback.on else seconds)))
            self._slider.blockSignals(False)
            self._show_time()

    def _show_time(self) -> None:
        self._time.setText(
            f"{clock(self._slider.sliderPosition() / STEPS)} / {clock(self._stream.tracks.seconds)}"
        )


class _JumpingSlider(QSlider):
    """A click goes to that place, as in a player, and its value changes only when it is let go."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setTracking(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setSliderPosition(round(self.maximum() * event.position().x() / self.width()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)
