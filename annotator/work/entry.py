"""Who gets past the entry test."""

from collections.abc import Iterable
from statistics import fmean

from django.db import transaction
from django.db.models import QuerySet

from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.work import seats
from annotator.work.models import Annotator, Assignment, Purpose

State = Assignment.State


def judge(assignment: Assignment) -> None:
    """After a person's last entry test, decide whether they go on."""
    if assignment.purpose != Purpose.TEST:
        return
    annotator = assignment.annotator
    tests = seats.available_chunks(annotator.study_id).filter(reference__use=Purpose.TEST)
    if not tests.exclude(assignments__in=_taken(annotator)).exists():
        annotator.failed_test = _has_failed(annotator)
        annotator.save(update_fields=["failed_test"])


def readmit(study: Study) -> None:
    """Let in those who would now pass, because a test was removed or the pass mark was lowered."""
    passing = [each.pk for each in study.annotators.filter(failed_test=True) if not _has_failed(each)]
    study.annotators.filter(pk__in=passing).update(failed_test=False)


@transaction.atomic
def let_in(annotator: Annotator) -> None:
    """Let the person in for good, whatever their score is or becomes."""
    lock_study(annotator.study_id)
    annotator.test_waived, annotator.failed_test = True, False
    annotator.save(update_fields=["test_waived", "failed_test"])


def tests_taken(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """The assignments that were submitted or skipped, on chunks that are still entry tests."""
    ended = assignments.filter(state__in=[State.SUBMITTED, State.SKIPPED])
    return ended.filter(purpose=Purpose.TEST, chunk__reference__use=Purpose.TEST)


def mean_score(taken: Iterable[Assignment]) -> float | None:
    """The mean over these tests. A skipped one scores 0, so that skipping a hard one does not help."""
    scores = [0 if test.state == State.SKIPPED else test.score for test in taken]
    known = [score for score in scores if score is not None]
    return fmean(known) if known else None


def why_stopped(annotator: Annotator) -> str:
    """The message for someone who has not passed the entry test."""
    if _taken(annotator).filter(state=State.SKIPPED).exists():
        return (
            "You skipped an entry test, so there are no more chunks for now. The researcher has your report. "
            "If they let you in, this link will work again."
        )
    return "Your marks on the entry test were too far from the expected ones, so there are no more chunks."


def _taken(annotator: Annotator) -> QuerySet[Assignment]:
    return tests_taken(annotator.assignments.all())


def _has_failed(annotator: Annotator) -> bool:
    mean = mean_score(_taken(annotator).only("state", "score", "annotator"))
    return not annotator.test_waived and mean is not None and mean < annotator.study.pass_score
