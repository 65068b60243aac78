"""The review queue, and the page on which one piece of work is judged."""

from django.contrib import messages
from django.db.models import Min, prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.accounts.views import researcher
from annotator.crowd import decisions, forms, playback, queue
from annotator.crowd.budget import spending
from annotator.crowd.models import Submission
from annotator.crowd.platforms.base import Ground
from annotator.crowd.queue import Item
from annotator.crowd.views import acting, refusal_shown
from annotator.studies.access import owner
from annotator.studies.models import Audience, Study
from annotator.studies.videos.clips import Clip, chunk_clip
from annotator.web.links import new_token
from annotator.web.shown import require_shown
from annotator.work import people
from annotator.work.marks import StoredMark
from annotator.work.models import Assignment
from annotator.work.privacy import public_marks
from annotator.work.spans import to_spans
from engine.errors import InputError
from engine.scheme import LabelSpec

LISTED = 50
LISTED_DECIDED = 10
MOVING_ON = ("approve", "share", "reject", "return")
Review = Assignment.Review


@owner
def waiting(request: HttpRequest, study: Study) -> HttpResponse:
    items = queue.waiting(study, LISTED)
    context = {
        "study": study,
        "items": items,
        "count": queue.waiting_count(study),
        "decided": queue.lately_decided(study, LISTED_DECIDED),
        "spending": spending(study),
        "last": _last_decided(request, study),
        **queue.waiting_submissions(study).aggregate(first_deadline=Min("approves_itself_at")),
    }
    return render(request, "crowd/queue.html", context)


@owner
def approve_unflagged(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with refusal_shown(request):
            items = queue.items_named(study, request.POST.get("keys", "").split()[: queue.MAX_AT_ONCE])
            messages.success(request, f"Approved {queue.approve_routine(items, researcher(request))}.")
        return redirect("crowd:review", study.pk)
    routine = queue.routine_waiting(study)
    context = {
        "study": study,
        "keys": [item.key for item in routine],
        "others": queue.waiting_count(study) - len(routine),
        "cents": queue.cost_cents(routine),
        "spending": spending(study),
    }
    return render(request, "crowd/approve_unflagged.html", context)


@owner
def judge(request: HttpRequest, study: Study, key: str) -> HttpResponse:
    if request.method != "POST":
        return render(request, "crowd/review.html", _context(request, study, _item(study, key)))
    action = request.POST.get("action", "")
    with acting(request, study):
        item = _item(study, key)
        require_shown(request, item.version, message="This work, or the decision on it, has changed.")
        _act(request, item, action)
        if action in MOVING_ON:
            following = queue.neighbour(study, key)
            url = _url(study, following) if following else reverse("crowd:review", args=[study.pk])
            return redirect(f"{url}?after={item.key}")
    return redirect(_url(study, key))


@owner
def assignment(request: HttpRequest, study: Study, assignment_id: int) -> HttpResponse:
    """Leads to the review of one chunk, whether it came alone or in a submission."""
    row = get_object_or_404(Assignment, pk=assignment_id, video__study=study)
    submission = Submission.objects.filter(ticket__assignments=row).first()
    return redirect(f"{_url(study, submission.key if submission else f'a{row.pk}')}?clip={row.pk}")


@owner
def clip(request: HttpRequest, study: Study, assignment_id: int) -> HttpResponse:
    """New video addresses, for a player whose addresses have expired."""
    assignment = get_object_or_404(Assignment, pk=assignment_id, video__study=study)
    if not (fresh := _clip_of(assignment)):
        raise Http404
    return JsonResponse(fresh)


def _item(study: Study, key: str) -> Item:
    for item in queue.items_named(study, [key]):
        return item
    raise Http404


def _act(request: HttpRequest, item: Item, action: str) -> None:
    if action in ("exclude", "include"):
        people.set_excluded(item.annotator, action == "exclude")
    elif item.submission:
        _act_on_submission(request, item.submission, action)
    elif action == "reject":
        people.review(
            item.assignments, Review.REJECTED, forms.posted(forms.RejectionForm, request)["message"]
        )
    elif action in ("approve", "undo"):
        people.review(item.assignments, Review.APPROVED if action == "approve" else Review.PENDING)
    else:
        raise InputError("This chunk came by an unpaid link, so Linger has no way to pay for it.")


def _act_on_submission(request: HttpRequest, submission: Submission, action: str) -> None:
    user = researcher(request)
    match action:
        case "approve":
            decisions.approve(submission, user)
        case "share":
            decisions.pay_share(submission, user, forms.posted(forms.ShareForm, request)["amount"])
        case "reject":
            values = forms.posted(forms.RejectionForm, request)
            decisions.reject(submission, user, Ground(values["ground"]), values["message"])
        case "return":
            decisions.ask_to_return(submission, user, forms.posted(forms.MessageForm, request)["message"])
        case "bonus":
            values = forms.posted(forms.BonusForm, request)
            decisions.give_bonus(submission, user, values["amount"], values["message"], values["key"])
        case "undo":
            decisions.undo(submission, user)


def _context(request: HttpRequest, study: Study, item: Item) -> dict[str, object]:
    prefetch_related_objects(item.assignments, "video")
    chosen = [each for each in item.assignments if str(each.pk) == request.GET.get("clip")]
    shown = next(iter(chosen or item.assignments), None)
    labels = playback.labels_of(shown) if shown else {}
    return {
        "study": study,
        "item": item,
        "submission": item.submission,
        "entries": item.submission.entries.all() if item.submission else [],
        "assignment": shown,
        "chunks": [(each, public_marks(each.marks, each.video)) for each in item.assignments],
        "playback": shown and _playback(study, shown, labels),
        "named_marks": shown and _named_marks(shown, labels),
        "count": queue.waiting_count(study),
        "next": queue.neighbour(study, item.key),
        "previous": queue.neighbour(study, item.key, backward=True),
        "last": _last_decided(request, study),
        "grounds": forms.GROUNDS,
        "bonus_key": new_token(),
    }


def _named_marks(assignment: Assignment, labels: dict[str, LabelSpec]) -> list[tuple[str, StoredMark]]:
    """A label's name is given only where there are several."""
    names = {key: spec.name for key, spec in labels.items() if len(labels) > 1}
    return [(names.get(mark["label"], ""), mark) for mark in public_marks(assignment.marks, assignment.video)]


def _playback(study: Study, assignment: Assignment, labels: dict[str, LabelSpec]) -> dict[str, object] | None:
    if not (shown := _clip_of(assignment)):
        return None
    lanes = playback.lanes(assignment, labels)
    return {
        "clip": shown,
        "renew": reverse("crowd:clip", args=[study.pk, assignment.pk]),
        "name": assignment.annotator.name,
        "lanes": lanes,
        "has_others": any(lane["others"] is not None for lane in lanes),
        "has_reference": any(lane["reference"] is not None for lane in lanes),
        "watched": to_spans(assignment.watched_time),
    }


def _clip_of(assignment: Assignment) -> Clip | None:
    return chunk_clip(assignment.chunk, Audience.MEMBERS) if assignment.chunk else None


def _last_decided(request: HttpRequest, study: Study) -> Item | None:
    items = queue.items_named(study, [request.GET["after"]]) if "after" in request.GET else []
    return next((item for item in items if item.decision != Review.PENDING), None)


def _url(study: Study, key: str) -> str:
    return reverse("crowd:judge", args=[study.pk, key])
