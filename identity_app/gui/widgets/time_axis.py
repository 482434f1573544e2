"""Which part of a recording is in view, and where each of its moments is drawn."""

from dataclasses import dataclass

LEAST_SECONDS = 4.0  # in view: turns are not timed finely enough to need less
TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400)
TICK_ROOM = 64  # pixels, enough for "10:00:00"
LEAD = 0.1  # of the view, left before what is scrolled to


@dataclass
class TimeAxis:
    seconds: float = 1.0  # the whole
    start: float = 0.0
    length: float = 1.0  # of what is in view
    left: float = 0.0
    width: float = 1.0

    @property
    def end(self) -> float:
        return self.start + self.length

    @property
    def zoomed(self) -> bool:
        return self.length < self.seconds

    def x(self, time: float) -> float:
        return self.left + (time - self.start) / self.length * self.width

    def time(self, x: float) -> float:
        return min(max(self.start + (x - self.left) / self.width * self.length, 0.0), self.seconds)

    def look_at(self, start: float, length: float) -> None:
        self.length = min(max(length, LEAST_SECONDS), self.seconds)
        self.start = min(max(start, 0.0), self.seconds - self.length)

    def zoom(self, factor: float, about: float) -> None:
        """The time `about` stays where it is."""
        share = (about - self.start) / self.length
        self.look_at(self.start, self.length / factor)
        self.look_at(about - share * self.length, self.length)

    def reveal(self, time: float) -> None:
        if not self.start <= time <= self.end:
            self.look_at(time - LEAD * self.length, self.length)

    def ticks(self) -> range:
        step = next((each for each in TICKS if each / self.length * self.width >= TICK_ROOM), TICKS[-1])
        return range(int(-(-self.start // step)) * step, int(self.end) + 1, step)
