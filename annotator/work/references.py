"""Work on chunks whose answer is known: its score, the entry test, and feedback on practice."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import ngettext

from annotator.studies.models import Chunk, Study
from annotator.work import places
from annotator.work.marks import Origin, read_marks
from annotator.work.models import Annotator, Assignment, Purpose, Reference
from annotator.work.spans import to_intervals, to_spans
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import compare


def store(chunk: Chunk, use: str, marks: Iterable[object], keys: Sequence[str] | None) -> Reference:
    """The chunk's answer for these labels, or else for all that are asked for. The study is locked."""
    scheme = chunk.video.study.read_scheme()
    labels = scheme.active if keys is None else list(dict.fromkeys(map(scheme.pick, keys)))
    checked = read_marks(marks, [label.spec for label in labels], chunk.interval, Origin.RESEARCHER)
    answer = {
        "labels": [label.key for label in labels],
        "marks": [mark | {"answers": {}} for mark in checked],
    }
    scheme.use(label.key for label in labels)
    return Reference.objects.update_or_create(chunk=chunk, defaults={"use": use, **answer})[0]


def score(assignment: Assignment) -> float | None:
    """Frame F1 against the chunk's reference, if it has one."""
    reference = Reference.objects.filter(chunk=assignment.chunk_id).first()
    if reference is None:
        return None
    seen = Intervals([assignment.seen]) - assignment.video.private
    marked, expected = to_intervals(assignment.marks), to_intervals(reference.marks)
    return compare(Track(marked, seen), Track(expected, seen)).frame.f1


def rescore(submitted: QuerySet[Assignment]) -> None:
    """A slip in a reference must not stay on the record of those who were scored against it."""
    for assignment in submitted:
        if (now := score(assignment)) not in (None, assignment.score):
            assignment.score = now
            assignment.save(update_fields=["score"])
            judge_entry(assignment)


def judge_entry(assignment: Assignment) -> None:
    """After a person's last entry test, decide whether they go on."""
    if assignment.purpose != Purpose.TEST:
        return
    annotator = assignment.annotator
    tests = places.available_chunks(annotator.study_id).filter(reference__use=Purpose.TEST)
    if not tests.exclude(assignments__in=_ended(annotator)).exists():
        annotator.failed_test = _has_failed(annotator)
        annotator.save(update_fields=["failed_test"])


def readmit(study: Study) -> None:
    """Let back in those who would not fail today, as a test was removed or the pass mark lowered."""
    passing = [each.pk for each in study.annotators.filter(failed_test=True) if not _has_failed(each)]
    study.annotators.filter(pk__in=passing).update(failed_test=False)


def _ended(annotator: Annotator) -> QuerySet[Assignment]:
    return annotator.assignments.filter(state__in=[Assignment.State.SUBMITTED, Assignment.State.SKIPPED])


def _has_failed(annotator: Annotator) -> bool:
    """Only chunks that are still entry tests count. Skipping all of them does not pass."""
    taken = _ended(annotator).filter(purpose=Purpose.TEST, chunk__reference__use=Purpose.TEST)
    results = list(taken.values_list("score", flat=True))
    scores = [result for result in results if result is not None]
    return fmean(scores) < annotator.study.pass_score if scores else bool(results)


def feedback(assignment: Assignment) -> dict[str, Any] | None:
    """The expected marks and a comparison in words: for a submitted practice clip, and nothing else."""
    if assignment.purpose != Purpose.PRACTICE or assignment.score is None:
        return None
    reference = Reference.objects.filter(chunk=assignment.chunk_id, use=Purpose.PRACTICE).first()
    if reference is None:
        return None
    marked, expected = to_intervals(assignment.marks), to_intervals(reference.marks)
    found = sum(any(marked.overlapping(interval)) for interval in expected)
    sentences = [
        f"Your marks agree {assignment.score:.0%} with the expected ones, which are now on the timeline.",
        f"You found {found} of {len(expected)} {ngettext('interval', 'intervals', len(expected))},",
        f"left out {(expected - marked).total_ms / 1000:.1f} s",
        f"and marked {(marked - expected).total_ms / 1000:.1f} s too much.",
    ]
    return {"marks": to_spans(expected), "text": " ".join(sentences)}
