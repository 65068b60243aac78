"""What a researcher can do with a recruitment. Each request is stored, and `sync` carries it out."""

from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max, Sum
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import User
from annotator.crowd.budget import places_in, places_of, require_spender, spending, within_cap
from annotator.crowd.jobs import request_sync
from annotator.crowd.models import Budget, Recruitment, Submission
from annotator.crowd.money import divided_up
from annotator.crowd.pay_rate import Rate, expected_minutes, rate_of
from annotator.crowd.platforms.base import Phase, Status
from annotator.studies.faces.guards import require_blur_choice
from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.work.handout import PAID
from annotator.work.models import WARM_UPS, Assignment
from annotator.work.seats import available_chunks
from engine.errors import InputError

MAX_PLACES = 10_000
Request = Recruitment.Request


def require_rights(user: User | None, recruitment: Recruitment) -> None:
    """Require the right to spend money, except for a link that pays nothing, which any owner may run."""
    if recruitment.terms.has_api or recruitment.reward_cents:
        require_spender(user, recruitment.study)


def propose(recruitment: Recruitment, user: User) -> None:
    """Price a new recruitment and store it as a draft. Nothing is spent."""
    require_rights(user, recruitment)
    study = recruitment.study
    recruitment.minutes = expected_minutes(study, recruitment.clips, recruitment.reading_minutes)
    Rate(recruitment, recruitment.minutes * 60).require_minimum()
    quote = recruitment.platform.quote(recruitment.offer)
    recruitment.fee_cents, recruitment.balance_cents = quote.fee_cents, quote.balance_cents
    with transaction.atomic():
        lock_study(study.pk)
        budget, _ = Budget.objects.get_or_create(study=study, defaults={"currency": recruitment.currency})
        if budget.currency != recruitment.currency:
            if study.recruitments.filter(launched_at__isnull=False).exists():
                raise InputError(f"This study already pays in {budget.currency}. Keep to one currency.")
            Budget.objects.filter(pk=budget.pk).update(currency=recruitment.currency, cap_cents=0)
        recruitment.save()


def obstacles(recruitment: Recruitment) -> list[str]:
    """Why a draft cannot be launched now."""
    found = []
    if not settings.PUBLIC_URL.startswith("https://"):
        found.append(
            "People need a public HTTPS address to reach this server. Set LINGER_PUBLIC_URL and restart. "
            "Help, at the top of this page, shows the shortest way to get one."
        )
    elif recruitment.remote_id and address_changed(recruitment):
        found.append("The public address has changed since this draft was saved. Make a new one.")
    if not demand(recruitment.study).viewings:
        found.append("No chunk needs marking. Release a video first.")
    if recruitment.currency != Budget.objects.get(study=recruitment.study).currency:
        found.append("The study's budget is now in another currency. Make a new draft.")
    return found


def address_changed(recruitment: Recruitment) -> bool:
    return bool(recruitment.entry_url) and recruitment.entry_url != _entry_url(recruitment)


def save_draft(recruitment: Recruitment, user: User) -> None:
    """Put the draft on the platform, where it can be previewed and given more filters."""
    _require_ready(recruitment, user)
    _store_request(recruitment, Request.DRAFT, entry_url=_entry_url(recruitment))


def launch(recruitment: Recruitment, user: User) -> None:
    _require_ready(recruitment, user)
    with within_cap(recruitment.study):
        recruitment.refresh_from_db()
        if not recruitment.launched_at:  # else this is a second click
            fields = {
                "entry_url": _entry_url(recruitment),
                "launched_by": user,
                "launched_at": timezone.now(),
            }
            _store_request(recruitment, Request.PUBLISH, **fields)


def pause(recruitment: Recruitment) -> None:
    _require_running(recruitment)
    _store_request(recruitment, Request.PAUSE)


def stop(recruitment: Recruitment) -> None:
    """Stop recruiting, and cancel a launch that has not gone through yet."""
    if not recruitment.launched_at or recruitment.stopped_at:
        raise InputError("This recruitment is not running.")
    _store_request(recruitment, Request.STOP)


def resume(recruitment: Recruitment, user: User) -> None:
    require_rights(user, recruitment)
    _require_running(recruitment)
    _store_request(recruitment, Request.PUBLISH)


def discard(recruitment: Recruitment) -> None:
    if not Recruitment.objects.filter(pk=recruitment.pk, launched_at=None, request="").delete()[0]:
        raise InputError("This recruitment has been launched, so it stays on record. You can stop it.")


def require_more_places(recruitment: Recruitment, places: int) -> None:
    """Refuse an impossible number of places before its cost is quoted."""
    _require_running(recruitment)
    recruitment.terms.require_growth(recruitment.places, places)
    rate_of(recruitment).require_minimum()


def raise_places(recruitment: Recruitment, user: User | None, places: int) -> None:
    """Raise the places to a total. Taking a total makes a repeated request harmless."""
    require_rights(user, recruitment)
    require_more_places(recruitment, places)
    with within_cap(recruitment.study):
        Recruitment.objects.filter(pk=recruitment.pk, places__lt=places).update(places=places, refusal="")
        request_sync(recruitment)


@dataclass(frozen=True)
class Demand:
    viewings: int  # that released chunks still lack
    people: int  # the most that any one chunk lacks


def demand(study: Study) -> Demand:
    lacking = F("wanted") - F("submitted")
    short = available_chunks(study.pk).filter(coders=0, wanted__gt=F("submitted"))
    chunks = short.exclude(reference__use__in=WARM_UPS)
    return Demand(**chunks.aggregate(viewings=Sum(lacking, default=0), people=Max(lacking, default=0)))


def places_lacking(recruitment: Recruitment) -> int:
    """How many more places the chunks need, beyond those that are free or in use in any recruitment."""
    study = recruitment.study
    at_work = Submission.objects.filter(recruitment__study=study, status=Status.WORKING)
    done = Assignment.objects.filter(
        ticket__submission__in=at_work,
        state=Assignment.State.SUBMITTED,
        purpose__in=PAID,
    )
    coming = at_work.aggregate(clips=Sum("ticket__quota", default=0))["clips"] - done.count()
    coming += sum(
        row.free * row.recruitment.clips for row in places_of(study) if row.recruitment.phase != Phase.PAUSED
    )
    return max(0, divided_up(demand(study).viewings - coming, recruitment.clips))


def add_needed_places(recruitment: Recruitment) -> None:
    """Add the places that the chunks need, within the confirmed maximum and the budget.

    None are added while the pay is too low.
    """
    if recruitment.places >= recruitment.most_places or recruitment.refusal or not _is_growing(recruitment):
        return
    more = min(places_lacking(recruitment), recruitment.most_places - recruitment.places)
    if not more:
        return
    if recruitment.place_cents and (money := spending(recruitment.study)):
        more = min(more, money.left_cents // recruitment.place_cents)
    try:
        if more < 1:
            raise InputError("The study's budget is used up.")
        raise_places(recruitment, recruitment.launched_by, recruitment.places + more)
    except InputError as error:
        raise InputError(f"The chunks need more people, but no places were added. {error}") from error


def _is_growing(recruitment: Recruitment) -> bool:
    if recruitment.stopped_at or recruitment.request:
        return False
    # Adding places reopens a closed study. That is right if it filled up, but not if someone stopped it.
    is_full = recruitment.phase == Phase.CLOSED and not places_in(recruitment).free
    return recruitment.phase == Phase.OPEN or is_full


def _entry_url(recruitment: Recruitment) -> str:
    return settings.PUBLIC_URL + reverse("crowd:join", args=[recruitment.key])


def _require_ready(recruitment: Recruitment, user: User) -> None:
    require_rights(user, recruitment)
    require_blur_choice(recruitment.study)
    if found := obstacles(recruitment):
        raise InputError(" ".join(found))
    minutes = expected_minutes(recruitment.study, recruitment.clips, recruitment.reading_minutes)
    Rate(recruitment, minutes * 60).require_minimum()  # times may have been measured since the draft


def _require_running(recruitment: Recruitment) -> None:
    if not recruitment.is_running:
        raise InputError("This recruitment is not running.")


@transaction.atomic
def _store_request(recruitment: Recruitment, request: Request, **fields: object) -> None:
    lock_study(recruitment.study_id)
    row = Recruitment.objects.filter(pk=recruitment.pk)
    if request == Request.DRAFT:
        row = row.filter(launched_at=None)
    row.update(request=request, refusal="", **fields)
    request_sync(recruitment)
