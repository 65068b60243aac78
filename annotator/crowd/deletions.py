"""What deleting a study or erasing a person means for recruited people and their pay."""

from django.db.models import Q, QuerySet

from annotator.crowd.budget import entries_of
from annotator.crowd.models import Entry, Submission, digest_of, participant_id
from annotator.crowd.platforms.base import Status
from annotator.crowd.queue import submissions_of, waiting_submissions
from annotator.studies.models import Study
from annotator.work.erasing import forget_names
from annotator.work.models import Annotator
from engine.errors import InputError


def refuse_deletion(study: Study) -> None:
    if study.recruitments.filter(launched_at__isnull=False, stopped_at=None).exists():
        raise InputError("This study is still recruiting. Stop that first, under “Recruit and pay”.")
    if _unsettled(study).exists():
        raise InputError(
            "People in this study are at work, or wait for a decision or pay. Settle that first."
        )


def refuse_erasure(annotator: Annotator) -> None:
    if _unsettled(annotator.study).filter(ticket__annotator=annotator).exists():
        raise InputError("This person is at work, or waits for a decision or pay. Settle that first.")


def _unsettled(study: Study) -> QuerySet[Submission]:
    owed = entries_of(study).exclude(state__in=Entry.CLOSED).values("submission")
    return submissions_of(study).filter(
        Q(status=Status.WORKING) | Q(pk__in=waiting_submissions(study)) | Q(pk__in=owed)
    )


def forget_id(annotator: Annotator) -> None:
    """Erase the platform's submission ids, which identify a person too. Their `identity` must be set."""
    if not participant_id(annotator):
        return
    submissions = Submission.objects.filter(ticket__annotator=annotator).exclude(remote_id="")
    forget_names(annotator, {each.remote_id for each in submissions})
    for each in submissions:
        each.remote_id, each.erased_digest = "", digest_of(each.participation)
        each.save(update_fields=["remote_id", "erased_digest"])
