"""The report: what a paper says about a study, on one page that needs no other file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from annotator.dashboard.listing import lines_of, ready_videos, shown_of
from annotator.dashboard.methods import duration_text, methods_paragraph
from annotator.dashboard.progress import labels_by_video, total
from annotator.results.detection.queries import latest_evaluations
from annotator.results.truth.queries import is_current, stored_agreement
from annotator.studies.models import Study, Video
from engine.agreement.tables import Table, agreement_tables

STYLE_SHEETS = ("strips.css", "report.css")


def report_context(study: Study, most_videos: int | None = None) -> dict[str, Any]:
    """`most_videos` shortens only the list of timelines at the end."""
    videos, agreement, evaluations = ready_videos(study), stored_agreement(study), latest_evaluations(study)
    tables = agreement_tables(agreement) if agreement else {}
    consensus = [tables.pop("statistics")] if tables else []
    lines, cautions = lines_of(study, videos[:most_videos]), list(_cautions(study))
    if len(lines) < len(videos):
        cautions.append(
            f"This page ends with the first {len(lines)} videos. The file lists all {len(videos):,}."
        )
    return {
        "study": study,
        "cautions": cautions,
        "methods": methods_paragraph(study, videos, agreement, [card.evaluation for card in evaluations]),
        "data_tables": [_material(videos), *consensus],
        "agreement_tables": list(tables.values()),
        "evaluations": evaluations,
        "lines": lines,
        **shown_of(lines),
    }


def report_file(study: Study) -> str:
    styles = "".join(
        (settings.FRONTEND_DIR / "static/css" / name).read_text("utf-8") for name in STYLE_SHEETS
    )
    return render_to_string(
        "dashboard/report_file.html", report_context(study) | {"styles": mark_safe(styles)}
    )


def _cautions(study: Study) -> Iterator[str]:
    if study.simulated:
        yield "Simulated data: these figures say nothing about real video or real annotators."
    labels = total(labels_by_video(study).values())
    if labels.done and labels.left:
        yield f"Provisional: {labels.done:,} of the {labels.wanted:,} labels wanted are in."
    if not is_current(study):
        yield "The newest marks are not in these figures yet. Ask for the report again in a moment."


def _material(videos: Sequence[Video]) -> Table:
    groups = defaultdict(list)
    for video in videos:
        groups[video.scenario].append(video)
    named = [(name or "No scenario", own) for name, own in sorted(groups.items())] if any(groups) else []

    def row(name: str, own: Sequence[Video]) -> list[str]:
        recorders = len({video.recorder for video in own} - {""})
        return [name, str(len(own)), str(recorders or "–"), duration_text(sum(v.duration_ms for v in own))]

    rows = [row(name, own) for name, own in [*named, ("All", videos)]]
    return Table("The recordings", ["Scenario", "Videos", "Recorders", "Length"], rows)
