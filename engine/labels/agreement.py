"""How far people agree: the two tables of Su and Grauman (2016), and the figures that they lack."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from engine.agreement.guessing import Guesser
from engine.labels.alpha import Alpha, AnswerAgreement, alpha_of_answers, alpha_over_time
from engine.labels.ballots import Durations, by_video, cast_ballots, with_all_durations
from engine.labels.consensus import Consensus, consensus
from engine.labels.support import free_text_questions
from engine.marks import Role, Track, Viewing
from engine.metrics import Scores, compare, mean_scores

GUESSES = 10


class Statistics(NamedTuple):
    """What the consensus looks like."""

    videos: int
    seen_s: float
    intervals: int
    share: float
    per_minute: float
    median_s: float | None
    iqr_s: float | None


@dataclass(frozen=True)
class Summary:
    """The figures of a set of videos. A comparison is None where there was nothing to compare.

    `others`, `consensus`, `recorder` and `reference` compare each person with that side, and are averaged
    over a person's videos and then over people.
    """

    statistics: Statistics
    alpha: Alpha
    others: Scores | None
    consensus: Scores | None
    recorder: Scores | None
    reference: Scores | None
    consensus_reference: Scores | None
    random_consensus: Scores | None
    random_recorder: Scores | None


COMPARISONS = tuple(field.name for field in fields(Summary))[2:]


class Person(NamedTuple):
    """`bias` is the share of time that they marked, less the share that the others did."""

    videos: int
    seen_s: float
    others: Scores | None
    reference: Scores | None
    bias: float | None


@dataclass(frozen=True)
class Agreement:
    overall: Summary
    scenarios: dict[str, Summary]
    people: dict[str, Person]
    questions: dict[str, AnswerAgreement]

    def as_dict(self) -> dict[str, Any]:
        """For JSON. The overall figures stand at the top level."""
        return _summary_dict(self.overall) | {
            "scenarios": {name: _summary_dict(summary) for name, summary in self.scenarios.items()},
            "people": {name: _person_dict(person) for name, person in self.people.items()},
            "questions": {name: figures._asdict() for name, figures in self.questions.items()},
        }


class Comparison(NamedTuple):
    kind: str
    who: str
    video: str
    scores: Scores


def agreement(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    *,
    rule: str = "weighted",
    scenarios: Mapping[str, str] | None = None,
    reference: Mapping[str, Track] | None = None,
) -> Agreement:
    """`scenarios` gives each video's scenario, and `reference` an outside truth to compare people with."""
    viewings = list(viewings)
    durations = with_all_durations(viewings, durations)
    return measure(
        consensus(viewings, durations, rule=rule),
        recorder_tracks(viewings, durations),
        reference or {},
        scenarios or {},
        free_text_questions(viewings),
    )


def recorder_tracks(viewings: Iterable[Viewing], durations: Durations) -> dict[str, list[Track]]:
    return {
        video: [ballot.track for ballot in cast_ballots(own, durations[video])]
        for video, own in by_video(viewings, Role.RECORDER).items()
    }


def measure(
    results: Mapping[str, Consensus],
    recorders: Mapping[str, list[Track]],
    reference: Mapping[str, Track],
    scenarios: Mapping[str, str],
    free_text: Collection[str],
) -> Agreement:
    """The agreement behind a consensus that is already at hand."""
    results = dict(sorted(results.items()))
    guesser = Guesser(result.track for result in results.values())
    comparisons = [
        Comparison(kind, who, video, compare(ours, theirs))
        for video, result in results.items()
        for kind, who, ours, theirs in _pairs(result, recorders.get(video, []), reference.get(video), guesser)
        if theirs and ours.seen & theirs.seen
    ]

    def summary(videos: Collection[str]) -> Summary:
        return _summarise([results[video] for video in videos], [c for c in comparisons if c.video in videos])

    groups: dict[str, dict[str, None]] = defaultdict(dict)
    for video in results:
        if scenarios.get(video):
            groups[scenarios[video]][video] = None
    return Agreement(
        summary(results),
        {scenario: summary(videos) for scenario, videos in sorted(groups.items())},
        _people(results.values(), comparisons),
        _questions(results.values(), free_text),
    )


def _pairs(
    result: Consensus, recorders: list[Track], reference: Track | None, guesser: Guesser
) -> Iterator[tuple[str, str, Track, Track | None]]:
    """The kind of each comparison on one video, whose it is, and its two sides."""
    for ballot in result.votes.ballots:
        name, track = ballot.annotator, ballot.track
        yield "others", name, track, result.of_others[name]
        yield "consensus", name, track, result.track
        yield "reference", name, track, reference
        yield from (("recorder", name, track, recorder) for recorder in recorders)
    yield "consensus_reference", "", result.track, reference
    for guess in (guesser.guess(result.track.seen) for _ in range(GUESSES)):
        yield "random_consensus", "", guess, result.track
        yield from (("random_recorder", "", guess, recorder) for recorder in recorders)


def _means(comparisons: Iterable[Comparison]) -> dict[str, dict[str, Scores]]:
    """By kind and person, the mean over videos."""
    grouped: dict[str, dict[str, list[Scores]]] = {kind: defaultdict(list) for kind in COMPARISONS}
    for comparison in comparisons:
        grouped[comparison.kind][comparison.who].append(comparison.scores)
    return {kind: {who: mean_scores(own) for who, own in people.items()} for kind, people in grouped.items()}


def _summarise(results: list[Consensus], comparisons: list[Comparison]) -> Summary:
    return Summary(
        _statistics([result.track for result in results]),
        alpha_over_time([result.votes for result in results]),
        **{kind: mean_scores(own.values()) if own else None for kind, own in _means(comparisons).items()},
    )


def _statistics(tracks: list[Track]) -> Statistics:
    lengths_s = [item.length_ms / 1000 for track in tracks for item in track.marked]
    seen_s = sum(track.seen.total_ms for track in tracks) / 1000
    if not lengths_s:
        return Statistics(len(tracks), seen_s, 0, 0.0, 0.0, None, None)
    low_s, median_s, high_s = np.percentile(lengths_s, (25, 50, 75)).tolist()
    count = len(lengths_s)
    return Statistics(
        len(tracks), seen_s, count, sum(lengths_s) / seen_s, 60 * count / seen_s, median_s, high_s - low_s
    )


def bias(pairs: Iterable[tuple[Track, Track]]) -> float | None:
    """Over (a person's, the others') tracks: how much more of the time that both saw the person marked."""
    excess_ms = shared_ms = 0
    for own, others in pairs:
        shared = own.seen & others.seen
        excess_ms += (own.marked & shared).total_ms - (others.marked & shared).total_ms
        shared_ms += shared.total_ms
    return excess_ms / shared_ms if shared_ms else None


def _people(results: Iterable[Consensus], comparisons: list[Comparison]) -> dict[str, Person]:
    pairs = defaultdict(list)
    for result in results:
        for ballot in result.votes.ballots:
            pairs[ballot.annotator].append((ballot.track, result.of_others[ballot.annotator]))
    means = _means(c for c in comparisons if c.kind in ("others", "reference"))
    return {
        name: Person(
            videos=len(own),
            seen_s=sum(track.seen.total_ms for track, _ in own) / 1000,
            others=means["others"].get(name),
            reference=means["reference"].get(name),
            bias=bias(own),
        )
        for name, own in sorted(pairs.items())
    }


def _questions(results: Iterable[Consensus], free_text: Collection[str]) -> dict[str, AnswerAgreement]:
    tallies = defaultdict(list)
    for result in results:
        for agreed in result.intervals:
            for question, tally in agreed.answers.items():
                tallies[question].append(tally)
    return {question: alpha_of_answers(own) for question, own in tallies.items() if question not in free_text}


def _f1s(scores: Scores | None) -> dict[str, float | None]:
    return {f"{metric}_f1": getattr(scores, metric).f1 if scores else None for metric in Scores._fields}


def _summary_dict(summary: Summary) -> dict[str, Any]:
    figures = dict(zip(("alpha", "alpha_low", "alpha_high"), summary.alpha, strict=True))
    comparisons = {kind: _f1s(scores) for kind in COMPARISONS[1:] if (scores := getattr(summary, kind))}
    return {**figures, **_f1s(summary.others), **comparisons, "statistics": summary.statistics._asdict()}


def _person_dict(person: Person) -> dict[str, Any]:
    figures = {"videos": person.videos, "seen_s": person.seen_s, "bias": person.bias, **_f1s(person.others)}
    return figures | ({"reference": _f1s(person.reference)} if person.reference else {})
