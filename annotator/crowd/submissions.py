"""Recording that recruited people have finished, and what the platform reports about them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Greatest
from django.utils import timezone

from annotator.crowd.budget import places_in
from annotator.crowd.jobs import request_sync
from annotator.crowd.models import GONE, Entry, Recruitment, Submission, digest_of
from annotator.crowd.platforms.base import Participation, Report, Status
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.work import handout, people
from annotator.work.models import Assignment, Ticket

BEGIN_WITHIN = timedelta(minutes=30)
Review = Assignment.Review


def is_done(submission: Submission) -> bool:
    """Whether they have done something, and there is nothing more for them to do."""
    ticket = submission.ticket
    if submission.finished_at or ticket.revoked_at:
        return bool(submission.finished_at)
    return not handout.has_work(ticket) if submission.deleted_clips else handout.finished(ticket)


@transaction.atomic
def finish(submission: Submission) -> bool:
    """Record that the person has finished, if they have.

    Returns whether to show them the way back to the platform.
    """
    submission = _locked(submission)
    if submission.finished_at:
        return True
    if not is_done(submission):
        return False
    recruitment, ticket = submission.recruitment, submission.ticket
    submission.finished_at = timezone.now()
    # Someone whose place went to another person does not get it back, as paying both would exceed the budget.
    if not recruitment.terms.has_api and (not submission.is_gone or places_in(recruitment).free):
        submission.status = Status.SUBMITTED
    submission.save()
    # Freeze the quota, so that clips which become available later are not added to this submission.
    Ticket.objects.filter(pk=ticket.pk).update(quota=handout.ticket_counts(ticket).done)
    request_sync(recruitment, delay_s=10)
    return True


def on_deleting_video(video: Video) -> None:
    """Remember what people earned on a video whose marks are being deleted, and reduce their quota."""
    paid = Q(state=Assignment.State.SUBMITTED, purpose__in=handout.PAID)
    work = video.assignments.filter(ticket__submission__isnull=False).values_list("ticket")
    for ticket_id, clips, active_ms in work.annotate(clips=Count("pk", filter=paid), ms=Sum("active_ms")):
        Submission.objects.filter(ticket=ticket_id).update(
            deleted_clips=F("deleted_clips") + clips, deleted_active_ms=F("deleted_active_ms") + active_ms
        )
        Ticket.objects.filter(pk=ticket_id).update(quota=Greatest(F("quota") - clips, 0))


def read_reports(recruitment: Recruitment) -> None:
    rows = recruitment.submissions.select_related("ticket__annotator")
    known = {row.participation: row for row in rows}
    erased = {row.erased_digest for row in rows}
    for report in recruitment.platform.reports(recruitment.offer):
        submission = known.get(report.participation)
        # Release 0.1.0 made an erased person's digest from the submission id alone, so try that form too.
        digests = map(
            digest_of, (report.participation, Participation(report.participation.submission_id, ""))
        )
        if submission is None and erased.intersection(digests):
            continue
        if submission is None and report.status not in (Status.WORKING, *GONE):
            # They submitted on the platform without ever coming to Linger, and still expect to be paid.
            submission = find_or_create(recruitment, report.participation)
        if submission and submission.status != report.status:
            record_report(submission, report)


def free_overdue_places(recruitment: Recruitment) -> None:
    """Free the places of people who are out of time, on platforms that do not report who has left."""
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
def record_report(submission: Submission, report: Report) -> None:
    """Store the status that the platform reports, including a decision that was made on its site."""
    current = _locked(submission)
    if current.status != Status.APPROVED:  # an approval is final, and the report may be out of date
        is_back = current.is_gone and report.status == Status.SUBMITTED
        current.status, current.approves_itself_at = report.status, report.approves_itself_at
        if report.status in GONE:
            handout.release(current.ticket)
        elif report.status == Status.APPROVED:
            recruitment = current.recruitment
            amounts = {"cents": recruitment.reward_cents, "fee_cents": recruitment.fee_cents}
            _record_decision(current, Review.APPROVED, Entry.Kind.REWARD, **amounts)
        elif report.status == Status.REJECTED:
            _record_decision(current, Review.REJECTED, Entry.Kind.REJECTION)
        elif (
            is_back and not current.decision_entries.exists()
        ):  # the platform never heard of what was decided
            set_decision(current, Review.PENDING)
        current.save()
    submission.status = current.status


def set_decision(submission: Submission, decision: Review, reason: str = "") -> None:
    """Store a decision, and end any unfinished work, which would not be paid.

    The caller holds the study's lock.
    """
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
    """Adopt the platform's decision over ours.

    The exception is our rejection of work that the platform had already paid for: those marks stay out until
    the researcher lets them in.
    """
    title, entries = submission.recruitment.terms.title, submission.decision_entries
    if not entries.filter(kind=kind).update(state=Entry.State.DONE, note=""):
        note = f"Decided on {title}, by a person or by its deadline."
        submission.entries.create(kind=kind, state=Entry.State.DONE, note=note, **amounts)
    unsent = entries.exclude(state=Entry.State.DONE)
    note = f"{title} had {decision} this before it was sent."
    unsent.filter(kind=Entry.Kind.REWARD).update(state=Entry.State.CANCELLED, note=note)
    is_overruled = unsent.filter(kind=Entry.Kind.REJECTION).update(state=Entry.State.FAILED, note=note)
    if submission.decision != decision and not is_overruled:
        set_decision(submission, decision, f"Decided on {title}." if decision == Review.REJECTED else "")


def _locked(submission: Submission) -> Submission:
    lock_study(submission.recruitment.study_id)
    return Submission.objects.get(pk=submission.pk)


def submissions_for(recruitment: Recruitment, participation: Participation) -> QuerySet[Submission]:
    identity = recruitment.identity(participation.participant_id)
    return recruitment.submissions.filter(
        remote_id=participation.submission_id, ticket__annotator__identity=identity
    )


@transaction.atomic
def find_or_create(recruitment: Recruitment, participation: Participation) -> Submission:
    lock_study(recruitment.study_id)
    if found := submissions_for(recruitment, participation).first():
        return found
    if participation.submission_id:  # the platform may give this id to the next person once its holder leaves
        for leaver in recruitment.submissions.filter(
            remote_id=participation.submission_id, status=Status.WORKING
        ):
            record_report(leaver, Report(leaver.participation, Status.RETURNED))
    ticket = people.admit(
        recruitment.study,
        identity=recruitment.identity(participation.participant_id),
        quota=recruitment.clips,
        finish_route="crowd:finish",
    )
    return recruitment.submissions.create(ticket=ticket, remote_id=participation.submission_id)
