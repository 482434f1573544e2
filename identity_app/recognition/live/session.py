"""A camera's frames and a microphone's sound, recognised apart and together."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np

from identity_app.gallery import Kind
from identity_app.media.recordings import RATE
from identity_app.models import installed
from identity_app.progress import Progress, silent
from identity_app.recognition.answers import Answer, Reason
from identity_app.recognition.fusion import pair_among
from identity_app.recognition.identity import Identity
from identity_app.recognition.live.dozing import DozingListener, DozingWatcher
from identity_app.recognition.live.listener import Hearing, Listener
from identity_app.recognition.live.log import LogFile
from identity_app.recognition.live.stays import Clue, Event, Origin, Roster
from identity_app.recognition.live.watcher import Sighting, Watcher

DOZING_FRAME_SECONDS = 0.25  # Merely unpacking every frame of a camera would take a tenth of a core.


@dataclass(frozen=True, eq=False)
class Scene:
    sightings: Sequence[Sighting] = ()
    hearing: Hearing | None = None
    verdict: Answer | None = None  # of face and voice together

    @property
    def parts(self) -> list[Answer | None]:
        """The first recognisers' answers, for each face and then for the voice."""
        return [each.answers[0] for each in (*self.sightings, self.hearing) if each]

    def clues(self, kind: str, time: float) -> dict[Hashable, Clue]:
        if kind == "face":
            return {each.track: Clue(each.answers[0], time, time) for each in self.sightings}
        if not (self.hearing and self.hearing.speaking and self.hearing.timelines[0]):
            return {}
        turn = self.hearing.timelines[0][-1]
        if kind == "voice":
            return {turn.start: Clue(self.hearing.answers[0], turn.start, turn.end)}
        return {kind: Clue(self.verdict, turn.end, turn.end)} if self.verdict and self.verdict.name else {}


class Session:
    """Frames may come on one thread and sound on another. `scene` is always whole, and the latest."""

    def __init__(self, log: LogFile | None = None) -> None:
        self.scene, self.log, self._lock = Scene(), log, Lock()
        self._followers: dict[Kind, Any] = {}
        self._origins: dict[Kind, Origin] = {}
        self._rosters: dict[str, Roster] = {}
        self._events: list[Event] = []

    @property
    def frame_seconds(self) -> float:
        """Frames need come no closer together than this, for now."""
        watcher = self._followers.get("face")
        return DOZING_FRAME_SECONDS if watcher and watcher.dozing else 0

    def begin(
        self,
        identity: Identity,
        kind: Kind,
        origin: Origin,
        beside: Sequence[str] = (),
        progress: Progress = silent,
    ) -> None:
        """Recognise faces or voices afresh, by the recogniser in use and by those named `beside` it."""
        recognisers = [identity.recogniser(kind), *map(installed.ready, beside)]
        for each in recognisers:
            identity.index(each, progress)
        follower = (
            DozingWatcher(lambda: Watcher(identity, recognisers))
            if kind == "face"
            else DozingListener(lambda: Listener(identity, recognisers))
        )
        with self._lock:
            progress("Starting", 0, 0)  # One that was cancelled must not replace its successor.
            self._close(kind)
            self._identity, self._followers[kind], self._origins[kind] = identity, follower, origin
            self._rosters[kind] = Roster(kind, origin)
            if len(self._followers) > 1:
                names = dict.fromkeys(self._origins[each].name for each in sorted(self._origins))
                self._rosters["both"] = Roster("both", origin._replace(name=" and ".join(names)))

    def end(self, kind: Kind) -> None:
        """Whoever was there by this kind leaves."""
        with self._lock:
            self._followers.pop(kind, None)
            self._close(kind)
            gone: dict[str, Any] = {"sightings": ()} if kind == "face" else {"hearing": None}
            self.scene = replace(self.scene, verdict=None, **gone)

    def see(self, image: np.ndarray, time: float) -> None:
        if watcher := self._followers.get("face"):
            self._show("face", watcher, time, sightings=watcher.see(image, time) or ())

    def hear(self, sound: np.ndarray, time: float) -> None:
        """`sound` ends at `time`. A backlog is taken second by second, so that nobody in it is missed."""
        if listener := self._followers.get("voice"):
            for start in range(0, len(sound), RATE):
                end = time - max(len(sound) - start - RATE, 0) / RATE
                self._show("voice", listener, end, hearing=listener.hear(sound[start : start + RATE], end))

    def news(self) -> list[Event]:
        """The arrivals and departures since the last call. They are in the log already."""
        with self._lock:
            events, self._events = self._events, []
        return events

    def _show(self, kind: Kind, follower: object, time: float, **news: Any) -> None:
        with self._lock:
            if self._followers.get(kind) is not follower:  # It was ended while it worked.
                return
            scene = replace(self.scene, **news)
            if scene.parts != self.scene.parts:
                scene = replace(scene, verdict=verdict(self._identity, scene))
            self.scene = scene
            # Each roster keeps to one thread's clock.
            for each in ("face",) if kind == "face" else ("voice", "both"):
                if roster := self._rosters.get(each):
                    self._record(roster, roster.note(scene.clues(each, time), time))

    def _close(self, kind: Kind) -> None:
        for each in (kind, "both"):
            if roster := self._rosters.pop(each, None):
                self._record(roster, roster.close())

    def _record(self, roster: Roster, events: list[Event]) -> None:
        self._events += events
        if log := self.log:
            log.keep([*roster.stays, *(event.stay for event in events)])


def verdict(identity: Identity, scene: Scene) -> Answer | None:
    """It takes one face and a voice, and both must have a say."""
    fused = identity.together(pair) if (pair := pair_among(scene.parts)) else None
    return None if fused and fused.reason is Reason.ONE_KIND else fused
