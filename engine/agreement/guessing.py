"""The random baseline: intervals as long, as frequent and as far apart as a study's own."""

import numpy as np

from engine.interval_rows import IntervalRows
from engine.track_rows import TrackRows


class Guesser:
    """Lays lengths and gaps, drawn from those of `tracks`, end to end."""

    def __init__(self, tracks: TrackRows) -> None:
        self._lengths_ms = tracks.marked.lengths_ms
        gaps_ms = tracks.seen.less(tracks.marked).lengths_ms
        self._gaps_ms = gaps_ms if len(gaps_ms) else np.zeros(1, int)
        self._cycle_ms = sum(int(pool.mean()) for pool in (self._lengths_ms, self._gaps_ms) if len(pool))
        self._random = np.random.default_rng(0)

    def guess(self, tracks: TrackRows) -> TrackRows:
        """For each track, a guess over the time that it saw."""
        stretches, cycle_ms = tracks.seen, self._cycle_ms
        laid = [stretches.pick(slice(0))]
        if len(self._lengths_ms):
            # Begin well before each stretch, so that it opens marked as often as any other instant is.
            times_ms = stretches.starts_ms - self._random.integers(
                2 * cycle_ms, 4 * cycle_ms, len(stretches.owner)
            )
            while len(times_ms):
                marks, times_ms = self._lay(stretches, times_ms)
                laid.append(marks)
                is_short = times_ms < stretches.ends_ms
                stretches, times_ms = stretches.pick(is_short), times_ms[is_short]
        return TrackRows(IntervalRows.concatenate(laid).united(), tracks.seen, [()] * len(tracks))

    def _lay(self, stretches: IntervalRows, from_ms: np.ndarray) -> tuple[IntervalRows, np.ndarray]:
        """About enough marks to fill each stretch from the given time on, and the time that they reach."""
        counts = (stretches.ends_ms - from_ms) // self._cycle_ms + 2
        gaps_ms, lengths_ms = (
            self._random.choice(pool, counts.sum()) for pool in (self._gaps_ms, self._lengths_ms)
        )
        ends_ms, lasts = (gaps_ms + lengths_ms).cumsum(), counts.cumsum() - 1
        ends_ms += (from_ms - np.append(0, ends_ms[lasts[:-1]])).repeat(counts)
        owner, lows_ms, highs_ms = (column.repeat(counts) for column in stretches)
        marks = IntervalRows(owner, np.maximum(ends_ms - lengths_ms, lows_ms), np.minimum(ends_ms, highs_ms))
        return marks, ends_ms[lasts]
