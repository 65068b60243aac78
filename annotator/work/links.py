"""The researcher's page of links, and of the problems that annotators have reported."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.studies.access import owner
from annotator.studies.faces.guards import require_blur_choice
from annotator.studies.models import Study
from annotator.web.links import is_local, shareable_url
from annotator.work import arrivals, people
from annotator.work.erasing import erase_identity
from annotator.work.models import Annotator, Assignment, OpenLink, Problem, Ticket
from annotator.work.tokens import open_link_path, ticket_path

PEOPLE_A_PAGE = 50
PROBLEMS_SHOWN = 50
MAX_PEOPLE_AT_ONCE = 200
MAX_CAP = 10_000


class PersonalForm(forms.Form):
    names = forms.CharField(
        label="Names, one on each line",
        help_text="Only owners see these. Results and exports use pseudonyms.",
        widget=forms.Textarea(attrs={"rows": 2}),
    )

    def clean_names(self) -> list[str]:
        names = list(dict.fromkeys(filter(None, map(str.strip, self.cleaned_data["names"].splitlines()))))
        if len(names) > MAX_PEOPLE_AT_ONCE or max(map(len, names)) > 200:
            raise forms.ValidationError(f"Give up to {MAX_PEOPLE_AT_ONCE} names of up to 200 characters.")
        return names


class RecorderForm(forms.Form):
    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        self.names = sorted(set(study.videos.values_list("recorder", flat=True)) - {""})
        self.fields["recorder"] = forms.ChoiceField(choices=[(name, name) for name in self.names])


class OpenForm(forms.Form):
    cap = forms.IntegerField(label="People, at most", initial=30, min_value=1, max_value=MAX_CAP)
    quota = forms.IntegerField(label="Chunks for each", initial=10, min_value=1, max_value=MAX_CAP)


@owner
def links(request: HttpRequest, study: Study) -> HttpResponse:
    def sent(kind: str) -> Any:
        return request.POST if request.POST.get("kind") == kind else None

    personal, recorder, opening = (
        PersonalForm(sent("personal")),
        RecorderForm(sent("recorder"), study),
        OpenForm(sent("open")),
    )
    if personal.is_valid():
        people.ensure_links(study, personal.cleaned_data["names"])
    elif recorder.is_valid():
        people.ensure_links(study, recorder=recorder.cleaned_data["recorder"])
    elif opening.is_valid():
        require_blur_choice(study)
        study.open_links.create(**opening.cleaned_data)
    else:
        context = {"personal_form": personal, "recorder_form": recorder, "open_form": opening}
        return render(request, "work/links.html", context | _listing(request, study))
    return redirect("links", study.pk)


@owner
@require_POST
def revoke_person(request: HttpRequest, study: Study, annotator_id: int) -> HttpResponse:
    annotator = get_object_or_404(study.annotators, pk=annotator_id)
    people.revoke(study, annotator.tickets.all())
    messages.success(request, f"The link of {annotator.name} no longer works. Their marks stay.")
    return redirect("links", study.pk)


@owner
@require_POST
def erase_person(request: HttpRequest, study: Study, annotator_id: int) -> HttpResponse:
    annotator = get_object_or_404(study.annotators, pk=annotator_id)
    erase_identity(annotator)
    messages.success(request, f"Linger no longer knows who {annotator.name} is. Their marks stay.")
    return redirect("links", study.pk)


@owner
@require_POST
def close_open_link(request: HttpRequest, study: Study, link_id: int) -> HttpResponse:
    people.close_open_link(get_object_or_404(study.open_links, pk=link_id), "everyone" in request.POST)
    return redirect("links", study.pk)


def _listing(request: HttpRequest, study: Study) -> dict[str, Any]:
    search = request.GET.get("q", "").replace("\0", "").strip()
    page = Paginator(people_with_links(study, search), PEOPLE_A_PAGE).get_page(request.GET.get("page"))
    submitted = Assignment.objects.filter(annotator__in=list(page), state=Assignment.State.SUBMITTED)
    counts = dict(submitted.values_list("annotator").annotate(Count("pk")))
    return {
        "study": study,
        "search": search,
        "page": page,
        "people": [(person, personal_url(request, person), counts.get(person.pk, 0)) for person in page],
        "open_links": [
            (link, shareable_url(request, open_link_path(link)), arrivals.admitted(link))
            for link in _open_links(study)
        ],
        "problems": problems_of(study)[:PROBLEMS_SHOWN],
        "nothing_released": not study.videos.filter(released=True).exists(),
        "local_only": is_local(request),
    }


def _open_links(study: Study) -> QuerySet[OpenLink]:
    """The open links to list.

    A closed link is listed while the people who came by it can still be revoked.
    """
    in_use = Exists(Ticket.objects.filter(open_link=OuterRef("pk"), revoked_at=None))
    return study.open_links.filter(Q(revoked_at=None) | in_use).order_by("pk")


def problems_of(study: Study) -> QuerySet[Problem]:
    problems = Problem.objects.filter(assignment__video__study=study).order_by("-pk")
    return problems.select_related("assignment__annotator", "assignment__video")


def people_with_links(study: Study, search: str = "") -> QuerySet[Annotator]:
    live = Prefetch("tickets", Ticket.objects.filter(revoked_at=None).order_by("-pk"))
    found = Q(name__icontains=search) | Q(identity__icontains=search) | Q(recorder__icontains=search)
    return study.annotators.filter(found).prefetch_related(live).order_by("-pk")


def personal_url(request: HttpRequest, annotator: Annotator) -> str:
    tickets = annotator.tickets.all()
    return shareable_url(request, ticket_path(tickets[0])) if tickets else ""
