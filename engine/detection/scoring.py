"""Predictions against the truth, pooled over all seen time, and beside the best trivial answer."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from engine.detection.detector import LabelPrediction
from engine.detection.label_set import LabelSet, Truths, marking_everything
from engine.detection.seconds import covered_ms, sureness
from engine.intervals import NO_TIME, Intervals
from engine.marks import Group, Track
from engine.metrics import Overlap, Score, Scores, compare, overlap

STRETCH_S = 2
"""Sureness is judged over stretches this long, since nobody can check less."""
SCORE_KEYS = list(Scores(*[Score(0, 0, 0)] * len(Scores._fields)).as_dict())
GROUP_KEYS = ["accuracy", "segment_f1", "errors_in_least_sure_third"]


class TestedVideo(NamedTuple):
    """One video, or one stretch of it. A label that was not predicted counts as nothing marked."""

    predictions: Mapping[str, LabelPrediction]
    truth: Truths

    def pair(self, label: str) -> tuple[Track, Track]:
        truth = self.truth.get(label, Track(NO_TIME, NO_TIME))
        found = self.predictions.get(label)
        return found.track(truth.seen).within(truth.seen) if found else Track(NO_TIME, truth.seen), truth


def pooled_scores(tested: Sequence[TestedVideo], labels: LabelSet) -> dict[str, Any]:
    """Each label's and each group's figures, and their means. A figure that rests on nothing is None."""
    by_label = {label: label_scores(tested, label, labels) for label in labels.names}
    groups = [group_scores(tested, group) for group in labels.groups]
    means = mean_figures(by_label.values(), [*SCORE_KEYS, *["event_f1"] * bool(labels.points)])
    return means | mean_figures(groups, GROUP_KEYS if groups else []) | {"labels": by_label, "groups": groups}


def mean_figures(rows: Iterable[Mapping[str, Any]], keys: Iterable[str]) -> dict[str, float | None]:
    rows = list(rows)
    known = {key: [row[key] for row in rows if row.get(key) is not None] for key in keys}
    return {key: fmean(values) if values else None for key, values in known.items()}


def label_scores(tested: Sequence[TestedVideo], label: str, labels: LabelSet) -> dict[str, Any]:
    """`trivial` is the F1 of marking everything: all the time, or a point every two seconds."""
    found, truth = end_to_end([each.pair(label) for each in tested])
    if label in labels.points:
        figures: dict[str, Any] = {"event_f1": overlap(found, truth).f1}
    else:
        figures = (
            compare(found, truth).as_dict() if found.marked or truth.marked else dict.fromkeys(SCORE_KEYS)
        )
    basis = {"seen_s": truth.seen.total_ms / 1000, "events": len(truth.marked) + len(truth.points_ms)}
    always = marking_everything(truth.seen, label in labels.points)
    return figures | basis | {"trivial": overlap(always, truth).f1}


def group_scores(tested: Sequence[TestedVideo], group: Group) -> dict[str, Any]:
    """Over the time in which the truth is known. `trivial` is the accuracy of the commonest label."""
    segments, stretches = [], [np.zeros((3, 0))]
    for each in tested:
        known = _known(each.truth, group)
        pairs = [[track.within(known) for track in each.pair(label)] for label in group]
        wrong = Intervals(
            part for ours, true in pairs for part in (ours.marked - true.marked) | (true.marked - ours.marked)
        )
        segments += [_segments(*pair) for pair in pairs]
        scores = [each.predictions[label].scores for label in group if label in each.predictions]
        stretches.append(_stretches(np.array(scores), known, wrong))
    sure, seen_ms, wrong_ms = np.hstack(stretches)
    matched = Overlap.total(segments)
    return {
        "labels": list(group),
        "accuracy": float(1 - wrong_ms.sum() / seen_ms.sum()) if seen_ms.any() else None,
        "segment_f1": matched.f1,
        "errors_in_least_sure_third": _in_least_sure_third(sure, seen_ms, wrong_ms),
        "seen_s": float(seen_ms.sum()) / 1000,
        "events": matched.theirs,
        "trivial": commonest([each.truth for each in tested], group)[1],
    }


def commonest(truths: Sequence[Truths], group: Group) -> tuple[str | None, float | None]:
    """The label that holds for the longest, or None if that is none of them, and its share of the time."""
    totals_ms: dict[str | None, int] = {
        label: sum(truth[label].marked.total_ms for truth in truths if label in truth) for label in group
    }
    known_ms = sum(_known(truth, group).total_ms for truth in truths)
    totals_ms[None] = known_ms - sum(totals_ms.values())
    label = max(totals_ms, key=totals_ms.__getitem__)
    return label, totals_ms[label] / known_ms if known_ms else None


def end_to_end(pairs: Sequence[tuple[Track, Track]]) -> tuple[Track, Track]:
    """Each side's tracks as one. The unseen time between them keeps their events from meeting."""
    lengths_ms = [max((part.end_ms for track in pair for part in track.seen), default=0) for pair in pairs]
    offsets_ms = np.cumsum([0, *(length_ms + 60_000 for length_ms in lengths_ms)]).tolist()

    def joined(side: int) -> Track:
        placed = [
            (pair[side].within(pair[side].seen), at_ms)
            for pair, at_ms in zip(pairs, offsets_ms, strict=False)
        ]
        return Track(
            Intervals((at_ms + start, at_ms + end) for track, at_ms in placed for start, end in track.marked),
            Intervals((at_ms + start, at_ms + end) for track, at_ms in placed for start, end in track.seen),
            tuple(at_ms + time_ms for track, at_ms in placed for time_ms in track.points_ms),
        )

    return joined(0), joined(1)


def _known(truth: Truths, group: Group) -> Intervals:
    """Where one of the group is marked, or all of it was looked for."""
    sought = [truth[label].seen if label in truth else NO_TIME for label in group]
    known = sought[0]
    for seen in sought[1:]:
        known &= seen
    return known | Intervals(part for label in group if label in truth for part in truth[label].marked)


def _segments(found: Track, truth: Track) -> Overlap:
    return Overlap(
        round(compare(found, truth).iou.recall * len(truth.marked)), len(found.marked), len(truth.marked)
    )


def _stretches(scores: np.ndarray, known: Intervals, wrong: Intervals) -> np.ndarray:
    """For each stretch of a video: how sure the model is, the time known and the time wrong."""
    seconds = -(-known[-1].end_ms // 1000) if known else 0
    sure = sureness(scores) if len(scores) else np.ones(1)
    tiles = np.arange(-(-seconds // STRETCH_S) * STRETCH_S).reshape(-1, STRETCH_S)
    edges_ms = 1000 * STRETCH_S * np.arange(len(tiles) + 1)
    times_ms = (covered_ms(time, edges_ms) for time in (known, wrong))
    return np.array([sure.take(tiles, mode="clip").mean(axis=1), *times_ms])


def _in_least_sure_third(sure: np.ndarray, seen_ms: np.ndarray, wrong_ms: np.ndarray) -> float | None:
    if not wrong_ms.any():
        return None
    _, level = np.unique(sure, return_inverse=True)  # equally sure stretches count alike
    seen_ms, wrong_ms = (np.append(0, np.bincount(level, each).cumsum()) for each in (seen_ms, wrong_ms))
    return float(np.interp(seen_ms[-1] / 3, seen_ms, wrong_ms) / wrong_ms[-1])
