"""People arriving and finishing, and what the platform says of them."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.crowd.budget import places_in
from annotator.crowd.jobs import request_sync
from annotator.crowd.models import GONE, Entry, Recruitment, Submission
from annotator.crowd.platforms.base import Attempt, Phase, PlatformError, RefusedError, Report, Status
from annotator.studies.locking import lock_study
from annotator.work import handout, people
from annotator.work.models import Assignment, Ticket

BEGIN_WITHIN = timedelta(minutes=30)
Review = Assignment.Review


def arrive(recruitment: Recruitment, attempt: Attempt) -> Submission:
    """The submission of someone who opens the entry address, for the first time or again."""
    identity = recruitment.identity(attempt.participant_id)
    if recruitment.study.annotators.filter(identity=identity, excluded=True).exists():
        raise RefusedError(
            "You cannot take part in this study. Please return it; nothing is held against you."
        )
    is_new = not _rows_for(recruitment, attempt).exists()
    if is_new and recruitment.terms.confirms_arrivals:
        report = recruitment.platform.report(recruitment.offer, attempt)
        if report is None or report.status != Status.WORKING:
            raise RefusedError(f"{recruitment.terms.title} does not have you down as working on this study.")
    submission = _seat(recruitment, attempt)
    if is_new and not handout.has_work(submission.ticket):
        with suppress(PlatformError):
            read_reports(recruitment)  # the last clip may be held by someone who has just left
    return submission


@transaction.atomic
def finish(submission: Submission) -> bool:
    """Whether the work is done, and the way back may be shown. Only the platform can say that it arrived."""
    submission = _locked(submission)
    if submission.finished_at:
        return True
    ticket = submission.ticket
    if not handout.finished(ticket):
        return False
    submission.finished_at = timezone.now()
    if not submission.recruitment.terms.has_api:
        submission.status = Status.SUBMITTED
    submission.save()
    # Clips that turn up later are not part of what is being paid for.
    Ticket.objects.filter(pk=ticket.pk).update(quota=handout.progress(ticket).done)
    request_sync(submission.recruitment, delay_s=10)
    return True


def read_reports(recruitment: Recruitment) -> None:
    rows = recruitment.submissions.select_related("ticket__annotator")
    known = {row.attempt: row for row in rows}
    for report in recruitment.platform.reports(recruitment.offer):
        submission = known.get(report.attempt) or known.get(Attempt(report.attempt.submission_id, ""))
        if submission is None and report.status not in (Status.WORKING, *GONE):
            # They handed in without ever coming here, and still expect pay.
            submission = _find_or_make(recruitment, report.attempt)
        if submission and submission.status != report.status:
            record(submission, report)


def free_overdue_places(recruitment: Recruitment) -> None:
    """Where the platform does not tell of people who leave, the clock does."""
    if recruitment.terms.confirms_arrivals:
        return
    now = timezone.now()
    working = recruitment.submissions.filter(status=Status.WORKING)
    if not recruitment.terms.has_api:
        with transaction.atomic():
            lock_study(recruitment.study_id)
            idle = working.filter(arrived_at__lt=now - BEGIN_WITHIN, ticket__assignments=None)
            Ticket.objects.filter(submission__in=idle).update(revoked_at=now)
            idle.update(status=Status.TIMED_OUT)
    allowed = timedelta(minutes=recruitment.offer.allowed_minutes)
    for submission in working.filter(arrived_at__lt=now - allowed):
        with transaction.atomic():
            lock_study(recruitment.study_id)
            if working.filter(pk=submission.pk).update(status=Status.TIMED_OUT):
                handout.release(submission.ticket)


@transaction.atomic
def record(submission: Submission, report: Report) -> None:
    """Take the platform's word, also for a decision that was made there and not here."""
    current = _locked(submission)
    if current.status != Status.APPROVED:  # which is final, while a list can be stale
        current.status, current.approves_itself_at = report.status, report.approves_itself_at
        if report.status in GONE:
            handout.release(current.ticket)
        elif report.status == Status.APPROVED:
            recruitment = current.recruitment
            amounts = {"cents": recruitment.reward_cents, "fee_cents": recruitment.fee_cents}
            _record_decision(current, Review.APPROVED, Entry.Kind.REWARD, **amounts)
        elif report.status == Status.REJECTED:
            _record_decision(current, Review.REJECTED, Entry.Kind.REJECTION)
        current.save()
    submission.status = current.status


def set_decision(submission: Submission, decision: Review, reason: str = "") -> None:
    """With the study locked. A decision also ends unfinished work, or more might be done for nothing."""
    ticket = Ticket.objects.filter(pk=submission.ticket_id)
    if decision == Review.PENDING:
        ticket.filter(revoked_at=submission.decided_at).update(revoked_at=None)
        submission.decided_at = None
    else:
        submission.decided_at = timezone.now()
        if not submission.finished_at:
            ticket.filter(revoked_at=None).update(revoked_at=submission.decided_at)
            handout.release(submission.ticket)
    submission.decision = decision
    submission.save()
    people.review(submission.ticket.assignments.filter(state=Assignment.State.SUBMITTED), decision, reason)


def _record_decision(submission: Submission, decision: Review, kind: Entry.Kind, **amounts: int) -> None:
    entries = submission.entries.exclude(state=Entry.State.CANCELLED)
    if not entries.filter(kind=kind).update(state=Entry.State.DONE, note=""):
        note = f"Decided on {submission.recruitment.terms.title}, by a person or by its deadline."
        submission.entries.create(kind=kind, state=Entry.State.DONE, note=note, **amounts)
    if submission.decision == Review.PENDING:
        set_decision(submission, decision)


def _locked(submission: Submission) -> Submission:
    lock_study(submission.recruitment.study_id)
    return Submission.objects.get(pk=submission.pk)


def _rows_for(recruitment: Recruitment, attempt: Attempt) -> QuerySet[Submission]:
    identity = recruitment.identity(attempt.participant_id)
    return recruitment.submissions.filter(
        remote_id=attempt.submission_id, ticket__annotator__identity=identity
    )


@transaction.atomic
def _seat(recruitment: Recruitment, attempt: Attempt) -> Submission:
    lock_study(recruitment.study_id)
    submission = _rows_for(recruitment, attempt).first()
    if submission is None:
        _require_room(recruitment)
        return _find_or_make(recruitment, attempt)
    is_back = submission.status == Status.TIMED_OUT and submission.decision == Review.PENDING
    if is_back and not recruitment.terms.has_api and not submission.ticket.assignments.exists():
        _require_room(recruitment)
        Ticket.objects.filter(pk=submission.ticket_id).update(revoked_at=None)
        _rows_for(recruitment, attempt).update(status=Status.WORKING, arrived_at=timezone.now())
        submission.refresh_from_db()
    return submission


def _require_room(recruitment: Recruitment) -> None:
    if recruitment.terms.confirms_arrivals:
        return
    places = places_in(recruitment)
    if recruitment.terms.has_api:
        # The platform keeps the places but is silent on leavers, so only a flood of forged ids is stopped.
        since = timezone.now() - timedelta(minutes=recruitment.offer.allowed_minutes)
        is_over = recruitment.stopped_at and recruitment.stopped_at < since
        has_room = not is_over and places.working < 2 * recruitment.places
    else:
        has_room = recruitment.phase == Phase.OPEN and places.free > 0
    if not has_room:
        raise RefusedError("This study has no free place just now. Please return it, or try again later.")


@transaction.atomic
def _find_or_make(recruitment: Recruitment, attempt: Attempt) -> Submission:
    lock_study(recruitment.study_id)
    if found := _rows_for(recruitment, attempt).first():
        return found
    if attempt.submission_id:  # it passes to the next person when its holder leaves
        for leaver in recruitment.submissions.filter(remote_id=attempt.submission_id, status=Status.WORKING):
            record(leaver, Report(leaver.attempt, Status.RETURNED))
    ticket = people.admit(
        recruitment.study,
        identity=recruitment.identity(attempt.participant_id),
        quota=recruitment.clips,
        finish_route="crowd:finish",
    )
    return recruitment.submissions.create(ticket=ticket, remote_id=attempt.submission_id)
