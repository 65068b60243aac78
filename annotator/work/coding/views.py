"""The owner's page of coders."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.views import researcher
from annotator.studies.access import owner
from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video
from annotator.studies.videos.columns import Filter
from annotator.studies.videos.releasing import release_videos
from annotator.web.links import is_local, shareable_url
from annotator.web.shown import changes_made, posted_ids, require_shown
from annotator.work.coding import duties, roster, sharing
from annotator.work.coding.forms import CodingOptionsForm, NamesForm, SharingForm, usual_condition
from annotator.work.coding.grid import grid_rows
from annotator.work.models import CodingPlan, Duty
from annotator.work.tokens import ticket_path
from engine.errors import InputError

VIDEOS_A_PAGE = 50


@owner
def coders(request: HttpRequest, study: Study) -> HttpResponse:
    def sent(action: str) -> Any:
        return request.POST if request.POST.get("action") == action else None

    plan, progress = CodingPlan.of(study), roster.coder_progress(study)
    ready = list(study.videos.filter(state=Video.State.READY))
    found, team = Filter(study, ready, request.GET), [row.coder for row in progress]
    options = {name: getattr(plan, name) for name in CodingOptionsForm.base_fields}
    forms = {
        "names_form": NamesForm(sent("add")),
        "sharing_form": SharingForm(sent("share"), study, plan, team, ready),
        "options_form": CodingOptionsForm(sent("options"), initial=options),
    }
    actions: list[Callable[..., None]] = [_add, _share, _save_options]
    for form, act in zip(forms.values(), actions, strict=True):
        try:
            if form.is_valid():
                act(request, study, **form.cleaned_data)
                return _back(request, study)
        except InputError as error:
            form.add_error(None, str(error))

    holders = sharing.holders_of(study, found.videos, plan.unit)
    page = Paginator(found.videos, VIDEOS_A_PAGE).get_page(request.GET.get("page"))
    condition = usual_condition(study, plan, ready)
    rows = grid_rows(study, list(page), team, in_chunks="chunks" in request.GET)
    given = list(duties.with_states(duties.duties_of(study)))
    context = {
        "study": study,
        "options": options,
        "team": [(row, row.ticket and shareable_url(request, ticket_path(row.ticket))) for row in progress],
        "is_coder": any(coder.user_id == request.user.pk for coder in team),
        "local_only": is_local(request),
        "filter": found,
        "page": page,
        "condition": condition,
        "rows": [(row, row.piece.video.detail(condition)) for row in rows],
        "videos": [video.pk for video in found.videos],
        "not_given": len({piece.video for piece, people in holders.items() if not people}),
        "given": sum(map(bool, holders.values())),
        "doubled": sum(len(people) > 1 for people in holders.values()),
        "lockable": [duty.pk for duty in given if duty.is_submitted and not duty.locked],
        "unreleased": _unreleased(given, {coder.pk for coder in team if coder.user_id}),
    }
    return render(request, "coding/coders.html", context | forms)


def _unreleased(given: list[Duty], owners: set[int]) -> list[int]:
    return sorted(
        {duty.video_id for duty in given if not duty.video.released and duty.coder_id not in owners}
    )


def _add(request: HttpRequest, study: Study, names: list[str]) -> None:
    roster.add_coders(study, names)


@transaction.atomic
def _share(request: HttpRequest, study: Study, coders: Any, **terms: Any) -> None:
    lock_study(study.pk)
    videos = Filter(study, study.videos.filter(state=Video.State.READY), request.GET).videos
    require_shown(request, [video.pk for video in videos], message="The study's videos have changed.")
    pieces, doubled = sharing.share_out(study, coders, videos, **terms)
    if pieces or doubled:
        text = (
            f"Shared out {pieces} {terms['unit']}{pluralize(pieces)}, and gave {doubled} to a second coder."
        )
        messages.success(request, text)
    else:
        messages.info(request, "Every video has its coders already, so nothing was changed.")


@transaction.atomic
def _save_options(request: HttpRequest, study: Study, **typed: bool) -> None:
    lock_study(study.pk)
    plan = CodingPlan.of(study)
    duties.change_plan(study, **changes_made(request, {name: getattr(plan, name) for name in typed}, typed))
    messages.success(request, "Saved.")


@owner
@require_POST
def code_myself(request: HttpRequest, study: Study) -> HttpResponse:
    """Make the owner a coder and, if they asked for it, open their list."""
    ticket = roster.owners_ticket(study, researcher(request))
    return redirect(ticket_path(ticket)) if "open" in request.POST else _back(request, study)


@owner
@require_POST
def change_duties(request: HttpRequest, study: Study) -> HttpResponse:
    """Apply one button. Its name is the action, and its value holds the ids to act on."""

    def posted(field: str) -> QuerySet[Duty]:
        return duties.duties_of(study).filter(pk__in=posted_ids(request, field))

    if len(ids := posted_ids(request, "give")) in (2, 3):
        coder, video = (
            get_object_or_404(roster.coders_of(study), pk=ids[0]),
            get_object_or_404(study.videos, pk=ids[1]),
        )
        duties.give(
            coder, duties.Piece(video, get_object_or_404(video.chunks, pk=ids[2]) if ids[2:] else None)
        )
        return _back(request, study, f"#video-{video.pk}")
    if "release" in request.POST:
        release_videos(request, study, study.videos.filter(pk__in=posted_ids(request, "release")))
        return _back(request, study)
    if coder_ids := posted_ids(request, "relieve"):
        count = duties.take_back(study, duties.unopened(duties.duties_of(study).filter(coder__in=coder_ids)))
        messages.success(
            request, f"Took back {count} that had not been opened. You can share them out again."
        )
        return _back(request, study)
    action = next((name for name in ("lock", "unlock", "take_back", "discard") if name in request.POST), "")
    chosen = posted(action)
    videos = set(chosen.values_list("video", flat=True))
    if action in ("lock", "unlock"):
        duties.set_locked(study, chosen, action == "lock")
    elif action:
        _take_back(study, chosen, with_drafts=action == "discard")
    return _back(request, study, f"#video-{videos.pop()}" if len(videos) == 1 else "")


@transaction.atomic
def _take_back(study: Study, chosen: QuerySet[Duty], with_drafts: bool) -> None:
    lock_study(study.pk)
    if not with_drafts and chosen.exclude(assignments=None).exists():
        raise InputError("Its coder has begun it since you saw this page, so nothing was taken back.")
    duties.take_back(study, chosen)


def _back(request: HttpRequest, study: Study, anchor: str = "") -> HttpResponse:
    query = request.GET.urlencode()
    return redirect(reverse("coders", args=[study.pk]) + f"?{query}" * bool(query) + anchor)
