"""Times as rows and pages hold them: lists of {start_ms, end_ms}, with `answers` if they are marks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from engine.intervals import Interval, Intervals
from engine.marks import Mark


def to_intervals(spans: Iterable[Mapping[str, Any]]) -> Intervals:
    return Intervals((span["start_ms"], span["end_ms"]) for span in spans)


def to_spans(intervals: Iterable[Interval]) -> list[dict[str, int]]:
    return [interval._asdict() for interval in intervals]


def to_answered_spans(marks: Iterable[Mark]) -> list[dict[str, Any]]:
    return [{"start_ms": start, "end_ms": end, "answers": dict(answers)} for start, end, _, answers in marks]


def to_scored_spans(marks: Iterable[Mark]) -> list[dict[str, Any]]:
    return [
        {"start_ms": start, "end_ms": end, "score": score, "answers": dict(answers)}
        for start, end, score, answers in marks
    ]


def to_labelled_spans(times: Mapping[str, Iterable[Interval]]) -> list[dict[str, Any]]:
    return [{"label": key, **interval._asdict()} for key, time in times.items() for interval in time]


def time_by_label(spans: Iterable[Mapping[str, Any]]) -> dict[str, Intervals]:
    """The inverse of `to_labelled_spans`."""
    by_label = defaultdict(list)
    for span in spans:
        by_label[span["label"]].append(span)
    return {key: to_intervals(stretches) for key, stretches in by_label.items()}
