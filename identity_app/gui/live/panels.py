"""The picture, the cards and the log, laid out for the devices that there are."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from identity_app.gui.live.cards import FaceCard, VerdictCard, VoiceCard
from identity_app.gui.live.stage import NamedViewfinder
from identity_app.gui.live.stream import Stream
from identity_app.gui.live.transport import Transport
from identity_app.gui.portraits import Portraits
from identity_app.gui.widgets.basics import Card, column, holding, row
from identity_app.gui.widgets.page import EmptyState

SIDE_WIDTH = 300
THREE_CARDS = 360  # Under this height, as when banners pile up in a small window, the verdict gives way.


class Panels(QWidget):
    def __init__(self, stream: Stream, portraits: Portraits, log: QWidget) -> None:
        super().__init__()
        self._stream, self._log, self.transport = stream, log, Transport(stream)
        self._stage, self._blank, self._views = (
            NamedViewfinder(),
            EmptyState("video-off", ""),
            QStackedWidget(),
        )
        self._views.addWidget(Card("", self._blank))
        self._views.addWidget(self._stage)
        self._views.setMinimumHeight(self._stage.minimumHeight())
        self._voice, self._verdict = VoiceCard(stream, portraits), VerdictCard(stream, portraits)
        self._main = column(self._views, self.transport, self._voice, spacing=12)
        self._main.setStretch(0, 1)
        self._side = column(FaceCard(stream, portraits), self._verdict, spacing=12)
        self._beside = holding(self._side)
        self._beside.setFixedWidth(SIDE_WIDTH)
        self.setLayout(row(self._main, self._beside, spacing=12))
        self.arrange(picture=True, sound=True)
        stream.seen.connect(self._stage.show_frame)
        stream.watched.connect(lambda: self._stage.show_sightings(stream.scene.sightings))

    def arrange(self, picture: bool, sound: bool) -> None:
        """With no picture, the log takes its room."""
        self._arranged = picture, sound
        place = self._side if picture else self._main
        if place.indexOf(self._log) < 0:
            place.addWidget(self._log, 1)
        for panel, shown in {
            self._views: picture,
            self._beside: picture,
            self._voice: sound,
            self._verdict: picture and sound and self.height() >= THREE_CARDS,
            self.transport: bool(self._stream.file),
        }.items():
            panel.setVisible(shown)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange(*self._arranged)

    def show_state(self, paused: bool) -> None:
        stream = self._stream
        pictured = stream.playback.on if stream.file else stream.camera.on
        self._views.setCurrentIndex(pictured)
        self._stage.mirrored = not stream.file
        if pictured:
            return
        self._stage.show_frame(None)
        if stream.file:
            self._blank.say("The file has ended", "The log shows who was in it.")
        elif paused:
            self._blank.say("Paused", "The camera and the microphone are off.")
        else:
            self._blank.say("No picture")
