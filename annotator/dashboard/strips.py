"""Small timelines, drawn on the server: the report has no scripts, and a list of videos needs none."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from annotator.dashboard.lanes import TimelineLane
from annotator.studies.models import Video
from engine.intervals import Intervals
from engine.marks import Track

WIDTH = 2000
"""The width of the SVG's viewBox. Times are rounded to its units, which limits a strip's size."""
POINT_WIDTH = 8
TALLEST = 120  # in pixels; more lanes than fit are squeezed
ALONE, AMONG_OTHERS = (16, 9, 2), (8, 4, 1)  # the heights of a lane's truth, its prediction and their gap


@dataclass(frozen=True)
class Strip:
    """Each lane shows the truth as a band, with the prediction below it. Search hits are drawn on top."""

    video: Video
    lanes: Sequence[TimelineLane]
    truth: Mapping[str, Track]
    predicted: Mapping[str, Track]
    found: Intervals
    coloured: bool  # by label; otherwise the style sheet colours the truth and the prediction

    @property
    def svg(self) -> SafeString:
        """The strip as SVG. It is built here, as a template would be slow over thousands of shapes."""
        above, below, gap = ALONE if len(self.lanes) < 2 else AMONG_OTHERS
        pitch = above + 3 * gap + (below if self.predicted or len(self.lanes) < 2 else 0)
        height = max(1, len(self.lanes)) * pitch - 2 * gap
        shapes = [self._shape('class="found"', self.found, -8, 6)]
        for number, lane in enumerate(self.lanes):
            shapes += self._lane(lane, number * pitch, above, below, gap)
        return mark_safe(
            f'<svg class="strip" viewBox="0 0 {WIDTH} {height}" height="{min(height, TALLEST)}" '
            f'preserveAspectRatio="none" aria-hidden="true">{"".join(shapes)}</svg>'
        )

    def _lane(self, lane: TimelineLane, top: int, above: int, below: int, gap: int) -> Iterator[str]:
        known = [self.truth[label.key] for label in lane.labels if label.key in self.truth]
        yield self._shape('class="unseen"', [(0, self.video.duration_ms)], top, above)
        yield self._shape('class="seen"', (part for track in known for part in track.seen), top, above)
        bands = (("marked", self.truth, top, above), ("predicted", self.predicted, top + above + gap, below))
        for name, tracks, band_top, height in bands:
            for label in (label for label in lane.labels if label.key in tracks):
                track = tracks[label.key]
                paint = f'fill="{escape(label.colour)}"' if self.coloured else f'class="{name}"'
                points = ((time_ms, time_ms) for time_ms in track.points_ms)
                yield self._shape(paint, [*track.marked, *points], band_top, height)
        yield self._shape('class="private"', self.video.private, top, above)

    def _shape(self, paint: str, times_ms: Iterable[tuple[int, int]], top: int, height: int) -> str:
        duration_ms = self.video.duration_ms

        def bar(start_ms: int, end_ms: int) -> tuple[int, int]:
            left, right = start_ms * WIDTH // duration_ms, end_ms * WIDTH // duration_ms
            if start_ms == end_ms:
                return left - POINT_WIDTH // 2, left + POINT_WIDTH // 2
            return left, max(right, left + 1)

        bars = Intervals(starmap(bar, times_ms))
        path = "".join(f"M{left} {top}H{right}v{height}H{left}z" for left, right in bars)
        return path and f'<path {paint} d="{path}"/>'
