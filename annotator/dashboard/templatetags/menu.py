"""A study's side bar. It shows the sections that the study uses, and folds the others under "More"."""

from typing import Any, NamedTuple

from django import template
from django.db.models import Exists
from django.urls import reverse

from annotator.studies.access import is_owner
from annotator.studies.models import Study
from annotator.work.models import Reference, Ticket

register = template.Library()


class Section(NamedTuple):
    route: str
    title: str
    for_owners: bool = False


class MenuLink(NamedTuple):
    url: str
    title: str
    is_current: bool


SECTIONS = {
    "": [Section("overview", "Overview")],
    "Collect": [
        Section("videos", "Videos"),
        Section("coders", "Coders", for_owners=True),
        Section("links", "Links", for_owners=True),
        Section("references", "Practice and tests", for_owners=True),
        Section("crowd:recruit", "Recruit and pay", for_owners=True),
        Section("crowd:review", "Review", for_owners=True),
        Section("annotators", "Annotators"),
    ],
    "Results": [
        Section("timelines", "Timelines"),
        Section("agreement", "Agreement"),
        Section("analyse", "Analyse"),
        Section("models", "Models"),
        Section("checking", "Check"),
        Section("evaluation", "Evaluation"),
        Section("report", "Report"),
        Section("files", "Import and export"),
    ],
    "Study": [
        Section("settings", "Settings", for_owners=True),
        Section("members", "Members", for_owners=True),
        Section("jobs", "Jobs"),
    ],
}


@register.inclusion_tag("components/menu.html", takes_context=True)
def study_menu(context: dict[str, Any]) -> dict[str, Any]:
    """The section that is open is never folded away."""
    request, study = context["request"], context["study"]
    unused = _unused_routes(study)
    shown: dict[str, list[MenuLink]] = {heading: [] for heading in SECTIONS}
    folded: list[MenuLink] = []
    for heading, sections in SECTIONS.items():
        for route, title, for_owners in sections:
            if for_owners and not is_owner(request):
                continue
            url = reverse(route, args=[study.pk])
            is_current = request.path == url or (request.path.startswith(url) and route != "overview")
            links = folded if route in unused and not is_current else shown[heading]
            links.append(MenuLink(url, title, is_current))
    return {"shown": shown.items(), "folded": folded}


def _unused_routes(study: Study) -> set[str]:
    """The sections to fold away. Until a study has chosen who marks it, all ways to begin are shown."""
    rows = {
        "coders": study.annotators.filter(is_coder=True),
        "recorders": study.annotators.exclude(recorder=""),
        "crowd": Ticket.objects.filter(
            annotator__study=study, annotator__is_coder=False, annotator__recorder=""
        ),
        "open_links": study.open_links.all(),
        "recruitments": study.recruitments.all(),
        "references": Reference.objects.filter(chunk__video__study=study),
        "checks": Study.objects.filter(pk=study.pk, checking__isnull=False),
        "models": study.trained_models.all(),
        "evaluations": study.evaluations.all(),
    }
    found = Study.objects.filter(pk=study.pk).values_list(*map(Exists, rows.values())).first() or ()
    has = {name for name, exists in zip(rows, found, strict=False) if exists}
    has_crowd = bool(has & {"crowd", "open_links", "recruitments"})
    is_undecided = not has_crowd and "coders" not in has
    is_used = {
        "coders": is_undecided or "coders" in has,
        "links": is_undecided or has_crowd or "recorders" in has,
        "references": has_crowd or "references" in has,
        "crowd:recruit": is_undecided or has_crowd,
        "crowd:review": has_crowd,
        "checking": is_undecided or has & {"checks", "models"},
        "evaluation": has & {"evaluations", "models"},
    }
    return {route for route, used in is_used.items() if not used}
