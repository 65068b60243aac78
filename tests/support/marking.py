"""Submitted marks without a browser."""

from django.db import transaction

from annotator.studies.models import Chunk
from annotator.work import handout, saving
from annotator.work.marks import Origin, read_marks
from annotator.work.models import Assignment
from annotator.work.spans import to_answered_spans
from engine.intervals import Interval
from tests.support.viewings import saw


@transaction.atomic
def record(annotator, seen, marks, active_ms=0):
    """Stores finished work on a chunk or a whole video. Marks are the engine's, or stored ones."""
    video, chunk = (seen.video, seen) if isinstance(seen, Chunk) else (seen, None)
    assignment = handout.assign(annotator, video, chunk, state=Assignment.State.RELEASED, active_ms=active_ms)
    assignment.watched = [assignment.seen]
    sent = [each if isinstance(each, dict) else to_answered_spans([each])[0] for each in marks]
    whole = Interval(0, max(video.duration_ms, assignment.end_ms))
    checked = read_marks(sent, assignment.scheme, whole, Origin.FILE)
    assignment.marks = [{"id": str(number), **span} for number, span in enumerate(checked)]
    saving.finish(assignment)
    return assignment


def submit(seen, name, *marks, active_s=300, **fields):
    """`name` marks a chunk or a whole video, in seconds. `fields` are then set on the assignment."""
    video = getattr(seen, "video", seen)
    annotator, _ = video.study.annotators.get_or_create(name=name)
    assignment = record(annotator, seen, saw(name, *marks).marks, active_ms=1000 * active_s)
    for field, value in fields.items():
        setattr(assignment, field, value)
    assignment.save()
    return assignment


def spans(*pairs):
    """(start, end) in seconds, as the API takes them."""
    return [{"start_ms": round(1000 * start), "end_ms": round(1000 * end)} for start, end in pairs]


def marked(*marks):
    """Each is (label, start) for a point or (label, start, end), in seconds."""
    return [{"label": key, **spans((times[0], times[-1]))[0]} for key, *times in marks]


def code(video, name, *marks):
    annotator, _ = video.study.annotators.get_or_create(name=name)
    return record(annotator, video.chunks.first(), marked(*marks), active_ms=200_000)
