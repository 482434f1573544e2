"""A camera's frames and a microphone's sound, recognised apart and together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np

from identity_app.gallery import Kind
from identity_app.models import installed
from identity_app.progress import Progress, silent
from identity_app.recognition.answers import Answer, Reason
from identity_app.recognition.fusion import pair_among
from identity_app.recognition.identity import Identity
from identity_app.recognition.live.listener import Hearing, Listener
from identity_app.recognition.live.watcher import Sighting, Watcher


@dataclass(frozen=True, eq=False)
class Scene:
    sightings: Sequence[Sighting] = ()
    hearing: Hearing | None = None
    verdict: Answer | None = None  # of face and voice together

    @property
    def parts(self) -> list[Answer | None]:
        """The first recognisers' answers, for each face and then for the voice."""
        return [each.answers[0] for each in (*self.sightings, self.hearing) if each]


class Session:
    """Frames may come on one thread and sound on another. `scene` is always whole, and the latest."""

    def __init__(self) -> None:
        self.scene, self._lock = Scene(), Lock()
        self._followers: dict[Kind, Any] = {}

    def begin(
        self, identity: Identity, kind: Kind, beside: Sequence[str] = (), progress: Progress = silent
    ) -> None:
        """Recognise faces or voices afresh, by the recogniser in use and by those named `beside` it."""
        recognisers = [identity.recogniser(kind), *map(installed.ready, beside)]
        for each in recognisers:
            identity.index(each, progress)
        progress("Starting", 0, 0)  # One that was cancelled must not replace its successor.
        self._identity = identity
        self._followers[kind] = (Watcher if kind == "face" else Listener)(identity, recognisers)

    def end(self, kind: Kind) -> None:
        self._followers.pop(kind, None)
        self._show(kind, None, **({"sightings": ()} if kind == "face" else {"hearing": None}))

    def see(self, image: np.ndarray, time: float) -> None:
        if watcher := self._followers.get("face"):
            self._show("face", watcher, sightings=watcher.see(image, time))

    def hear(self, sound: np.ndarray) -> None:
        if listener := self._followers.get("voice"):
            self._show("voice", listener, hearing=listener.hear(sound))

    def _show(self, kind: Kind, follower: object, **news: Any) -> None:
        with self._lock:
            if self._followers.get(kind) is follower:  # Otherwise it was ended while it worked.
                scene = replace(self.scene, **news)
                if scene.parts != self.scene.parts:
                    scene = replace(scene, verdict=verdict(self._identity, scene))
                self.scene = scene


def verdict(identity: Identity, scene: Scene) -> Answer | None:
    """It takes one face and a voice, and both must have a say."""
    fused = identity.together(pair) if (pair := pair_among(scene.parts)) else None
    return None if fused and fused.reason is Reason.ONE_KIND else fused
