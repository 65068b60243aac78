"""Giving a place to someone who opens a recruitment's address, for the first time or again."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlencode

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.crowd.budget import places_in
from annotator.crowd.models import Recruitment, Submission
from annotator.crowd.platforms.base import Participation, Phase, PlatformError, RefusedError, Status
from annotator.crowd.submissions import find_or_create, is_done, read_reports, submissions_for
from annotator.studies.locking import lock_study
from annotator.web.links import new_token
from annotator.work import handout
from annotator.work.models import Assignment, Ticket
from engine.errors import InputError

PASS = "linger_pass"  # a query parameter that stands in for the cookie of a browser that was lost
EXCLUDED = "You cannot take part in this study. Please return it; nothing is held against you."
NO_CLIP = "There is no chunk for you just now. Reload in a few minutes, or return the study."
BEGUN_ELSEWHERE = (
    "Someone has already begun with this id, in another browser. If it was you, go on there, "
    "or ask the researcher for your own link."
)


class UnknownToPlatformError(RefusedError):
    """The platform does not know this visitor. These are rate-limited, as each costs a call to it."""


def arrive(recruitment: Recruitment, participation: Participation, tokens: Collection[str]) -> Submission:
    """Find or create the visitor's submission, which is either finished or has work to do.

    `tokens` are the tickets that their browser already holds.
    """
    known = submissions_for(recruitment, participation).first()
    if known and is_done(known):  # someone who has finished can always reach their pay
        return known
    identity = recruitment.identity(participation.participant_id)
    if recruitment.study.annotators.filter(identity=identity, excluded=True).exists():
        raise RefusedError(EXCLUDED)
    if not recruitment.terms.has_api:
        return _arrive_by_link(recruitment, participation, tokens)
    submission = known or _first_arrival(recruitment, participation)
    _require_work(submission)
    return submission


def way_back_in(recruitment: Recruitment, participant_id: str) -> str:
    """A link that the researcher can send to someone who has lost the browser in which they began."""
    ticket = _tickets_in_use(recruitment, participant_id).filter(assignments__isnull=False).last()
    if ticket is None:
        raise InputError("Nobody has unfinished work under that id, so the usual link will let them in.")
    query = {recruitment.settings["id_parameter"]: participant_id, PASS: ticket.token}
    return f"{recruitment.entry_url}?{urlencode(query)}"


def _first_arrival(recruitment: Recruitment, participation: Participation) -> Submission:
    if recruitment.terms.confirms_arrivals:
        report = recruitment.platform.report(recruitment.offer, participation)
        if report is None or report.status != Status.WORKING:
            raise UnknownToPlatformError(
                f"{recruitment.terms.title} does not have you down as working on this study."
            )
    with transaction.atomic():
        lock_study(recruitment.study_id)
        _require_room(recruitment)
        submission = find_or_create(recruitment, participation)
    if not handout.has_work(submission.ticket):
        with suppress(PlatformError):
            read_reports(recruitment)  # the last clip may be held by someone who has just left
    return submission


@transaction.atomic
def _arrive_by_link(
    recruitment: Recruitment, participation: Participation, tokens: Collection[str]
) -> Submission:
    """Admit someone from a site with no API, where Linger counts the places.

    A refusal rolls everything back, so it uses up no place.
    """
    lock_study(recruitment.study_id)
    _shut_out_others(recruitment, participation, tokens)
    rows = submissions_for(recruitment, participation)
    if not rows.exists():
        _require_room(recruitment)
    elif rows.filter(status=Status.TIMED_OUT, decision=Assignment.Review.PENDING, ticket__assignments=None):
        _require_room(recruitment)
        Ticket.objects.filter(submission__in=rows).update(revoked_at=None)
        rows.update(status=Status.WORKING, arrived_at=timezone.now())
    submission = find_or_create(recruitment, participation)
    _require_work(submission)
    return submission


def _shut_out_others(recruitment: Recruitment, participation: Participation, tokens: Collection[str]) -> None:
    """Stop one person from reaching another's work by typing their id into the link.

    Any of a person's tickets would resume their draft. So once work has begun, only the browser that began it
    keeps a working ticket. Before that, only the latest browser does.
    """
    tickets = _tickets_in_use(recruitment, participation.participant_id)
    if set(tokens) & set(tickets.values_list("token", flat=True)):
        return
    if tickets.filter(assignments__isnull=False).exists():
        raise RefusedError(BEGUN_ELSEWHERE)
    for ticket_id in tickets.values_list("pk", flat=True):
        Ticket.objects.filter(pk=ticket_id).update(token=new_token())


def _tickets_in_use(recruitment: Recruitment, participant_id: str) -> QuerySet[Ticket]:
    """This person's tickets that are in use, in any of the study's recruitments."""
    identity = recruitment.identity(participant_id)
    drafts = Assignment.objects.filter(state__in=Assignment.DRAFT_STATES)
    has_draft = Exists(drafts.filter(ticket=OuterRef("pk")))
    tickets = Ticket.objects.filter(annotator__study=recruitment.study_id, annotator__identity=identity)
    return tickets.filter(Q(submission__finished_at=None) | has_draft, submission__isnull=False)


def _require_work(submission: Submission) -> None:
    if not handout.has_work(submission.ticket):
        raise RefusedError(NO_CLIP)


def _require_room(recruitment: Recruitment) -> None:
    if recruitment.terms.confirms_arrivals:
        return
    places = places_in(recruitment)
    if recruitment.terms.has_api:
        # The platform limits the places but does not report who left. We can only stop a flood of forged ids.
        since = timezone.now() - timedelta(minutes=recruitment.offer.allowed_minutes)
        is_over = recruitment.stopped_at and recruitment.stopped_at < since
        has_room = not is_over and places.working < 2 * recruitment.places
    else:
        has_room = recruitment.phase == Phase.OPEN and places.free > 0
    if not has_room:
        raise RefusedError("This study has no free place just now. Please return it, or try again later.")
