"""Marks as scripts read and send them: one entry for each look, whose marks name their labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.studies.models import Scheme
from annotator.work.fields import MAX_NUMBER
from annotator.work.marks import Origin, StoredMark, in_order, read_marks
from engine.errors import InputError
from engine.formats.bundle import look_of, marks_and_points
from engine.intervals import Interval
from engine.marks import Mark, Role, Viewing


def as_looks(viewings: Iterable[Viewing]) -> list[dict[str, Any]]:
    looks = defaultdict(list)
    for viewing in viewings:
        looks[look_of(viewing)].append(viewing)
    return [
        {
            "video": video,
            "annotator": annotator,
            "role": role,
            "seen": seen and seen._asdict(),
            "labels": [viewing.label for viewing in marks],
            "marks": in_order(
                StoredMark(label=viewing.label, start_ms=start_ms, end_ms=end_ms, answers=dict(answers))
                for viewing in marks
                for start_ms, end_ms, _, answers in marks_and_points(viewing)
            ),
        }
        for (video, annotator, seen, role), marks in looks.items()
    ]


def as_viewings(looks: Iterable[dict[str, Any]], scheme: Scheme) -> Iterator[Viewing]:
    """Convert a script's looks to viewings as a file holds them: by label name, with points as marks."""
    for look in looks:
        labels = list(dict.fromkeys(map(scheme.pick, look.get("labels", ())))) or scheme.active
        if not labels:
            raise InputError("This study has no labels yet. Add them in Settings.")
        sent = [
            mark | {"label": scheme.pick(mark["label"]).key if mark.get("label") else ""}
            for mark in look["marks"]
        ]
        marks = read_marks(sent, [label.spec for label in labels], Interval(0, MAX_NUMBER), Origin.FILE)
        seen = Interval(**look["seen"]) if look.get("seen") else None
        for label in labels:
            of_label = (
                Mark(m["start_ms"], m["end_ms"], None, m["answers"]) for m in marks if m["label"] == label.key
            )
            yield Viewing(
                look["video"],
                look["annotator"],
                tuple(of_label),
                seen,
                Role(look["role"]),
                label.name,
            )
