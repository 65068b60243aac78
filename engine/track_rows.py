"""Many tracks in a few arrays. A large study has half a million to compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from engine.interval_rows import IntervalRows
from engine.marks import Track


@dataclass(frozen=True)
class TrackRows:
    """Track n has the rows of `marked` and `seen` whose owner is n, and the points `points_ms[n]`."""

    marked: IntervalRows
    seen: IntervalRows
    points_ms: Sequence[tuple[int, ...]]

    @classmethod
    def of(cls, tracks: Sequence[Track]) -> "TrackRows":
        marked, seen = [track.marked for track in tracks], [track.seen for track in tracks]
        return cls(IntervalRows.of(marked), IntervalRows.of(seen), [track.points_ms for track in tracks])

    @classmethod
    def concatenate(cls, parts: Sequence["TrackRows"]) -> "TrackRows":
        if len(parts) == 1:
            return parts[0]
        firsts = list(accumulate(map(len, parts), initial=0))

        def renumbered(sets: Sequence[IntervalRows]) -> IntervalRows:
            rows = IntervalRows.concatenate(sets)
            return rows.owned_by(rows.owner + np.repeat(firsts[:-1], [len(each.owner) for each in sets]))

        return cls(
            renumbered([part.marked for part in parts]),
            renumbered([part.seen for part in parts]),
            list(chain.from_iterable(part.points_ms for part in parts)),
        )

    def __len__(self) -> int:
        return len(self.points_ms)

    @cached_property
    def each(self) -> list[Track]:
        return list(map(Track, self.marked.as_sets(len(self)), self.seen.as_sets(len(self)), self.points_ms))

    def between(self, low: int, high: int) -> "TrackRows":
        return TrackRows(
            self.marked.between(low, high), self.seen.between(low, high), self.points_ms[low:high]
        )

    def take(self, numbers: np.ndarray) -> "TrackRows":
        points_ms = [self.points_ms[number] for number in numbers.tolist()]
        return TrackRows(self.marked.take(numbers), self.seen.take(numbers), points_ms)

    def excerpts_of(self, track: Track) -> "TrackRows":
        """For each of these tracks, the part of `track` that lies in the time that it saw."""
        marked, seen = (
            self.seen.crossings_with(IntervalRows.of([time]))[2] for time in (track.marked, track.seen)
        )
        if not track.points_ms:
            return TrackRows(marked, seen, [()] * len(self))
        return TrackRows(marked, seen, [track.within(time).points_ms for time in seen.as_sets(len(self))])
