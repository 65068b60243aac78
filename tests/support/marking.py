"""Submitted marks without a browser."""

from annotator.work import saving
from tests.support.viewings import saw


def submit(seen, name, *marks, active_s=300, **fields):
    """`name` marks a chunk or a whole video, in seconds. `fields` are then set on the assignment."""
    video = getattr(seen, "video", seen)
    annotator, _ = video.study.annotators.get_or_create(name=name)
    assignment = saving.record(annotator, seen, saw(name, *marks).marks, active_ms=1000 * active_s)
    for field, value in fields.items():
        setattr(assignment, field, value)
    assignment.save()
    return assignment


def spans(*pairs):
    """(start, end) in seconds, as the API takes them."""
    return [{"start_ms": round(1000 * start), "end_ms": round(1000 * end)} for start, end in pairs]
