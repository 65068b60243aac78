"""Agreement between the people themselves.

A tally takes one video at a time and keeps only sums, so a study need not be in memory at once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from engine.agreement.alpha import AnswerTally, alpha, vote_sums
from engine.agreement.estimates import Estimate, Statistic, mean_over_pairs, sum_by
from engine.agreement.events import event_f1, event_sums
from engine.agreement.icc import icc, icc_form
from engine.agreement.kappa import PairRows, kappa, state_sums
from engine.intervals import Intervals
from engine.labels.merging import Consensus
from engine.labels.rule import Rule
from engine.labels.votes import Votes
from engine.marks import Group

ENOUGH_VIDEOS = 10
"""With fewer, confidence intervals take minutes as their units, not videos."""
MINUTE_MS, WHOLE_VIDEO_MS = 60_000, 2**40
FEWEST_MARKS = 10
"""For a confidence interval: a few long marks fill many minutes, and are still only a few decisions."""
MOST_PEOPLE_PAIRED = 12


class Sums:
    """Rows of sums by video, block and pair of people, and the statistic that is made of them."""

    def __init__(self, statistic: Statistic) -> None:
        self.statistic = statistic
        self.people: dict[str, int] = {}
        self.videos: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    @property
    def block_ms(self) -> int:
        """The length of the blocks into which the next video is cut."""
        return MINUTE_MS if len(self.videos) < ENOUGH_VIDEOS else WHOLE_VIDEO_MS

    def add(self, video: str, rows: PairRows) -> None:
        if len(rows.sums):
            number = np.array([self.people.setdefault(name, len(self.people)) for name in rows.names])
            pairs = number[rows.first] << 32 | number[rows.second]
            self.videos[video] = _narrowed(rows.block), pairs, _narrowed(rows.sums)

    def estimate(self, videos: Collection[str], telling: "SampleUnits") -> Estimate:
        if not (chosen := [self.videos[video] for video in videos if video in self.videos]):
            return Estimate()
        blocks, pairs, sums = map(np.concatenate, zip(*chosen, strict=True))
        units = np.repeat(np.arange(len(chosen), dtype=np.int32), [len(block) for block, _, _ in chosen])
        if not telling.by_video:
            units = units * (int(blocks.max()) + 1) + blocks
        return mean_over_pairs(self.statistic, sums, pairs, units, telling.units)

    def by_pair(self) -> dict[tuple[str, str], float | None]:
        if not self.videos:
            return {}
        _, pairs, sums = map(np.concatenate, zip(*self.videos.values(), strict=True))
        pairs, sums = sum_by(pairs, sums.astype(float))
        names = list(self.people)
        return {
            (names[pair >> 32], names[pair & 0xFFFF_FFFF]): None if np.isnan(value) else value
            for pair, value in zip(pairs.tolist(), self.statistic(sums).tolist(), strict=True)
        }


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Convert to the smallest type that holds the values exactly, as a large crowd has millions of rows."""
    narrow = values.astype(np.min_scalar_type(int(values.max())))
    return narrow if (narrow == values).all() else values


class Compared(NamedTuple):
    """The part of a video that two or more people saw: its length, its marks, and its minutes with marks."""

    time_ms: int
    marks: int
    minutes: frozenset[int]


class SampleUnits(NamedTuple):
    """The units of a confidence interval, and how many of them hold a mark."""

    by_video: bool
    units: int

    @classmethod
    def of(cls, labels: Iterable[Mapping[str, Compared]]) -> "SampleUnits":
        compared = [(video, pairing) for label in labels for video, pairing in label.items()]
        by_video = len({video for video, _ in compared}) >= ENOUGH_VIDEOS
        units = {
            (video, 0 if by_video else minute) for video, pairing in compared for minute in pairing.minutes
        }
        return cls(
            by_video, len(units) if sum(pairing.marks for _, pairing in compared) >= FEWEST_MARKS else 0
        )


@dataclass
class LabelTally:
    compared: dict[str, Compared] = field(default_factory=dict)
    kappas: Sums = field(default_factory=lambda: Sums(kappa))
    events: Sums = field(default_factory=lambda: Sums(event_f1))
    alphas: Sums = field(default_factory=lambda: Sums(alpha))
    counts: dict[str, dict[str, float]] = field(default_factory=dict)
    totals_ms: dict[str, dict[str, float]] = field(default_factory=dict)
    answers: dict[str, AnswerTally] = field(default_factory=lambda: defaultdict(AnswerTally))
    has_intervals: bool = False
    has_points: bool = False

    def add(self, video: str, votes: Votes, tolerance_ms: int) -> None:
        self.has_intervals |= bool(votes.given.marks)
        self.has_points |= any(votes.given.points)
        seen = votes.count()[1]
        if not (seen > 1).any():
            return
        block_ms = self.kappas.block_ms
        self.kappas.add(video, state_sums([votes], block_ms)[0])
        self.events.add(video, event_sums(votes, tolerance_ms, block_ms))
        blocks, sums = vote_sums(votes, block_ms)
        self.alphas.add(video, PairRows([""], blocks, 0 * blocks, 0 * blocks, sums))

        (person, onsets_ms), people = votes.onsets, len(votes.names)
        company = seen[votes.edges_ms.searchsorted(onsets_ms, "right") - 1]
        compared_ms = onsets_ms[company > 1]
        minutes = frozenset((compared_ms // MINUTE_MS).tolist())
        self.compared[video] = Compared(int(votes.lengths_ms @ (seen > 1)), len(compared_ms), minutes)
        if (seen_by_all := seen == people).any():
            counts = np.bincount(person[company == people], minlength=people).tolist()
            totals_ms = votes.time_by_person_ms(seen_by_all)[0].tolist()
            self.counts[video] = dict(zip(votes.names, counts, strict=True))
            self.totals_ms[video] = dict(zip(votes.names, totals_ms, strict=True))

    def add_answers(self, result: Consensus, free_text: Collection[str]) -> None:
        if not result.votes.answers.questions and not result.candidates:
            return
        # A change of answers that only one person saw is a disagreement too.
        for agreed in result.finely_cut:
            for question in agreed.answers.keys() - free_text:
                self.answers[question].add(agreed.answers[question])

    def all_figures(self) -> dict[str, Any]:
        questions = {question: tally.figures() for question, tally in sorted(self.answers.items())}
        return self.figures() | {"pairs": self._pairs(), "questions": questions}

    def figures(self, videos: Collection[str] | None = None) -> dict[str, Any]:
        """The figures of all videos, or only of the given ones."""
        compared = {
            name: pairing for name, pairing in self.compared.items() if videos is None or name in videos
        }
        telling, rated = SampleUnits.of([compared]), [video for video in compared if video in self.counts]
        events = self.events.estimate(compared, telling)
        return {
            "kind": "point" if self.has_points and not self.has_intervals else "state",
            "double_coded_s": sum(pairing.time_ms for pairing in compared.values()) / 1000,
            "double_coded_videos": len(compared),
            "compared_marks": sum(pairing.marks for pairing in compared.values()),
            **self.kappas.estimate(compared, telling).as_dict("kappa"),
            **events._replace(low=events.low and max(0.0, events.low)).as_dict("event_f1"),
            **self.alphas.estimate(compared, telling).as_dict("alpha"),
            **icc([self.counts[video] for video in rated]).as_dict("icc_count"),
            **icc([self.totals_ms[video] for video in rated]).as_dict("icc_duration"),
            "icc_form": icc_form([self.counts[video] for video in rated]),
            "icc_videos": len(rated),
        }

    def _pairs(self) -> list[dict[str, Any]]:
        """The figures for each pair of coders. A crowd has too many pairs to read, and gets none."""
        if len(self.kappas.people) > MOST_PEOPLE_PAIRED:
            return []
        events = self.events.by_pair()
        return [
            {"annotators": list(pair), "kappa": value, "event_f1": events.get(pair)}
            for pair, value in sorted(self.kappas.by_pair().items())
        ]


class GroupTally:
    def __init__(self, labels: Group) -> None:
        self.labels, self.kappas = labels, Sums(kappa)
        self.confusion_ms = np.zeros((len(labels) + 1, len(labels) + 1))

    def add(self, video: str, votes: Mapping[str, Votes]) -> None:
        """Add one video. A label that was added after the video was coded counts as unseen in it."""
        states = [index for index, label in enumerate(self.labels) if label in votes]
        if not states:
            return
        rows, confusion_ms = state_sums([votes[self.labels[index]] for index in states], self.kappas.block_ms)
        states.append(len(self.labels))
        self.confusion_ms[np.ix_(states, states)] += confusion_ms
        size = len(self.confusion_ms)
        sums = np.zeros((len(rows.sums), 1 + 2 * size))
        sums[:, [0, *(1 + side + state for side in (0, size) for state in states)]] = rows.sums
        self.kappas.add(video, rows._replace(sums=sums))

    def figures(self, telling: SampleUnits) -> dict[str, Any]:
        return {
            "labels": list(self.labels),
            **self.kappas.estimate(self.kappas.videos, telling).as_dict("kappa"),
            "confusion": (self.confusion_ms / 1000).tolist() if self.kappas.videos else None,
        }


class CoderTally:
    """Every label and group of a study."""

    def __init__(self, rule: Rule, free_text: Collection[str]) -> None:
        self.rule, self.free_text = rule, free_text
        self.labels: dict[str, LabelTally] = defaultdict(LabelTally)
        self.groups = [GroupTally(group) for group in rule.groups]
        self.people: set[str] = set()
        self.coded_ms: dict[str, int] = {}
        self.double_coded_ms: dict[str, int] = {}

    def add(self, video: str, results: Mapping[str, Consensus]) -> None:
        votes = {label: result.votes for label, result in results.items()}
        for label, label_votes in votes.items():
            self.labels[label].add(video, label_votes, self.rule.tolerance_ms)
            self.labels[label].add_answers(results[label], self.free_text)
            self.people.update(label_votes.names)
        for group in self.groups:
            group.add(video, votes)
        self.coded_ms[video] = _seen_by(1, list(votes.values())).total_ms
        if double_coded := _seen_by(2, list(votes.values())):
            self.double_coded_ms[video] = double_coded.total_ms

    def figures(self) -> dict[str, Any]:
        def telling(group: Group) -> SampleUnits:
            return SampleUnits.of(self.labels[label].compared for label in group if label in self.labels)

        return {
            "annotators": len(self.people),
            "coded_s": sum(self.coded_ms.values()) / 1000,
            "coded_videos": len(self.coded_ms),
            "double_coded_s": sum(self.double_coded_ms.values()) / 1000,
            "double_coded_videos": len(self.double_coded_ms),
            "tolerance_s": self.rule.tolerance_ms / 1000,
            "labels": {name: label.all_figures() for name, label in sorted(self.labels.items())},
            "groups": [group.figures(telling(group.labels)) for group in self.groups],
        }


def _seen_by(people: int, labels: Sequence[Votes]) -> Intervals:
    """The time in which at least so many people looked for one and the same label."""
    return Intervals(stretch for votes in labels for stretch in votes.where(votes.count()[1] >= people))
