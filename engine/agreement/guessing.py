"""The random baseline: intervals as long, as frequent and as far apart as a study's own."""

from collections.abc import Iterable

import numpy as np

from engine.intervals import Interval, Intervals
from engine.marks import Track


class Guesser:
    """Lays lengths and gaps, drawn from those of `tracks`, end to end."""

    def __init__(self, tracks: Iterable[Track]) -> None:
        tracks = list(tracks)
        self._lengths_ms = np.array([item.length_ms for track in tracks for item in track.marked])
        self._gaps_ms = np.array(
            [gap.length_ms for track in tracks for gap in track.seen - track.marked] or [0]
        )
        self._cycle_ms = sum(int(pool.mean()) for pool in (self._lengths_ms, self._gaps_ms) if len(pool))
        self._random = np.random.default_rng(0)

    def guess(self, seen: Intervals) -> Track:
        if not len(self._lengths_ms):
            return Track(Intervals(), seen)
        return Track(Intervals(pair for stretch in seen for pair in self._fill(stretch)) & seen, seen)

    def _fill(self, stretch: Interval) -> Iterable[tuple[int, int]]:
        cycle_ms = self._cycle_ms
        # Begin well before the stretch, so that it opens marked as often as any other instant is.
        time_ms = stretch.start_ms - int(self._random.integers(2 * cycle_ms, 4 * cycle_ms))
        while time_ms < stretch.end_ms:
            count = (stretch.end_ms - time_ms) // cycle_ms + 2
            steps_ms = np.column_stack(
                [self._random.choice(pool, count) for pool in (self._gaps_ms, self._lengths_ms)]
            )
            pairs = (time_ms + np.cumsum(steps_ms)).reshape(-1, 2).tolist()
            time_ms = pairs[-1][1]
            yield from ((max(start, stretch.start_ms), min(end, stretch.end_ms)) for start, end in pairs)
