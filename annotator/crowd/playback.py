"""What a reviewer sees of a chunk: by label, one person's marks, the others' and the reference."""

from typing import Any

from annotator.results.truth.queries import others_consensus
from annotator.work.marks import StoredMark
from annotator.work.models import Assignment, Reference
from annotator.work.privacy import public_marks
from annotator.work.spans import to_spans
from engine.intervals import Interval
from engine.marks import Track
from engine.scheme import LabelSpec


def labels_of(assignment: Assignment) -> dict[str, LabelSpec]:
    """The labels that the person was asked for, with their present names. A draft may have a merged label."""
    now = {label.key: label.spec for label in assignment.video.study.scheme}
    known = now | {spec.key: spec for spec in assignment.scheme if spec.key not in now}
    return {key: spec for key, spec in known.items() if key in assignment.labels}


def lanes(assignment: Assignment, labels: dict[str, LabelSpec]) -> list[dict[str, Any]]:
    """`others` and `reference` are None for a label that they did not look for."""
    marks = public_marks(assignment.marks, assignment.video)
    others = others_consensus(assignment)
    reference = Reference.objects.filter(chunk=assignment.chunk).first()
    expected = public_marks(reference.marks, assignment.video) if reference else []
    return [
        {
            "name": spec.name,
            "colour": spec.colour,
            "kind": spec.kind,
            "marks": _of_label(marks, key),
            "others": _spans(others[key]) if key in others else None,
            "reference": _of_label(expected, key) if reference and key in reference.labels else None,
        }
        for key, spec in labels.items()
    ]


def _of_label(marks: list[StoredMark], key: str) -> list[StoredMark]:
    return [mark for mark in marks if mark["label"] == key]


def _spans(track: Track) -> list[dict[str, int]]:
    return to_spans([*track.marked, *(Interval(time_ms, time_ms) for time_ms in track.points_ms)])
