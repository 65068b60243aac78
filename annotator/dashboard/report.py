"""The report: what a paper says about a study, on one page that needs no other file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from annotator.dashboard import progress
from annotator.dashboard.listing import explanations, lines_of, listed_videos
from annotator.dashboard.methods import methods_paragraph
from annotator.results.detection.queries import chosen_card, labels_stamp, latest_evaluations
from annotator.results.truth.queries import is_current, stored_agreement
from annotator.studies.models import Study, Video
from annotator.web.tags import UNKNOWN, figure, percent
from engine.agreement import wording
from engine.agreement.tables import (
    Figures,
    TextTable,
    agreement_tables,
    estimate_text,
    questions_table,
    reliability_table,
)
from engine.detection.verdict import Verdict
from engine.report.charts import confusion_matrix, reliability_chart

STYLE_SHEETS = (
    settings.FRONTEND_DIR / "static/css/strips.css",
    settings.FRONTEND_DIR / "static/css/report.css",
    files("engine.report") / "static/css/charts.css",
)


def report_context(study: Study, most_videos: int | None = None) -> dict[str, Any]:
    """`most_videos` shortens only the list of timelines at the end."""
    videos, agreement, labels = listed_videos(study), stored_agreement(study), list(study.scheme)
    stamp = labels_stamp(study)
    card, evaluations = chosen_card(study, stamp), latest_evaluations(study, stamp)
    lines, cautions = list(lines_of(videos[:most_videos], labels)), list(_cautions(study))
    if len(lines) < len(videos):
        cautions.append(
            f"This page ends with the first {len(lines)} videos. The file lists all {len(videos):,}."
        )
    methods = methods_paragraph(study, videos, agreement, [card.evaluation for card in evaluations])
    return {
        "study": study,
        "cautions": cautions,
        "methods": methods,
        "references": wording.references(methods),
        "recordings": _recordings(videos),
        **(_marks_context(study, agreement) if agreement and agreement["labels"] else {}),
        "chosen": card,
        "verdict_table": card and card.verdict and _verdict(study, card.verdict),
        "evaluations": evaluations,
        "lines": lines,
        **explanations(lines, labels),
    }


def report_file(study: Study) -> str:
    styles = "".join(sheet.read_text("utf-8") for sheet in STYLE_SHEETS)
    return render_to_string(
        "dashboard/report_file.html", report_context(study) | {"styles": mark_safe(styles)}
    )


def _cautions(study: Study) -> Iterator[str]:
    if study.simulated:
        yield "Simulated data: these figures say nothing about real video or real annotators."
    viewings = progress.total(progress.by_video(study, released_only=True).values())
    if viewings.done and viewings.left:
        yield f"Provisional: only {viewings.done:,} of the {viewings.wanted:,} tasks are submitted."
    if not is_current(study):
        yield "The newest marks are not in these figures yet. Ask for the report again in a moment."


def _recordings(videos: Sequence[Video]) -> TextTable:
    groups = defaultdict(list)
    for video in videos:
        groups[video.scenario].append(video)
    named = [(name or "No scenario", group) for name, group in sorted(groups.items())] if any(groups) else []

    def row(name: str, members: Sequence[Video]) -> list[str]:
        recorders = len({video.recorder for video in members} - {""})
        length = wording.duration_text(sum(video.duration_ms for video in members) / 1000)
        return [name, str(len(members)), str(recorders or UNKNOWN), length]

    rows = [row(name, group) for name, group in [*named, ("All", videos)]]
    return TextTable("The recordings", ["Scenario", "Videos", "Recorders", "Length"], rows)


def _marks_context(study: Study, figures: Figures) -> dict[str, Any]:
    """The tables about marks.

    With several labels, a summary comes first and each label's tables are folded.
    """
    details = {name: _label_tables(label_figures) for name, label_figures in figures["labels"].items()}
    if study.scheme.only:
        statistics, *tables = details.popitem()[1]
    else:
        statistics, tables = _statistics(figures), [questions_table(figures)]
    compared, group_names = (
        figures["double_coded_videos"],
        {label.name: label.group for label in study.scheme},
    )
    return {
        "statistics": statistics,
        "verdict": f"{wording.verdict(figures)} {wording.basis(figures)}",
        "reliability": compared and _with_intervals_below(reliability_table(figures)),
        "chart": compared and details and reliability_chart(figures),
        "confusions": [
            (group_names[group["labels"][0]], estimate_text(group, "kappa"), confusion_matrix(group))
            for group in figures["groups"]
            if group["confusion"] and group["kappa"] is not None
        ],
        "agreement_tables": [table for table in tables if table.rows],
        "details": details.items(),
    }


def _with_intervals_below(table: TextTable) -> TextTable:
    """Put confidence intervals under their figures, as side by side they would not fit on paper."""
    return table._replace(
        rows=[[name, *(cell.replace(" (", "\n(") for cell in row)] for name, *row in table.rows]
    )


def _label_tables(figures: Figures) -> list[TextTable]:
    """One label's tables, statistics first. Those that have nothing to compare are left out."""
    tables = agreement_tables(figures)
    if figures["kind"] == "point":
        return [tables[name] for name in ("statistics", "questions") if name in tables]
    if not figures["compared_marks"]:
        tables.pop("people", None)
        if not figures.keys() & {"recorder", "reference"}:
            tables.pop("comparisons", None)
    return list(tables.values())


def _statistics(figures: Figures) -> TextTable:
    def row(name: str, label: Figures) -> list[str]:
        statistics = label["statistics"]
        share = None if label["kind"] == "point" else statistics["share"]
        rate, median = (
            UNKNOWN if statistics[key] is None else f"{statistics[key]:.2f}"
            for key in ("per_minute", "median_s")
        )
        return [
            name,
            f"{statistics['videos']:,}",
            f"{progress.mark_count(label):,}",
            percent(share),
            rate,
            median,
        ]

    header = ["Label", "Videos seen", "Marks", "Share of time", "Marks a minute", "Median length, s"]
    return TextTable(
        "The consensus",
        header,
        [row(name, label_figures) for name, label_figures in figures["labels"].items()],
    )


def _verdict(study: Study, verdict: Verdict) -> TextTable:
    groups = {label.name: label.group for label in study.scheme}
    rows = [
        [
            (len(result.labels) > 1 and groups[result.labels[0]]) or result.subject,
            *(result.measure_name, result.trivial_name, figure(result.score), figure(result.trivial)),
        ]
        for result in verdict.results
    ]
    header = ["Label or group", "Measure", "Trivial answer", "Model", "Trivial"]
    return TextTable("The chosen model", header, rows, labels=3)
