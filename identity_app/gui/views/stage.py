"""One file on show, with the faces and voices found in it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from identity_app.gui import icons
from identity_app.gui.previews import Preview, first_seen
from identity_app.gui.views.player import Player
from identity_app.gui.widgets.basics import STRETCH, Elided, button, column, row
from identity_app.gui.widgets.picture import Mark, Picture
from identity_app.gui.widgets.timeline import Lane, Timeline
from identity_app.gui.workspace import Workspace
from identity_app.scanning.appearance import Detection
from identity_app.words import clock


class Tag(NamedTuple):
    appearance: Detection
    text: str = ""
    role: str = "accent"


class Stage(QWidget):
    clicked = Signal(object)  # an Detection

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.picture, self.timeline, self.player = Picture(), Timeline(), Player(workspace, self)
        self._caption, self._file = Elided(role="muted"), ""
        self._play = button("Play", lambda: self.player.toggle(Path(self._file)), icon="play", role="quiet")
        self.foot = row(self._caption, STRETCH, self._play)
        self._whole = column(self.picture, self.timeline, self.foot, spacing=6)
        self._whole.setStretch(0, 4)
        self._whole.setStretch(1, 1)
        self.setLayout(self._whole)
        self.picture.clicked.connect(lambda index: self.clicked.emit(self._boxed[index].appearance))
        self.timeline.clicked.connect(lambda index: self.clicked.emit(self._timed[index].appearance))
        self.timeline.sought.connect(lambda seconds: self.player.play(Path(self._file), seconds))
        self.player.changed.connect(self._follow_player)
        self.show_file("", Preview())

    def show_file(
        self, file: str, preview: Preview, tags: Sequence[Tag] = (), chosen: Detection | None = None
    ) -> None:
        if file != self._file:
            self.player.stop()
        self._file = file
        length = f"  ·  {clock(preview.seconds)}" if preview.seconds else ""
        self._caption.setText(Path(file).name + length)
        # A video shows the frame in which the chosen face was found.
        time = first_seen(chosen) if chosen and chosen.box else None
        time = time if time in preview.stills else min(preview.stills, default=None)
        self._boxed = [tag for tag in tags if tag.appearance.box and first_seen(tag.appearance) == time]
        self._timed = [tag for tag in tags if tag.appearance.spans and preview.seconds]
        marks = [
            Mark(seen.box, text, role, seen is chosen and len(self._boxed) > 1)
            for seen, text, role in self._boxed
            if seen.box
        ]
        lanes = [
            Lane(text, icons.OF_KIND[seen.kind], seen.spans, seen is chosen) for seen, text, _ in self._timed
        ]
        image, width = (None, 0) if time is None else preview.stills[time]
        self.picture.show_image(image, width, marks)
        self.timeline.show_sound(preview.spectrogram, preview.seconds, lanes)
        self.picture.setVisible(bool(image) or not preview.spectrogram)
        self.timeline.setVisible(bool(preview.spectrogram or lanes))
        self._play.setVisible(bool(preview.spectrogram))

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.stop()

    def _follow_player(self) -> None:
        playing = self.player.playing is not None
        self._play.setText("Stop" if playing else "Play")
        self._play.setAccessibleName(self._play.text())
        self._play.setIcon(icons.icon("square" if playing else "play"))
        self.timeline.playhead = self.player.seconds if playing else None
        self.timeline.update()
