"""How far each person can be trusted, after Dawid and Skene (1979).

Each instant is truly marked or not. A person marks true time at their `hit` rate (sensitivity) and other
time at their `false_alarm` rate (1 - specificity). Expectation-maximisation alternates between the chance
that each instant is true, given the rates, and the rates, given those chances. A prior holds each
person near the study's typical one, unless their marks show that they ignore the video.

    reliability = fit_reliability(votes["walk"] for votes in collect_votes(viewings).values())
    reliability.of("ana").hit
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from engine.evidence import probability
from engine.labels.votes import SegmentRanges, Votes, per_person

ROUNDS = 15
PERSON_PRIOR = 16.0
"""Everyone starts as the study's typical person, with the weight of this many decisions."""
STUDY_PRIOR = 1.0
SPAMMER_PRIOR = 0.1
SPAMMER_ODDS = 0.001
"""Far below spammers' real share, as a mark or two that disagree must not be enough to count as one."""
RATE_FLOOR = 0.01
"""Nobody is so sure as to overrule any number of others."""


class Rates(NamedTuple):
    hit: float
    false_alarm: float


ASSUMED_RATES = Rates(hit=0.8, false_alarm=0.1)


@dataclass(frozen=True)
class Reliability:
    """For one label. With no arguments, what is assumed before anything was seen.

    `blind` names those whose marks are better explained by ignoring the video.
    """

    people: Mapping[str, Rates] = field(default_factory=dict)
    typical: Rates = ASSUMED_RATES
    prevalence: float = 0.4
    blind: tuple[str, ...] = ()

    def of(self, annotator: str) -> Rates:
        return self.people.get(annotator, self.typical)

    def weights(self, votes: Votes) -> np.ndarray:
        """For each person, what marking an instant adds to its log odds, and what merely seeing it adds."""
        rates = chain.from_iterable(map(self.of, votes.names))
        return _weights(*np.fromiter(rates, float).reshape(-1, 2).T).take(votes.name_of, axis=1)

    def log_odds(self, votes: Votes, weights: np.ndarray) -> np.ndarray:
        """For each segment, the log odds that it is true."""
        return _log_odds(votes.marked, votes.seen, weights, self.prevalence)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Reliability":
        """The inverse of `dataclasses.asdict`, after a trip through JSON."""
        people = {name: Rates(*rates) for name, rates in stored["people"].items()}
        return cls(people, Rates(*stored["typical"]), stored["prevalence"], tuple(stored.get("blind", ())))


def assumed_log_odds(marked: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The log odds that an event is true if `marked` of `seen` people of unknown reliability marked it."""
    for_marking, for_seeing = _weights(*np.array(ASSUMED_RATES))
    return marked * for_marking + seen * for_seeing


class VoteSample(NamedTuple):
    """All that the fit needs of one video's votes, which is far less than the marks behind them."""

    names: Sequence[str]
    marked: SegmentRanges
    seen: SegmentRanges
    decisions: np.ndarray

    @classmethod
    def of(cls, votes: Votes) -> "VoteSample":
        return cls(votes.names, votes.marked, votes.seen, _decisions(votes))


def fit_reliability(videos: Iterable[Votes]) -> Reliability:
    return fit_samples([VoteSample.of(votes) for votes in videos])


def fit_samples(videos: Sequence[VoteSample]) -> Reliability:
    names = sorted({name for video in videos for name in video.names})
    if len(names) < 2:
        return Reliability()
    number = {name: index for index, name in enumerate(names)}
    numbers = [np.array([number[name] for name in video.names]) for video in videos]
    marked = SegmentRanges.end_to_end([video.marked for video in videos], numbers)
    seen = SegmentRanges.end_to_end([video.seen for video in videos], numbers)

    marked_count, seen_count = (spans.per_segment() for spans in (marked, seen))
    # Time that only one person saw tells nothing about their reliability.
    evidence = np.concatenate([video.decisions for video in videos]) * (seen_count > 1)
    chance = marked_count / np.maximum(seen_count, 1)
    overall = Counts.of(marked, seen, evidence, len(names))
    attentive = np.ones(len(names))
    for _ in range(ROUNDS):
        true = Counts.of(marked, seen, evidence * chance, len(names))
        false = Counts(overall.marked - true.marked, overall.seen - true.seen)
        typical = Rates(
            true.pooled(attentive, ASSUMED_RATES.hit), false.pooled(attentive, ASSUMED_RATES.false_alarm)
        )
        hit, false_alarm, attentive = _personal_rates(true, false, typical)
        prevalence = float(_shrunk(true.seen.sum(), overall.seen.sum(), Reliability.prevalence, STUDY_PRIOR))
        prevalence = max(prevalence, _least_prevalence(overall.pooled(attentive, 0)))
        chance = probability(_log_odds(marked, seen, _weights(hit, false_alarm), prevalence))
    people = dict(zip(names, map(Rates, hit.tolist(), false_alarm.tolist()), strict=True))
    blind = tuple(names[index] for index in np.flatnonzero(attentive < 0.5))
    return Reliability(people, typical, prevalence, blind)


def _least_prevalence(marked_share: float) -> float:
    """A lower bound on the share of time that is true.

    Where people barely agree, the fit would call nearly all their marks false alarms. That is plausible only
    if they mark little, so the bound falls faster than their share.
    """
    return min(marked_share, 4 * marked_share**2, Reliability.prevalence)


def _decisions(votes: Votes) -> np.ndarray:
    """What each segment is worth as evidence.

    A long mark is one decision, not one a second. So a video is worth two decisions for each mark that a
    person who saw all of it would make, and two more, spread evenly over the time that was seen.
    """
    seen_ms = (votes.edges_ms[votes.seen.stop] - votes.edges_ms[votes.seen.first]).sum()
    stretches_and_marks = len(votes.seen.person) + len(votes.marked.person)
    return votes.lengths_ms * (2 * stretches_and_marks / max(seen_ms, 1))


class Counts(NamedTuple):
    """For each person, of the true or of the false decisions: how many they marked, and how many they saw."""

    marked: np.ndarray
    seen: np.ndarray

    @classmethod
    def of(cls, marked: SegmentRanges, seen: SegmentRanges, decisions: np.ndarray, people: int) -> "Counts":
        return cls(*per_person(decisions, people, marked, seen))

    def pooled(self, weights: np.ndarray, assumed: float) -> float:
        return float(
            _shrunk((weights * self.marked).sum(), (weights * self.seen).sum(), assumed, STUDY_PRIOR)
        )

    def rate(self, prior: float, strength: float) -> tuple[np.ndarray, np.ndarray]:
        """Each person's most likely rate, and its log likelihood less the cost of leaving the prior."""
        rate = _shrunk(self.marked, self.seen, prior, strength)
        straying = _fit(strength * prior, strength, prior) - _fit(strength * prior, strength, rate)
        return rate, _fit(self.marked, self.seen, rate) - straying


def _personal_rates(true: Counts, false: Counts, typical: Rates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each person's hit and false alarm rates, and the chance that they are attentive.

    An attentive person is much like the typical one. A spammer marks true and false time at one rate.
    """
    hit, true_fit = true.rate(typical.hit, PERSON_PRIOR)
    false_alarm, false_fit = false.rate(typical.false_alarm, PERSON_PRIOR)
    blind, blind_fit = Counts(true.marked + false.marked, true.seen + false.seen).rate(0.5, SPAMMER_PRIOR)
    attentive = probability(true_fit + false_fit - blind_fit - np.log(SPAMMER_ODDS))
    return blind + attentive * (hit - blind), blind + attentive * (false_alarm - blind), attentive


def _fit(marked: np.ndarray | float, seen: np.ndarray | float, rate: np.ndarray | float) -> np.ndarray:
    return marked * np.log(rate) + (seen - marked) * np.log(1 - rate)


def _shrunk(part: np.ndarray, whole: np.ndarray, prior: float, strength: float) -> np.ndarray:
    return np.clip((part + strength * prior) / (whole + strength), RATE_FLOOR, 1 - RATE_FLOOR)


def _weights(hit: np.ndarray, false_alarm: np.ndarray) -> np.ndarray:
    # Someone worse than chance is ignored, not inverted.
    false_alarm = np.minimum(false_alarm, hit)
    left = np.log((1 - hit) / (1 - false_alarm))
    # Multiples of a power of two add up exactly, in whatever order.
    return np.round(np.array((np.log(hit / false_alarm) - left, left)) * 2**16) / 2**16


def _log_odds(
    marked: SegmentRanges, seen: SegmentRanges, weights: np.ndarray, prevalence: float
) -> np.ndarray:
    return (
        marked.per_segment(weights[0]) + seen.per_segment(weights[1]) + np.log(prevalence / (1 - prevalence))
    )
