"""Making, confirming and running recruitments."""

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.views import researcher
from annotator.crowd import arrivals, budget, by_hand, ledger, recruiting
from annotator.crowd.forms import CapForm, ParticipantForm, PlacesForm, RecruitmentForm, posted
from annotator.crowd.models import Budget, Recruitment
from annotator.crowd.money import divided_up
from annotator.crowd.pay_rate import pace, rate_of
from annotator.crowd.platforms import PLATFORMS, platform_named
from annotator.crowd.platforms.base import Participation
from annotator.crowd.queue import waiting_submissions
from annotator.crowd.views import acting, refusal_shown
from annotator.studies.access import owner
from annotator.studies.models import Study
from annotator.web.shown import require_shown
from engine.errors import InputError

BONUS_ROOM_PERCENT = 10  # in the budget that is suggested


@owner
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with acting(request, study):
            require_shown(request, _cap_cents(study), message="Someone else has changed the budget.")
            budget.set_cap(study, researcher(request), posted(CapForm, request)["cap"])
        return redirect("crowd:recruit", study.pk)
    context = {
        "study": study,
        "spending": budget.spending(study),
        "recruitments": budget.places_of(study),
        "platforms": {name: platform_named(name).terms for name in PLATFORMS},
        "demand": recruiting.demand(study),
    }
    return render(request, "crowd/recruit.html", context)


@owner
def new(request: HttpRequest, study: Study, platform: str) -> HttpResponse:
    if platform not in PLATFORMS:
        raise Http404
    drafts = study.recruitments.filter(platform_name=platform, launched_at=None, request="")
    replaced = next((draft for draft in drafts if str(draft.pk) == request.GET.get("replace")), None)
    form = RecruitmentForm(study, platform, request.POST or None, replaced)
    if form.is_valid():
        recruitment = form.recruitment()
        try:
            recruiting.propose(recruitment, researcher(request))
        except InputError as error:
            form.add_error(None, str(error))
        else:
            if replaced:
                _discard(request, replaced)
            return redirect("crowd:recruitment", study.pk, recruitment.pk)
    context = {
        "study": study,
        "form": form,
        "terms": form.terms,
        "demand": recruiting.demand(study),
        "needs_address": not settings.PUBLIC_URL,
    }
    return render(request, "crowd/new.html", context)


@owner
def detail(request: HttpRequest, study: Study, recruitment_id: int) -> HttpResponse:
    recruitment = get_object_or_404(study.recruitments, pk=recruitment_id)
    if request.method == "POST":
        with acting(request, study):
            recruitment.refresh_from_db()
            if request.POST.get("action") == "discard":
                _discard(request, recruitment)
                return redirect("crowd:recruit", study.pk)
            _act(request, recruitment)
        return redirect("crowd:recruitment", study.pk, recruitment.pk)
    if recruitment.launched_at:
        return render(request, "crowd/recruitment.html", _context(recruitment) | _progress(recruitment))
    most_cents = recruitment.most_places * recruitment.place_cents
    context = {
        "launch_terms": _launch_terms(recruitment),
        "obstacles": recruiting.obstacles(recruitment),
        "most_cents": most_cents,
        "suggested_cap_cents": 100 * divided_up(most_cents * (100 + BONUS_ROOM_PERCENT), 100 * 100),
    }
    return render(request, "crowd/confirm.html", context | _bill(recruitment, recruitment.places))


@owner
def more_places(request: HttpRequest, study: Study, recruitment_id: int) -> HttpResponse:
    recruitment = get_object_or_404(study.recruitments, pk=recruitment_id)
    form = PlacesForm(request.GET)
    with refusal_shown(request):
        if not form.is_valid() or (more := form.cleaned_data["places"] - recruitment.places) < 1:
            raise InputError(
                f"Give a number of places from {recruitment.places + 1} to {recruiting.MAX_PLACES}."
            )
        recruiting.require_more_places(recruitment, recruitment.places + more)
        return render(request, "crowd/places.html", {"more": more, **_bill(recruitment, more)})
    return redirect("crowd:recruitment", study.pk, recruitment.pk)


def _act(request: HttpRequest, recruitment: Recruitment) -> None:
    user = researcher(request)
    match request.POST.get("action"):
        case "launch":
            require_shown(request, _launch_terms(recruitment), message="The cost or the budget has changed.")
            if recruitment.place_cents and not recruitment.launched_at:
                budget.set_cap(recruitment.study, user, posted(CapForm, request)["cap"])
            recruiting.launch(recruitment, user)
        case "draft":
            recruiting.save_draft(recruitment, user)
        case "pause":
            recruiting.pause(recruitment)
        case "resume":
            recruiting.resume(recruitment, user)
        case "stop":
            recruiting.stop(recruitment)
        case "places":
            require_shown(
                request, recruitment.places, message="Places have been added since you saw the cost."
            )
            recruiting.raise_places(recruitment, user, posted(PlacesForm, request)["places"])
        case "check":
            ledger.send_now(recruitment)
        case "way_back" if not recruitment.terms.has_api:
            url = arrivals.way_back_in(recruitment, posted(ParticipantForm, request)["participant_id"])
            messages.success(request, f"Send this to that person alone, through the site: {url}")


def _cap_cents(study: Study) -> int | None:
    return Budget.objects.filter(study=study).values_list("cap_cents", flat=True).first()


def _launch_terms(recruitment: Recruitment) -> list[object]:
    """The terms on the confirmation page that could change before the researcher confirms."""
    return [recruitment.fee_cents, _cap_cents(recruitment.study)]


def _discard(request: HttpRequest, recruitment: Recruitment) -> None:
    recruiting.discard(recruitment)
    if recruitment.remote_id:
        messages.warning(request, f"A draft was discarded. Delete it on {recruitment.terms.title} too.")


def _context(recruitment: Recruitment) -> dict[str, object]:
    return {
        "study": recruitment.study,
        "recruitment": recruitment,
        "terms": recruitment.terms,
        "currency": recruitment.currency,
        "rate": rate_of(recruitment),
        "spending": budget.spending(recruitment.study),
    }


def _bill(recruitment: Recruitment, places: int) -> dict[str, object]:
    return _context(recruitment) | {
        "pace": pace(recruitment.study),
        "rewards_cents": places * recruitment.reward_cents,
        "fees_cents": places * recruitment.fee_cents,
        "total_cents": places * recruitment.place_cents,
    }


def _progress(recruitment: Recruitment) -> dict[str, object]:
    return {
        "places": budget.places_in(recruitment),
        "waiting": waiting_submissions(recruitment.study).filter(recruitment=recruitment).count(),
        "farewell": not recruitment.terms.has_api
        and recruitment.platform.farewell(recruitment.offer, Participation("", "")),
        "lacking": recruiting.places_lacking(recruitment),
        "address_changed": recruiting.address_changed(recruitment),
        "pay_list": not recruitment.terms.has_api and by_hand.pay_list(recruitment),
    }
