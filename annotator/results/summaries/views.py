from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import capfirst

from annotator.results.detection.predictions import trivial_warning
from annotator.results.detection.queries import choice_of
from annotator.results.summaries.selection import Selection
from annotator.results.truth import disputes, queries
from annotator.results.truth.views import status_of
from annotator.studies.access import is_owner, member
from annotator.studies.models import Study
from annotator.studies.videos.columns import default_condition
from engine.formats.reading import collector_paused
from engine.report import conditions as compared
from engine.report.markup import table_of
from engine.report.plots import MOST_SERIES
from engine.summaries import AllEvents, TimeBudget

ROWS_PER_PAGE = 50
MOST_PLOTTED_BINS = 5000
MOST_PEOPLE_OFFERED = 50
NO_VALUE, ALL_VIDEOS = "(none)", "All"
NEARLY_ALL = 0.99


@member
@collector_paused()
def analyse(request: HttpRequest, study: Study) -> HttpResponse:
    selection = replace(Selection.of(study, request.GET), each=False)  # or a video would count twice
    videos, measure = selection.filter.videos, request.GET.get("measure", "")
    by = request.GET.get("by", default_condition(study, videos))
    by = by if by in selection.filter.facets else ""
    measure = measure if measure in compared.MEASURES else "count"
    people = disputes.work_of(study).order_by().values_list("annotator__name", flat=True).distinct()
    names = list(people[: MOST_PEOPLE_OFFERED + 1])
    offered = names if len(names) <= MOST_PEOPLE_OFFERED else list(filter(None, [selection.annotator]))
    model = choice_of(study).model
    context = status_of(study) | {
        "selection": selection,
        "model": model,
        "warning": model and selection.final and trivial_warning(model, selection.labels, study.scheme),
        "by": by,
        "measure": measure,
        "measures": compared.MEASURES,
        "people": sorted(disputes.titles_of(study, offered, is_owner(request)).items(), key=lambda p: p[1]),
    }
    if all_events := selection.events(videos, queries.stored_truth):
        context |= _figures(request, selection, all_events, _conditions(selection, by), measure)
    return render(request, "summaries/analyse.html", context)


def _conditions(selection: Selection, by: str) -> compared.Conditions:
    videos = selection.filter.videos
    if not by:
        return compared.Conditions("Condition", [ALL_VIDEOS], {video.name: ALL_VIDEOS for video in videos})
    of_video = {video.name: video.detail(by) or NO_VALUE for video in videos}
    used, order = set(of_video.values()), dict.fromkeys([*selection.filter.facets[by], NO_VALUE])
    return compared.Conditions(capfirst(by), [value for value in order if value in used], of_video)


def _figures(
    request: HttpRequest,
    selection: Selection,
    all_events: AllEvents,
    conditions: compared.Conditions,
    measure_key: str,
) -> dict[str, Any]:
    budgets, measure = selection.budgets(all_events, None), compared.MEASURES[measure_key]
    by_label = _by_label(selection, budgets)
    fits, bin_ms = len(conditions.values) <= MOST_SERIES, selection.bin_ms
    too_many_bins = selection.binned_rows > MOST_PLOTTED_BINS
    plots = {}
    if fits and not bin_ms:
        plots = {
            name: compared.whole_plot(label_budgets, conditions, measure)
            for name, label_budgets in by_label.items()
        }
    elif fits and bin_ms and not too_many_bins:
        binned = _by_label(selection, selection.budgets(all_events, bin_ms))
        plots = {
            name: compared.binned_plot(label_budgets, conditions, measure, bin_ms)
            for name, label_budgets in binned.items()
        }
    found = selection.transitions(all_events)
    pooled = conditions if fits else _conditions(selection, "")
    page = Paginator(budgets, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return {
        "plots": list(plots.items()),
        "too_many_conditions": not fits,
        "too_many_bins": too_many_bins,
        "most_conditions": MOST_SERIES,
        "partly_seen": _partly_seen(selection, all_events),
        "means": table_of(compared.means_table(by_label, conditions)),
        "transitions": [
            (name, list(compared.transition_matrices(found, group, pooled).items()))
            for name, group in selection.groups.items()
        ],
        "page": page,
        "videos": table_of(compared.videos_table(page, conditions)),
    }


def _by_label(selection: Selection, budgets: Iterable[TimeBudget]) -> dict[str, list[TimeBudget]]:
    found: dict[str, list[TimeBudget]] = {label.name: [] for label in selection.labels}
    for budget in budgets:
        found[budget.label].append(budget)
    return found


def _partly_seen(selection: Selection, all_events: AllEvents) -> list[str]:
    """The videos of which some label was not seen throughout, for whatever reason."""
    enough_ms = {video.name: NEARLY_ALL * video.duration_ms for video in selection.filter.videos}
    return sorted(
        {name for (name, *_), given in all_events.items() if given.track.seen.total_ms < enough_ms[name]}
    )
