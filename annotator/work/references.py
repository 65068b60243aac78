"""Work on chunks whose answer is known: its score, the entry test, and feedback on practice."""

from statistics import fmean
from typing import Any

from django.utils.translation import ngettext

from annotator.work import places
from annotator.work.models import Assignment, Purpose, Reference
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import compare


def score(assignment: Assignment) -> float | None:
    """Frame F1 against the chunk's reference, if it has one."""
    reference = Reference.objects.filter(chunk=assignment.chunk_id).first()
    if reference is None:
        return None
    seen = Intervals([assignment.seen]) - assignment.video.private
    return compare(Track(_marked(assignment), seen), Track(_marked(reference), seen)).frame.f1


def judge_entry(assignment: Assignment) -> None:
    """After a person's last entry test, decide whether they go on. Skipping all of them does not pass."""
    if assignment.purpose != Purpose.TEST:
        return
    annotator = assignment.annotator
    over = annotator.assignments.filter(state__in=[Assignment.State.SUBMITTED, Assignment.State.SKIPPED])
    tests = places.available_chunks(annotator.study_id).filter(reference__use=Purpose.TEST)
    if tests.exclude(assignments__in=over).exists():
        return
    scores = [test.score for test in over.filter(purpose=Purpose.TEST) if test.score is not None]
    annotator.failed_test = not scores or fmean(scores) < annotator.study.pass_score
    annotator.save(update_fields=["failed_test"])


def feedback(assignment: Assignment) -> dict[str, Any] | None:
    """The expected marks and a comparison in words: for a submitted practice clip, and nothing else."""
    if assignment.purpose != Purpose.PRACTICE or assignment.score is None:
        return None
    reference = Reference.objects.filter(chunk=assignment.chunk_id, use=Purpose.PRACTICE).first()
    if reference is None:
        return None
    marked, expected = _marked(assignment), _marked(reference)
    found = sum(any(marked.overlapping(interval)) for interval in expected)
    sentences = [
        f"Your marks agree {assignment.score:.0%} with the expected ones, which are now on the timeline.",
        f"You found {found} of {len(expected)} {ngettext('interval', 'intervals', len(expected))},",
        f"left out {(expected - marked).total_ms / 1000:.1f} s",
        f"and marked {(marked - expected).total_ms / 1000:.1f} s too much.",
    ]
    return {"marks": [interval._asdict() for interval in expected], "text": " ".join(sentences)}


def _marked(row: Assignment | Reference) -> Intervals:
    return Intervals((mark["start_ms"], mark["end_ms"]) for mark in row.marks)
