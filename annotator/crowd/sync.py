"""The job that keeps a recruitment and its platform in step. Every step may safely run twice."""

from dataclasses import replace
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.crowd.jobs import request_sync
from annotator.crowd.ledger_sync import keeps_trying, note_outage, send_entries
from annotator.crowd.models import Entry, Recruitment, Submission, participant_id
from annotator.crowd.money import money_text
from annotator.crowd.platforms.base import Phase, RefusedError, Status, UnavailableError
from annotator.crowd.recruiting import add_needed_places, demand
from annotator.crowd.submissions import free_overdue_places, read_reports
from annotator.jobs.attempt import Attempt
from annotator.work.models import Annotator
from engine.errors import InputError

QUIET_PERIOD = timedelta(minutes=10)
WATCH_AFTER_STOP = timedelta(days=1)
Request = Recruitment.Request


def poll(attempt: Attempt) -> None:
    """Sync active recruitments each minute, and less often those that could become active."""
    now = timezone.now()
    waiting = Submission.objects.filter(
        recruitment=OuterRef("pk"), status__in=[Status.WORKING, Status.SUBMITTED]
    )
    unsettled = Entry.objects.filter(
        submission__recruitment=OuterRef("pk"), state__in=[Entry.State.DUE, *Entry.IN_FLIGHT]
    )
    lively = Q(phase=Phase.OPEN) | ~Q(request="") | Exists(waiting) | Exists(unsettled)
    known = Q(launched_at__isnull=False) | ~Q(remote_id="")
    quiet = known & (Q(stopped_at=None) | Q(stopped_at__gt=now - WATCH_AFTER_STOP))
    for recruitment in Recruitment.objects.filter(lively | quiet & Q(synced_at__lt=now - QUIET_PERIOD)):
        request_sync(recruitment)


def sync(attempt: Attempt, recruitment_id: int) -> None:
    """Run each step even if an earlier one failed.

    Only sending is skipped when the platform cannot be read.
    """
    troubles = []
    for step in (_carry_out_request, _read, send_entries, _send_exclusions, add_needed_places, _send_places):
        recruitment = Recruitment.objects.filter(pk=recruitment_id).first()  # a page may have changed it
        if recruitment is None:
            return
        try:
            step(recruitment)
        except UnavailableError as error:
            troubles.append(keeps_trying(error))
            if step is _read:
                note_outage(recruitment, error)
                break
        except InputError as error:
            troubles.append(str(error))
        except Exception:
            _row(recruitment).update(trouble="The last check broke down. The server's log says why.")
            raise
    trouble = " ".join(dict.fromkeys(troubles))
    Recruitment.objects.filter(pk=recruitment_id).update(trouble=trouble, synced_at=timezone.now())


def _carry_out_request(recruitment: Recruitment) -> None:
    if not recruitment.request:
        return
    unchanged = _row(recruitment).filter(request=recruitment.request)
    try:
        _row(recruitment).update(**_perform_request(recruitment))
    except RefusedError as error:
        unlaunched = {"launched_at": None} if recruitment.phase == Phase.DRAFT else {}
        unchanged.update(request="", refusal=str(error), **unlaunched)
    else:
        unchanged.update(request="")


def _perform_request(recruitment: Recruitment) -> dict[str, object]:
    """Carry out the researcher's request on the platform, and return the fields that changed."""
    platform = recruitment.platform
    if recruitment.request == Request.PAUSE:
        platform.pause(recruitment.offer)
        return {"phase": Phase.PAUSED}
    if recruitment.request == Request.STOP:
        return _call_off(recruitment) if recruitment.phase == Phase.DRAFT else _stop(recruitment)
    if recruitment.phase != Phase.DRAFT:
        platform.publish(recruitment.offer)
        return {"phase": Phase.OPEN}
    if not recruitment.remote_id:
        excluded = _participant_ids(_people(recruitment).filter(excluded=True))
        recruitment.remote_id = platform.draft(replace(recruitment.offer, excluded=tuple(excluded.values())))
        _row(recruitment).update(remote_id=recruitment.remote_id, excluded_sent=list(excluded))
    _store_actual_fee(recruitment)
    is_wanted = _row(recruitment).filter(request=Request.PUBLISH).exists()  # it may just have been called off
    if not is_wanted or recruitment.request == Request.DRAFT:
        return {}
    remote_id = platform.publish(recruitment.offer)
    return {"phase": Phase.OPEN, "remote_id": remote_id, "places_sent": recruitment.places}


def _store_actual_fee(recruitment: Recruitment) -> None:
    """Store the platform's actual fee. If it is higher than was shown, the researcher must confirm again."""
    fee_cents = recruitment.platform.drafted_fee_cents(recruitment.offer)
    if fee_cents <= recruitment.fee_cents:
        _row(recruitment).update(fee_cents=fee_cents)
        return
    quoted, true = (money_text(cents, recruitment.currency) for cents in (recruitment.fee_cents, fee_cents))
    refusal = (
        f"{recruitment.terms.title} charges this project {true} in fees for each place, not the {quoted} "
        "that it first quoted. Nothing was published. Check the new total, and confirm it."
    )
    _row(recruitment).update(fee_cents=fee_cents, launched_at=None, request="", refusal=refusal)


def _stop(recruitment: Recruitment) -> dict[str, object]:
    recruitment.platform.stop(recruitment.offer)
    return {"phase": Phase.CLOSED, "stopped_at": timezone.now(), "places": recruitment.places_sent}


def _call_off(recruitment: Recruitment) -> dict[str, object]:
    """Cancel a launch that got no response. If it went through, stop the offer; if not, return to a draft."""
    recruitment.remote_id = recruitment.remote_id or recruitment.platform.find(recruitment.offer)
    state = recruitment.platform.offer_state(recruitment.offer) if recruitment.remote_id else None
    if state is None or state.phase == Phase.DRAFT:
        return {"launched_at": None}
    recruitment.places_sent = state.places
    return _stop(recruitment) | {"remote_id": recruitment.remote_id, "places_sent": state.places}


def _read(recruitment: Recruitment) -> None:
    if recruitment.remote_id and (state := recruitment.platform.offer_state(recruitment.offer)):
        if state.phase == Phase.DRAFT:
            _return_to_draft(recruitment)
            return
        read_reports(recruitment)
        row = _row(recruitment)  # the researcher may have published it, or added places, on the platform
        row.filter(launched_at=None).update(launched_at=timezone.now(), places=state.places)
        row.filter(places__lt=state.places).update(places=state.places)
        row.update(places_sent=state.places)
        row.filter(stopped_at=None).update(phase=state.phase)
        if (recruitment.phase, state.phase) == (Phase.CLOSED, Phase.PAUSED):
            _refill(recruitment)
    free_overdue_places(recruitment)


def _return_to_draft(recruitment: Recruitment) -> None:
    """Make it a draft again, as its scheduled opening was cancelled or the platform failed to publish it."""
    refusal = (
        f"{recruitment.terms.title} has this as a draft again. It is not open, and nothing is committed."
    )
    opened = _row(recruitment).filter(stopped_at=None).exclude(phase=Phase.DRAFT)
    opened.update(phase=Phase.DRAFT, launched_at=None, places_sent=0, request="", refusal=refusal)


def _refill(recruitment: Recruitment) -> None:
    """Reopen a study that Prolific paused when a rejection or a return freed a place.

    That place is already in the budget.
    """
    idle = _row(recruitment).filter(request="", stopped_at=None)
    if demand(recruitment.study).viewings and idle.update(request=Request.PUBLISH):
        request_sync(recruitment)


def _send_exclusions(recruitment: Recruitment) -> None:
    if not recruitment.remote_id or recruitment.stopped_at:
        return
    wanted = _participant_ids(_people(recruitment).filter(excluded=True))
    sent = _participant_ids(_people(recruitment).filter(pk__in=recruitment.excluded_sent))
    for annotator_id in wanted.keys() ^ sent.keys():
        recruitment.platform.set_excluded(
            recruitment.offer, (sent | wanted)[annotator_id], annotator_id in wanted
        )
    if wanted != sent:
        _row(recruitment).update(excluded_sent=list(wanted))


def _send_places(recruitment: Recruitment) -> None:
    if recruitment.phase == Phase.DRAFT or recruitment.places <= recruitment.places_sent:
        return
    try:
        recruitment.platform.set_places(recruitment.offer)
    except RefusedError as error:
        _row(recruitment).update(places=recruitment.places_sent, refusal=str(error))
    else:
        _row(recruitment).update(places_sent=recruitment.places)
        _row(recruitment).filter(phase=Phase.CLOSED).update(phase=Phase.OPEN)


def _row(recruitment: Recruitment) -> QuerySet[Recruitment]:
    return Recruitment.objects.filter(pk=recruitment.pk)


def _people(recruitment: Recruitment) -> QuerySet[Annotator]:
    return recruitment.study.annotators.filter(identity__startswith=recruitment.identity(""))


def _participant_ids(annotators: QuerySet[Annotator]) -> dict[int, str]:
    return {annotator.pk: participant_id(annotator) for annotator in annotators}
