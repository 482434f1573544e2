"""One file on show, with the faces and voices found in it. A recording or a video can be played."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QImage, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from identity_app.gui import icons
from identity_app.gui.previews import PEAKS_PER_SECOND, Preview, portrait_of
from identity_app.gui.views.player import Player
from identity_app.gui.widgets.actions import command, icon_for
from identity_app.gui.widgets.bands import Block, PersonBand
from identity_app.gui.widgets.basics import Elided, button, column, holding, label, row, tooltip
from identity_app.gui.widgets.picture import Mark, PictureView
from identity_app.gui.widgets.timeline import Spot, Timeline
from identity_app.gui.workspace import Workspace
from identity_app.recognition.moments import box_at
from identity_app.scanning.appearance import Detection, Span, joined
from identity_app.words import clock

ZOOM = 2
ROOM_FOR_ZOOMS = 480  # pixels; on a narrower stage their buttons would crowd out the file's name
LAST_MOMENT = 0.2  # seconds before the end, from which Play starts again
TIMELINE_SHARE = 0.4  # of the height at most, under a video


class Tag(NamedTuple):
    appearance: Detection
    text: str = ""
    role: str = "accent"
    spans: Sequence[Span] = ()  # when it holds, if not all the time


class Stage(QWidget):
    """Add what belongs beside the picture to `beside`, and buttons to `foot`."""

    clicked = Signal(object)  # a Detection

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.picture, self.timeline, self.player = PictureView(), Timeline(), Player(workspace, self)
        self._file, self._preview = "", Preview()
        self._chosen: Detection | None = None
        self._solo: tuple[int, Sequence[Span]] | None = None  # the band last played alone, and its spans
        self._tags: Sequence[Tag] = ()
        self._banded: list[list[Tag]] = []
        self._frame: tuple[QImage, float] | None = None  # the video's latest, with its time
        self._start: float | None = None  # where to play from, once the preview has come
        self._caption, self._clock = Elided(role="muted"), label()
        self._play = button("", self.toggle, icon="play", role="primary", name="Play")
        self._zooms = holding(row(*self._add_keys(), spacing=0))
        self.beside, self.foot = row(self.picture, spacing=14), row(self._play, self._clock, self._caption)
        self.foot.addWidget(self._zooms)
        self.foot.setStretch(2, 1)
        self.beside.setStretch(0, 1)
        self._whole = column(self.beside, column(self.foot, self.timeline, spacing=6), spacing=10)
        self._whole.setStretch(0, 1)
        self.beside.addStrut(1)  # An empty layout would not take the spare room.
        self.setLayout(self._whole)
        self.picture.clicked.connect(lambda index: self.clicked.emit(self._boxed[index].appearance))
        self.timeline.picked.connect(self._follow_pick)
        self.timeline.sought.connect(self.seek)
        self.timeline.played.connect(self.play_spot)
        self.player.changed.connect(self._follow_player)
        self.player.filmed.connect(self._show_frame)
        self.show_file("", Preview())

    def show_file(
        self,
        file: str,
        preview: Preview,
        tags: Sequence[Tag] = (),
        chosen: Detection | None = None,
        bands: Sequence[PersonBand] | None = None,
    ) -> None:
        """Without `bands`, the tags make them, and a video goes to where the chosen face first appears."""
        if file != self._file:
            self.player.stop()
            self._frame = self._start = None
            self.timeline.move_playhead(0)
            self.timeline.show_all()
        turned = (chosen, preview) != (self._chosen, self._preview)
        self._file, self._preview, self._tags, self._chosen = file, preview, tags, chosen
        self._banded = _by_band(tags) if bands is None else []
        shown = bands or [_band(each, index) for index, each in enumerate(self._banded)]
        if [band.blocks for band in shown] != [band.blocks for band in self.timeline.bands]:
            self._solo = None
        self.timeline.show_bands(shown)
        ends = (block.end for band in self.timeline.bands for block in band.blocks)
        seconds = preview.seconds or max(ends, default=0)
        self.timeline.show_sound(seconds, preview.peaks, PEAKS_PER_SECOND)
        for index, each in enumerate(self._banded):
            if any(tag.appearance is chosen for tag in each):
                self.timeline.choose(Spot(index))
        self._caption.setText(Path(file).name)
        self._caption.setToolTip(tooltip(file))
        self._arrange(bool(seconds))
        self._show_picture()
        self._follow_player()
        if self._start is not None:
            self.play_from(self._start)
        elif turned and bands is None and chosen and chosen.box and chosen.spans:
            self.turn_to(chosen.spans)

    def point_at(self, face: Detection | None) -> None:
        self._chosen = face
        self._show_picture()

    def play_from(self, seconds: float, only: Sequence[Span] = ()) -> None:
        """Before the file's preview is on show, it waits for that."""
        self._start = None if self._preview.seconds else seconds
        if self._preview.seconds:
            self.player.play(Path(self._file), seconds, only, film=self._filmed)
            self.timeline.reveal(seconds)

    def toggle(self) -> None:
        now = self.timeline.playhead
        if self.player.playing:
            self.player.pause()
        elif self.timeline.isVisible():
            self.play_from(now if now < self.timeline.axis.seconds - LAST_MOMENT else 0)

    def play_person(self) -> None:
        """Only the one who is chosen."""
        self.play_spot(Spot(self.timeline.chosen.band if self.timeline.chosen else 0))

    def seek(self, seconds: float) -> None:
        seconds = min(max(seconds, 0), self.timeline.axis.seconds)
        if self._filmed and not self.player.playing:
            self.player.cue(Path(self._file), min(seconds, max(self._preview.seconds - LAST_MOMENT, 0)))
        else:
            self.player.seek(seconds)
        self.timeline.move_playhead(seconds)
        self._follow_player()

    def turn_to(self, spans: Sequence[Span]) -> None:
        """Go to the first of these, unless one is on show or the video is playing."""
        now = self.timeline.playhead
        if spans and not self.player.playing and not any(start <= now < end for start, end in spans):
            self.seek(spans[0][0])

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # It plays on while the window is minimised.
            self._start = None
            self.player.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(not self.timeline.isHidden())

    @property
    def _filmed(self) -> bool:
        return bool(self._preview.seconds and self._preview.stills)

    def _add_keys(self) -> list[QWidget]:
        """Returns the buttons for zooming."""
        line = self.timeline
        command(line, "Play or pause", self.toggle, "Space")
        command(line, "Play this turn", lambda: self.play_spot(line.chosen or Spot(0)), "Return", "Enter")
        command(line, "Play only this person", self.play_person, "P")
        return [
            icon_for(command(self, "Zoom out", lambda: line.zoom(1 / ZOOM), "-", "Ctrl+-"), "zoom-out"),
            icon_for(command(self, "Zoom in", lambda: line.zoom(ZOOM), "+", "=", "Ctrl++"), "zoom-in"),
            icon_for(command(self, "Show the whole length", line.show_all, "0", "Ctrl+0"), "move-horizontal"),
        ]

    def _arrange(self, timed: bool) -> None:
        pictured = bool(self._preview.stills or not timed or any(tag.appearance.box for tag in self._tags))
        self.picture.setVisible(pictured)
        for each in (self.timeline, self._play, self._clock):
            each.setVisible(timed)
        self._zooms.setVisible(timed and self.width() >= ROOM_FOR_ZOOMS)
        direction = QBoxLayout.Direction
        self._whole.setDirection(direction.TopToBottom if pictured else direction.BottomToTop)
        most = round(self.height() * TIMELINE_SHARE) if pictured else self.maximumHeight()
        self.timeline.setMaximumHeight(max(most, self.timeline.minimumSizeHint().height()))

    def play_spot(self, spot: Spot) -> None:
        if not self.timeline.bands:
            return None
        blocks = self.timeline.bands[spot.band].blocks
        if spot.block is not None:
            start, end, _ = blocks[spot.block]
            return self.play_from(start, [(start, end)])
        if self.timeline.solo == spot.band:
            return self.player.pause()
        spans, now = _spans_of(blocks), self.timeline.playhead
        start = next((max(start, now) for start, end in spans if end > now + LAST_MOMENT), spans[0][0])
        self._solo = spot.band, spans
        self.play_from(start, spans)

    def _follow_pick(self) -> None:
        if self._banded and self.timeline.chosen:
            self.clicked.emit(self._banded[self.timeline.chosen.band][0].appearance)

    def _follow_player(self) -> None:
        player, line = self.player, self.timeline
        if player.source:
            line.move_playhead(player.seconds)
        self._clock.setText(f"{clock(line.playhead)} / {clock(line.axis.seconds)}")
        if self._play.accessibleName() != (name := "Pause" if player.playing else "Play"):
            self._play.setAccessibleName(name)
            self._play.setToolTip(name)
            self._play.setIcon(icons.icon(name.lower(), "on_accent"))
        solo = self._solo[0] if self._solo and self._solo[1] is player.only else None
        if solo != line.solo:
            line.solo = solo
            line.viewport().update()

    def _show_frame(self, image: QImage, time: float) -> None:
        self._frame = image, time
        self._show_picture()

    def _show_picture(self) -> None:
        stills = self._preview.stills
        page = self._chosen.page if self._chosen and self._chosen.page in stills else min(stills, default=0)
        image, width = stills.get(page, (None, 0))
        image, time = self._frame or (image, 0.0)
        boxes = [
            (tag, box_at(tag.appearance, time, tag.spans))
            for tag in self._tags
            if tag.appearance.page == page
        ]
        self._boxed = [tag for tag, box in boxes if box and image]
        marks = [
            Mark(box, tag.text, tag.role, tag.appearance is self._chosen and len(self._boxed) > 1)
            for tag, box in boxes
            if box and image
        ]
        self.picture.show_image(image, width, marks)


def _spans_of(blocks: Sequence[Block]) -> tuple[Span, ...]:
    """When someone speaks, or else when they are seen."""
    heard = any(each.heard for each in blocks)
    return joined((each[:2] for each in blocks if each.heard is heard), 0)


def _by_band(tags: Sequence[Tag]) -> list[list[Tag]]:
    """Someone who is named has one band, for their face and their voice."""
    bands: dict[object, list[Tag]] = {}
    for index, tag in enumerate(tags):
        if tag.appearance.spans:
            bands.setdefault(tag.text if tag.role == "good" else index, []).append(tag)
    return list(bands.values())


def _band(tags: Sequence[Tag], colour: int) -> PersonBand:
    found = [tag.appearance for tag in tags]
    blocks = sorted(Block(*span, each.kind == "voice") for each in found for span in each.spans)
    return PersonBand(tags[0].text, blocks, colour, next(filter(None, map(portrait_of, found)), None))
