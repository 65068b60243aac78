"""Times as rows and pages hold them: lists of {start_ms, end_ms}, with `answers` if they are marks."""

from collections.abc import Iterable, Mapping
from typing import Any

from engine.intervals import Interval, Intervals


def to_intervals(spans: Iterable[Mapping[str, Any]]) -> Intervals:
    return Intervals((span["start_ms"], span["end_ms"]) for span in spans)


def to_spans(intervals: Iterable[Interval]) -> list[dict[str, int]]:
    return [interval._asdict() for interval in intervals]
