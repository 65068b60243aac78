"""Predictions against the truth, for every label: the figures of `linger score`."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from engine.intervals import Intervals
from engine.labels.labelling import Labelling
from engine.labels.rule import DEFAULT_RULE, Rule
from engine.labels.truth import find_truth
from engine.marks import Durations, Mark, Track, Viewing, by_label, by_video
from engine.metrics import Overlap, Score, Scores, compare_each, match_times, mean_scores, pair_videos
from engine.ranking import count_matches, mean_average_precision

log = logging.getLogger(__name__)

METRICS = (*Scores._fields, "event")
KEYS = (*(f"{metric}_{part}" for metric in METRICS for part in Score._fields), "map")


def score_figures(
    predicted: Sequence[Viewing],
    truth: Sequence[Viewing],
    durations: Durations | None = None,
    rule: Rule = DEFAULT_RULE,
) -> dict[str, Any]:
    """`labels` has the figures of each of the truth's labels, and the top level their mean."""
    ours, theirs = (find_truth(side, durations, rule, free_text=()) for side in (predicted, truth))
    videos = pair_videos(
        *({video: _all_seen(by_label) for video, by_label in side.items()} for side in (ours, theirs))
    )
    names = sorted({label for labels in theirs.values() for label in labels})
    if unknown := sorted(
        {viewing.label for viewing in predicted if viewing.marks or viewing.points} - set(names)
    ):
        log.warning(
            "The truth has no label %s, so those predictions are left out.", ", ".join(map(repr, unknown))
        )

    scored = any(mark.score is not None for viewing in predicted for mark in viewing.marks)
    given, labels = (by_label(predicted), by_label(truth)), {}
    for label in names:
        pairs = {
            video: _shared(ours.get(video, {}).get(label, Labelling(track.seen)), theirs[video][label])
            for video, (track, _) in videos.items()
            if label in theirs[video]
        }
        pairs = {video: pair for video, pair in pairs.items() if pair[0].seen}
        instances = (
            _instances(by_label.get(label, ()), {video: pair[side] for video, pair in pairs.items()})
            for side, by_label in enumerate(given)
        )
        labels[label] = _figures(list(pairs.values()), rule.tolerance_ms, alone=len(names) == 1)
        labels[label]["map"] = mean_average_precision(*instances) if scored else None
    means = {key: _mean(label_scores[key] for label_scores in labels.values()) for key in KEYS}
    return means | {"videos": len(videos), "labels": labels}


def _all_seen(labels: Mapping[str, Labelling]) -> Track:
    return Track(Intervals(), Intervals(stretch for track in labels.values() for stretch in track.seen))


def _shared(ours: Labelling, theirs: Labelling) -> tuple[Labelling, Labelling]:
    seen = ours.seen & theirs.seen
    return ours.within(seen), theirs.within(seen)


def _instances(viewings: Iterable[Viewing], merged: Mapping[str, Labelling]) -> dict[str, Sequence[Mark]]:
    """A video's marks as its only viewing gives them, where even two that touch are two instances."""
    given = by_video(viewings)
    return {
        video: [mark for mark in given[video][0].marks if time.seen.overlapping(mark.interval)]
        if len(given.get(video, ())) == 1
        else time.marks
        for video, time in merged.items()
    }


def _figures(pairs: Sequence[tuple[Labelling, Labelling]], tolerance_ms: int, alone: bool) -> dict[str, Any]:
    """Rightly finding nothing in a video scores 1 if the label is `alone`.

    In a scheme most labels are absent from most videos, and a model would score well by finding nothing.
    """
    marked = [pair for pair in pairs if any(side.marks for side in pair)]
    scores = list(_compare(pairs if alone and marked else marked))
    events = Overlap.total(_match_events(*pair, tolerance_ms) for pair in pairs)
    figures: dict[str, Any] = dict.fromkeys(KEYS) | (mean_scores(scores).as_dict() if scores else {})
    if events.f1 is not None:
        score = Score.from_counts(events.both, events.ours, events.both, events.theirs)
        figures |= {f"event_{part}": value for part, value in score._asdict().items()}
    return figures | {
        "videos": len(scores or pairs),
        "predicted_marks": events.ours,
        "true_marks": events.theirs,
    }


def _compare(pairs: Sequence[tuple[Labelling, Labelling]]) -> Iterator[Scores]:
    """For `iou`, marks that overlap are separate instances."""
    all_tracks = [(ours.track, theirs.track) for ours, theirs in pairs]
    for (ours, theirs), tracks, scores in zip(pairs, all_tracks, compare_each(all_tracks), strict=True):
        if [len(track.marked) for track in tracks] == [len(ours.marks), len(theirs.marks)]:
            yield scores
        else:
            matches = count_matches(ours.marks, theirs.marks)
            yield scores._replace(iou=Score.from_counts(matches, len(ours.marks), matches, len(theirs.marks)))


def _match_events(ours: Labelling, theirs: Labelling, tolerance_ms: int) -> Overlap:
    first, second = (
        sorted([*(mark.start_ms for mark in side.marks), *side.track.points_ms]) for side in (ours, theirs)
    )
    return Overlap(len(match_times(first, second, tolerance_ms)), len(first), len(second))


def _mean(values: Iterable[float | None]) -> float | None:
    return fmean(known) if (known := [value for value in values if value is not None]) else None
