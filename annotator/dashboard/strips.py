"""Small timelines, drawn on the server: the report has no scripts, and a list of videos needs none."""

from dataclasses import dataclass

from engine.intervals import Intervals
from engine.marks import Track

WIDTH = 2000
"""Of the viewBox in dashboard/strip.html. Times are rounded to it, which bounds the size of a strip."""


@dataclass(frozen=True)
class Strip:
    """The truth as a band, the prediction below it, and above it what a search found."""

    duration_ms: int
    private: Intervals
    truth: Track
    predicted: Intervals
    found: Intervals

    def paths(self) -> dict[str, str]:
        """SVG path data by CSS class, in the order of painting."""
        bands = {
            "seen": (self.truth.seen, 0, 14),
            "marked": (self.truth.marked, 0, 14),
            "predicted": (self.predicted, 16, 8),
            "found": (self.found, -7, 5),
            "private": (self.private, 0, 14),
        }
        return {name: self._path(time, top, height) for name, (time, top, height) in bands.items() if time}

    def _path(self, time: Intervals, top: int, height: int) -> str:
        def x(time_ms: int) -> int:
            return time_ms * WIDTH // self.duration_ms

        bars = Intervals((x(start_ms), max(x(end_ms), x(start_ms) + 1)) for start_ms, end_ms in time)
        return "".join(f"M{left} {top}H{right}v{height}H{left}z" for left, right in bars)
