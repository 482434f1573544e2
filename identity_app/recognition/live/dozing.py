"""An empty, quiet room costs next to nothing: it takes few frames, and its sound is not searched."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from identity_app.media.recordings import RATE
from identity_app.recognition.live.listener import TIMELINE_SECONDS, Hearing, Listener, Turn
from identity_app.recognition.live.watcher import Sighting, Watcher
from identity_app.scanning.changes import Thumbnail
from identity_app.voice.spectrum import decibels, power_spectra

ALERT_SECONDS = 2  # of no change and nobody there, before dozing off
BLOCK = RATE // 4  # So long that a steady noise has a steady level, and so short that speech has not.
OCTAVES = 8 * 2 ** np.arange(5)  # bins of a spectrum of 512, from 250 Hz to 4 kHz
STEADY_DB = 5  # the most that a noise's level varies in an octave; speech in as much noise varies more
SLIP_SECONDS = 2  # Sound that is further than this from its expected time does not follow on.


class DozingWatcher:
    """It sees every frame that it is given, and tells when fewer would do."""

    def __init__(self, make: Callable[[], Watcher]) -> None:
        self._make, self._watcher = make, make()
        self._known: Thumbnail | None = None  # the picture when it last changed
        self._shape: tuple[int, ...] = ()
        self._time = self._stirred_at = -math.inf

    @property
    def dozing(self) -> bool:
        return self._time - self._stirred_at > ALERT_SECONDS

    def see(self, image: np.ndarray, time: float) -> list[Sighting]:
        if time < self._time or image.shape != self._shape:  # A file was wound back, or another clip begins.
            self._watcher, self._known, self._shape = self._make(), None, image.shape
        self._time, sightings = time, self._watcher.see(image, time)
        if sightings:
            self._stirred_at = time
        elif (thumbnail := Thumbnail(image)).changes(self._known, margin=0):
            self._known, self._stirred_at = thumbnail, time
        return sightings


class DozingListener:
    """Each spell of sound gets a new listener. Their times are put on the stream's own clock."""

    def __init__(self, make: Callable[[], Listener]) -> None:
        self._make = make
        self._listener: Listener | None = None
        self._recent = np.zeros(0, np.float32)
        self._unchecked = 0  # samples
        self._zero = self._end = 0.0  # when the listener's sound began, and when the latest ended
        self._hearing = self._silence = self._heard = make().hear(self._recent)
        self._earlier = self._silence.timelines  # the turns that earlier listeners heard

    def hear(self, sound: np.ndarray, time: float) -> Hearing:
        """`sound` ends at `time`, and is shorter than `ALERT_SECONDS`."""
        self._end += len(sound) / RATE
        if abs(time - self._end) > SLIP_SECONDS:
            self._listener, self._recent, self._hearing = None, self._recent[:0], self._silence
            self._end = time
        self._recent = np.concatenate([self._recent, sound])[-ALERT_SECONDS * RATE :]
        self._unchecked += len(sound)
        if self._unchecked >= BLOCK:
            self._unchecked = 0
            if not self._hearing.speaking and _steady(self._recent):
                self._listener = None
                if any(self._hearing.timelines):
                    self._hearing = self._placed(self._hearing, self._hearing.timelines, time)
            elif not self._listener:
                self._listener, self._earlier, sound = self._make(), self._hearing.timelines, self._recent
                self._zero, self._end = time - len(sound) / RATE, time
        if self._listener and (heard := self._listener.hear(sound)) is not self._heard:
            lanes = zip(self._earlier, heard.timelines, strict=True)
            timelines = tuple((*earlier, *map(self._shifted, turns)) for earlier, turns in lanes)
            self._heard, self._hearing = heard, self._placed(heard, timelines, self._zero + heard.time)
        return self._hearing

    def _shifted(self, turn: Turn) -> Turn:
        return replace(turn, start=self._zero + turn.start, end=self._zero + turn.end)

    @staticmethod
    def _placed(hearing: Hearing, timelines: tuple[tuple[Turn, ...], ...], time: float) -> Hearing:
        recent = (tuple(turn for turn in turns if turn.end > time - TIMELINE_SECONDS) for turns in timelines)
        return replace(hearing, time=time, timelines=tuple(recent))


def _steady(sound: np.ndarray) -> bool:
    """Whether it is only silence, hum or hiss, however loud."""
    spectra, frames = power_spectra(sound, window=512, hop=BLOCK // 10, n_fft=512), 10
    blocks = spectra[len(spectra) % frames :].reshape(-1, frames, spectra.shape[1]).mean(axis=1)
    levels = decibels(np.add.reduceat(blocks, OCTAVES, axis=1)[:, :-1])
    return len(levels) < 2 or bool(np.ptp(levels, axis=0).max() < STEADY_DB)
