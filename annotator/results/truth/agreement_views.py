"""The page on agreement, and the moments behind its cells."""

from collections.abc import Mapping, Sequence
from functools import partial
from heapq import nlargest
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotator.results.truth import disputes, queries
from annotator.results.truth.jobs import request_study_update
from annotator.results.truth.views import status_of
from annotator.results.truth.wanted import bounds, savings
from annotator.studies.access import is_owner, member
from annotator.studies.models import Label, Study, Video
from engine.agreement import wording
from engine.agreement.coders import MOST_PEOPLE_PAIRED
from engine.agreement.moments import Moment, amount_text, disagreements, who_said_what
from engine.agreement.tables import NO_LABEL, Figures, agreement_tables, estimate_text, reliability_table
from engine.report import charts
from engine.report.markup import table_of, tag

MAX_PEOPLE_IN_TABLE = 200
COMPARISONS_PER_PAGE = 20  # of two people in one video
MOST_MOMENTS = 50
MARGIN_S = 10


@member
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        request_study_update(study.pk)
        return redirect(request.path)
    figures = queries.stored_agreement(study)
    label = study.scheme.get(request.GET.get("label", "")) or study.scheme.only
    context = status_of(study) | {"label": label, "savings": savings(study), "bounds": bounds(study)}
    if figures and label:
        label_figures = figures["labels"].get(label.name)
        context |= _of_label(label_figures)
        # The label's own double-coded time takes the place of the study's.
        figures = label_figures and figures | label_figures | {"labels": {label.name: label_figures}}
    if figures and figures["double_coded_videos"]:
        context |= _reliability(request, study, figures)
    return render(request, "truth/agreement.html", {"figures": figures} | context)


def _of_label(figures: Figures | None) -> dict[str, Any]:
    tables = agreement_tables(figures) if figures else {}
    if figures and len(figures["people"]) > MAX_PEOPLE_IN_TABLE:
        tables.pop("people", None)
    if figures and not (figures["compared_marks"] or figures.keys() & {"recorder", "reference"}):
        tables.pop("comparisons", None)  # it would hold only the random baseline
    return {"figures": figures, "tables": tables}


def _reliability(request: HttpRequest, study: Study, figures: Figures) -> dict[str, Any]:
    labels, by_name = figures["labels"], {label.name: label for label in study.scheme}
    paired = {
        name: label_figures
        for name, label_figures in labels.items()
        if label_figures["pairs"] and label_figures["compared_marks"]
    }
    people = {
        name
        for label_figures in paired.values()
        for pair in label_figures["pairs"]
        for name in pair["annotators"]
    }
    title = disputes.titles_of(study, list(people), is_owner(request)).__getitem__
    address = reverse("moments", args=[study.pk])

    def pair_link(key: str, *pair: str) -> str:
        return f"{address}?{urlencode({'label': key, 'coder': pair}, doseq=True)}"

    def confusion_link(*names: str | None) -> str | None:
        given = [by_name[name].key if name else "" for name in names]
        differ = names[0] != names[1] and paired
        return f"{address}?{urlencode({'given': given}, doseq=True)}" if differ else None

    table = reliability_table(figures)
    if len(labels) > 1:
        for row, (name, label_figures) in zip(table.rows, labels.items(), strict=True):
            row[0] = tag("a", name, href="?" + urlencode({"label": label_figures["key"]}))
    return {
        "verdict": wording.verdict(figures),
        "basis": wording.basis(figures),
        "chart": charts.reliability_chart(figures),
        "table": table_of(table),
        "table_note": wording.table_note(figures),
        "matrices": [
            (name, charts.coder_matrix(of_label, partial(pair_link, of_label["key"]), title))
            for name, of_label in paired.items()
        ],
        "groups": [
            (
                by_name[group["labels"][0]].group,
                estimate_text(group, "kappa"),
                charts.confusion_matrix(group, confusion_link),
            )
            for group in figures["groups"]
            if group["confusion"] and group["kappa"] is not None and labels.keys() & group["labels"]
        ],
        "drift": charts.drift_charts(figures),
    }


@member
def moments(request: HttpRequest, study: Study) -> HttpResponse:
    """A cell is named by a `label` and two `coder`s or, in a confusion matrix, by two labels `given`."""
    pair = request.GET.getlist("coder")[:2]
    given = tuple(key or None for key in request.GET.getlist("given")[:2])
    labels = _labels_of_cell(study, request.GET.get("label", ""), given)
    if not labels or len(given or pair) != 2 or not all(name.isprintable() for name in pair):
        return render(request, "truth/moments.html", {"study": study})
    work = disputes.work_of(study, pair)
    people = list(work.order_by().values_list("annotator__name", flat=True).distinct())
    per_page = max(1, 2 * COMPARISONS_PER_PAGE // max(1, len(people) * (len(people) - 1)))
    videos = disputes.shared_videos(study, work, MOST_PEOPLE_PAIRED)
    page = Paginator(videos, per_page).get_page(request.GET.get("page"))
    keys = tuple(label.key for label in labels)
    found = [
        (video, moment)
        for video, votes in disputes.votes_of(study, list(page), work, keys).items()
        for moment in disagreements(video.name, votes, keys, only=given)
    ]
    titles = disputes.titles_of(study, [*people, *pair], is_owner(request))
    names = {label.key: label.name for label in labels}
    if given:
        title = " against ".join(names.get(key or "", NO_LABEL) for key in given)
    else:
        title = f"{labels[0].name}, {' against '.join(titles[name] for name in pair)}"
    longest = nlargest(MOST_MOMENTS, found, key=lambda found: found[1].length_ms)
    context = {
        "study": study,
        "title": title,
        "page": page,
        "found": len(found),
        "amount": amount_text([moment for _, moment in found]),
        "rows": [_row(video, moment, titles, names) for video, moment in longest],
    }
    return render(request, "truth/moments.html", context)


def _labels_of_cell(study: Study, key: str, given: Sequence[str | None]) -> list[Label]:
    label = study.scheme.get(next(filter(None, given), key))
    if not label:
        return []
    return study.scheme.groups.get(label.group, []) if given else [label]


def _row(video: Video, moment: Moment, titles: Mapping[str, str], names: Mapping[str, str]) -> dict[str, Any]:
    start_s, end_s = moment.start_ms / 1000, moment.end_ms / 1000
    view = {"t": start_s, "from": max(0, int(start_s) - MARGIN_S), "to": int(end_s) + MARGIN_S}
    return {
        "video": video,
        "start_ms": moment.start_ms,
        "length_s": moment.length_ms / 1000,
        "said": who_said_what(moment, titles.__getitem__, names.__getitem__),
        "view": urlencode(view | {"label": next(filter(None, moment.labels))}),
    }
