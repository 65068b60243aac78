"""All the figures of agreement, as the JSON that commands print and that pages and reports are made from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from engine.agreement.coders import CoderTally
from engine.agreement.comparisons import ComparisonTally
from engine.labels.answers import free_text_questions
from engine.labels.merging import Consensus, merge
from engine.labels.rule import DEFAULT_RULE, Rule
from engine.labels.votes import collect_votes
from engine.marks import Durations, Role, Track, Viewing, by_video

Figures = dict[str, Any]
ConsensusByVideo = Iterable[tuple[str, Mapping[str, Consensus]]]
"""Each video with its consensus by label, such as `merge(...).items()`. It is gone through once."""


def agreement_of(
    viewings: Sequence[Viewing], durations: Durations | None = None, rule: Rule = DEFAULT_RULE, **others: Any
) -> Figures:
    """`agreement_figures` of viewings that are all at hand. `others` are its `reference` and `scenarios`."""
    results = merge(viewings, durations, rule).items()
    return agreement_figures(
        results, rule, recorders=viewings, free_text=free_text_questions(viewings), **others
    )


def coder_figures(
    results: ConsensusByVideo, rule: Rule = DEFAULT_RULE, free_text: Collection[str] = ()
) -> Figures:
    """Only the figures between the people themselves: kappa, event F1, alpha, the ICC and their answers."""
    tally = CoderTally(rule, free_text)
    for video, labels in results:
        tally.add(video, labels)
    return tally.figures()


def agreement_figures(
    results: ConsensusByVideo,
    rule: Rule = DEFAULT_RULE,
    *,
    recorders: Iterable[Viewing] = (),
    reference: Mapping[str, Mapping[str, Track]] | None = None,
    scenarios: Mapping[str, str] | None = None,
    free_text: Collection[str] = (),
    coded_on: Mapping[str, date] | None = None,
) -> Figures:
    """`coder_figures`, and each person against the consensus, the `recorders` and a `reference`.

    `scenarios` gives each video's, and `coded_on` the day on which its coding ended: with that, each label
    also has its `weeks`, by their Mondays. With one label, its figures also stand at the top level.
    """
    recorded = by_video(recorders, Role.RECORDER)
    coders = CoderTally(rule, free_text)
    comparisons: dict[str, ComparisonTally] = defaultdict(ComparisonTally)
    videos_of: dict[str, set[str]] = defaultdict(set)
    for video, labels in results:
        coders.add(video, labels)
        if scenarios and scenarios.get(video):
            videos_of[scenarios[video]].add(video)
        for label, result in labels.items():
            tracks = _recorders_tracks(recorded.get(video, ()), label, result.votes.duration_ms)
            comparisons[label].add(video, result, tracks, (reference or {}).get(video, {}).get(label))

    figures = coders.figures()
    for label, tally in comparisons.items():
        figures["labels"][label] |= tally.figures() | {
            "scenarios": {
                name: coders.labels[label].figures(videos) | tally.figures(videos)
                for name, videos in sorted(videos_of.items())
            },
            "people": tally.people(),
        }
        if len(weeks := _by_week(coders.labels[label].compared, coded_on or {})) > 1:
            figures["labels"][label]["weeks"] = {
                monday: coders.labels[label].figures(videos) for monday, videos in weeks.items()
            }
    return figures | next(iter(figures["labels"].values())) if len(comparisons) == 1 else figures


def _recorders_tracks(of_video: Sequence[Viewing], label: str, duration_ms: int) -> list[Track]:
    if not (viewings := [viewing for viewing in of_video if viewing.label == label]):
        return []
    video = viewings[0].video
    return collect_votes(viewings, {video: duration_ms}, Role.RECORDER)[video][label].given.tracks.each


def _by_week(videos: Iterable[str], coded_on: Mapping[str, date]) -> dict[str, set[str]]:
    weeks = defaultdict(set)
    for video in videos:
        if day := coded_on.get(video):
            weeks[(day - timedelta(day.weekday())).isoformat()].add(video)
    return dict(sorted(weeks.items()))
