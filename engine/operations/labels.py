"""Converting, merging, comparing and summing up marks.

Each operation imports what it alone needs, so that none waits for the libraries of another.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from engine.errors import InputError
from engine.formats import LoadedLabels
from engine.formats.bundle import Bundle
from engine.formats.loading import known_videos, log_warnings
from engine.formats.notices import FileError, Notice
from engine.formats.options import ReadOptions
from engine.formats.reading import File, collector_paused, read_sets
from engine.marks import Viewing
from engine.operations.inputs import Videos, load, name_of, rule_for, video_rows

if TYPE_CHECKING:
    from engine.summaries import HeaderAndRows

Figures = dict[str, Any]


def as_written(labels: Sequence[File], videos: Videos, **reading: Any) -> Bundle:
    """The marks with their own times and spellings, ready to be written in any format."""
    table = video_rows(videos)
    options = ReadOptions(videos=known_videos(table), **reading)
    read = read_sets([labels], options, keep_spellings=True)
    log_warnings(read.warnings)
    durations_ms = read.durations_ms | {video.name: video.duration_ms for video in table if video.duration_ms}
    return replace(read.as_written(), durations_ms=durations_ms, fps=options.fps)


@collector_paused()
def consensus(
    labels: Sequence[File],
    videos: Videos,
    rule: str,
    exclusive: Sequence[str],
    tolerance_ms: int,
    min_length_ms: int | None,
    **reading: Any,
) -> Bundle:
    from engine.labels.truth import consensus_viewings

    loaded = load(labels, videos=videos, **reading)
    crowd = _crowd(loaded, labels)
    if rule == "weighted" and _has_company(crowd):
        loaded.warn_of_guesses()
    chosen = rule_for(
        loaded, exclusive, name=rule, tolerance_ms=tolerance_ms, min_length_ms=min_length_ms or 0
    )
    known_ms = loaded.known_durations_ms
    merged = consensus_viewings(crowd, loaded.durations_ms, chosen, known=known_ms)
    return Bundle.of(merged, known_ms, loaded.definitions)


@collector_paused()
def agreement(
    labels: Sequence[File],
    videos: Videos,
    reference: Sequence[File],
    rule: str,
    exclusive: Sequence[str],
    tolerance_ms: int,
    **reading: Any,
) -> Figures:
    from engine.agreement.figures import agreement_of
    from engine.labels.truth import true_tracks

    loaded = load(labels, *([reference] if reference else []), videos=videos, **reading)
    crowd = _crowd(loaded, labels, in_company=not reference)
    loaded.warn_of_guesses()
    chosen = rule_for(loaded, exclusive, name=rule, tolerance_ms=tolerance_ms)
    true = true_tracks(loaded.labels[1], loaded.durations_ms, chosen) if reference else {}
    if reference and not any(viewing.label in true.get(viewing.video, ()) for viewing in crowd):
        raise InputError(
            f"{name_of(reference)} covers nothing that the annotators saw. Check its videos and labels."
        )
    scenarios = {name: video.scenario for name, video in loaded.videos.items()}
    return agreement_of(loaded.viewings, loaded.durations_ms, chosen, reference=true, scenarios=scenarios)


@collector_paused()
def report(
    labels: Sequence[File], videos: Videos, exclusive: Sequence[str], tolerance_ms: int, **reading: Any
) -> tuple[str, Figures]:
    """The page, and the figures on it."""
    from engine.report.page import reliability_report

    loaded = load(labels, videos=videos, **reading)
    crowd = _crowd(loaded, labels, in_company=True)
    loaded.warn_of_guesses()
    rule = rule_for(loaded, exclusive, tolerance_ms=tolerance_ms)
    sources = [PurePath(name_of([file])).name for file in labels]
    return reliability_report(crowd, loaded.durations_ms, rule, sources, guessed=loaded.guessed)


@collector_paused()
def summary(
    labels: Sequence[File],
    videos: Videos,
    bin_ms: int | None,
    by: Sequence[str],
    transitions: bool,
    exclusive: Sequence[str],
    **reading: Any,
) -> HeaderAndRows:
    from engine import summaries

    if bin_ms == 0:
        raise FileError(Notice("A bin cannot be empty.", "Give {bin} a number of seconds above 0."))
    if transitions and (bin_ms or by or not exclusive):
        raise FileError(Notice("", "{transitions} needs {exclusive}, and takes neither {bin} nor {by}."))
    loaded = load(labels, videos=videos, **reading)
    groups = rule_for(loaded, exclusive).groups
    all_events = summaries.events_of(loaded.viewings, loaded.durations_ms, groups)
    if transitions:
        return summaries.transition_table(summaries.transitions(all_events, groups), loaded.videos)
    loaded.warn_of_guesses()
    points = (label.name for label in loaded.definitions if label.kind == "point")
    budgets = summaries.time_budgets(all_events, bin_ms, points, by)
    return summaries.budget_table(budgets, loaded.videos, bool(bin_ms), by)


@collector_paused()
def score(
    predicted: Sequence[File],
    truth: Sequence[File],
    videos: Videos,
    exclusive: Sequence[str],
    tolerance_ms: int,
    **reading: Any,
) -> Figures:
    from engine.scoring import score_figures

    loaded = load(predicted, truth, videos=videos, only_marked=True, **reading)
    if not loaded.labels[1]:
        raise InputError(f"{name_of(truth)} names no video, so there is nothing to score against.")
    if any(map(_has_company, loaded.labels)):
        loaded.warn_of_guesses()
    rule = rule_for(loaded, exclusive, tolerance_ms=tolerance_ms)
    return score_figures(loaded.labels[0], loaded.labels[1], loaded.durations_ms, rule)


@collector_paused()
def timeline(
    labels: Sequence[File], videos: Videos, start_ms: int, end_ms: int | None, **reading: Any
) -> str:
    """Draw the marks as a timeline, in SVG."""
    from engine.report.timeline import timeline_svg

    loaded = load(labels, videos=videos, **reading)
    return timeline_svg(loaded.viewings, loaded.durations_ms, start_ms, end_ms)


def _crowd(loaded: LoadedLabels, labels: Sequence[File], in_company: bool = False) -> list[Viewing]:
    crowd = [viewing for viewing in loaded.viewings if viewing.role == "crowd"]
    if not crowd:
        raise InputError(
            f"{name_of(labels)}: there is nobody to count. Only rows whose role is crowd, or empty, vote."
        )
    if in_company and not _has_company(crowd):
        several = len({viewing.annotator for viewing in crowd}) > 1
        remedy = "If they coded the same one, name it with {video}." if several else "Add the others' files."
        raise FileError(Notice(f"{name_of(labels)}: no video has two annotators to compare.", remedy))
    return crowd


def _has_company(viewings: list[Viewing]) -> bool:
    """Whether any video has two annotators.

    If so, its duration matters, as unmarked time affects their weights.
    """
    return len({(v.video, v.annotator) for v in viewings}) > len({v.video for v in viewings})
