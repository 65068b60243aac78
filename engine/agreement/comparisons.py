"""Each person against a consensus, a recorder or a reference: the two tables of Su and Grauman (2016)."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.agreement.guessing import Guesser
from engine.labels.bias import Lean, bias
from engine.labels.merging import Consensus
from engine.marks import Track
from engine.metrics import Overlap, Scores, count_agreement, mean_scores, overlap

GUESSES = 10
KINDS = (
    *("others", "consensus", "recorder", "reference"),
    *("consensus_reference", "random_consensus", "random_recorder"),
)


class Comparison(NamedTuple):
    kind: str
    who: str
    video: str
    counts: np.ndarray


@dataclass
class Person:
    videos: int = 0
    seen_ms: int = 0
    leans: list[Lean] = field(default_factory=list)
    points: list[Overlap] = field(default_factory=list)


class ComparisonTally:
    """Of one label. Add every video, and then ask for figures."""

    def __init__(self) -> None:
        self._tracks: dict[str, Track] = {}
        self._recorders: dict[str, Sequence[Track]] = {}
        self._comparisons: list[Comparison] = []
        self._people: dict[str, Person] = defaultdict(Person)

    def add(
        self, video: str, result: Consensus, recorders: Sequence[Track] = (), reference: Track | None = None
    ) -> None:
        self._tracks[video], self._recorders[video] = result.track, recorders
        self._comparisons += _compare("consensus_reference", "", video, result.track, [reference])
        for ballot, lean in zip(result.votes.ballots, result.leans, strict=True):
            name, own = ballot.annotator, ballot.track
            others = result.of_others[name]
            # Where nobody else looked, the consensus is the person's own marks.
            sides: list[Sequence[Track | None]] = [
                [others],
                [result.track.within(others.seen)],
                recorders,
                [reference],
            ]
            for kind, theirs in zip(KINDS, sides, strict=False):
                self._comparisons += _compare(kind, name, video, own, theirs)
            person = self._people[name]
            person.videos += 1
            person.seen_ms += own.seen.total_ms
            person.leans.append(lean)
            if result.candidates:
                person.points.append(overlap(own, others, result.rule.tolerance_ms))

    def scores(self, videos: Collection[str] | None = None) -> dict[str, Scores]:
        """By kind: the mean over each person's videos, and then over people."""
        return _means(own for own in self._comparisons if videos is None or own.video in videos)

    def figures(self, videos: Collection[str] | None = None) -> dict[str, Any]:
        """Of all videos, or of some."""
        scores = self.scores(videos) | _means(c for c in self._guesses if videos is None or c.video in videos)
        return {
            **_f1s(scores.get("others")),
            **{kind: _f1s(scores[kind]) for kind in KINDS[1:] if kind in scores},
            "statistics": _statistics([t for v, t in self._tracks.items() if videos is None or v in videos]),
        }

    def people(self) -> dict[str, dict[str, Any]]:
        """Pooled over a person's videos, so that a nearly empty one cannot swing their figures."""
        pooled: dict[tuple[str, str], np.ndarray] = {}
        for kind, who, _, counts in self._comparisons:
            pooled[kind, who] = pooled.get((kind, who), 0) + counts

        def f1s(kind: str, name: str) -> dict[str, float | None]:
            return _f1s(Scores.from_counts(pooled[kind, name]) if (kind, name) in pooled else None)

        return {
            name: {
                "videos": person.videos,
                "seen_s": person.seen_ms / 1000,
                "compared_s": sum(lean.shared_ms for lean in person.leans) / 1000,
                "bias": bias(person.leans),
                **f1s("others", name),
                **({"event_f1": Overlap.total(person.points).f1} if person.points else {}),
                **({"reference": f1s("reference", name)} if ("reference", name) in pooled else {}),
            }
            for name, person in sorted(self._people.items())
        }

    @cached_property
    def _guesses(self) -> list[Comparison]:
        tracks = dict(sorted(self._tracks.items()))
        guesser, found = Guesser(tracks.values()), list[Comparison]()
        for video, track in tracks.items():
            for guess in (guesser.guess(track.seen) for _ in range(GUESSES)):
                found += _compare("random_consensus", "", video, guess, [track])
                found += _compare("random_recorder", "", video, guess, self._recorders[video])
        return found


def _compare(
    kind: str, who: str, video: str, ours: Track, sides: Sequence[Track | None]
) -> Iterator[Comparison]:
    """Two sides that marked nothing in the time that both saw have not been compared."""
    for theirs in sides:
        if theirs and (counts := count_agreement(ours, theirs)).any():
            yield Comparison(kind, who, video, counts)


def _means(comparisons: Iterator[Comparison]) -> dict[str, Scores]:
    grouped: dict[str, dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for kind, who, _, counts in comparisons:
        grouped[kind][who].append(Scores.from_counts(counts))
    return {kind: mean_scores(map(mean_scores, people.values())) for kind, people in grouped.items()}


def _f1s(scores: Scores | None) -> dict[str, float | None]:
    return {f"{metric}_f1": getattr(scores, metric).f1 if scores else None for metric in Scores._fields}


def _statistics(tracks: list[Track]) -> dict[str, float | None]:
    """What the consensus looks like."""
    lengths_s = [item.length_ms / 1000 for track in tracks for item in track.marked]
    points = sum(len(track.points_ms) for track in tracks)
    seen_s = sum(track.seen.total_ms for track in tracks) / 1000
    quartiles_s = np.percentile(lengths_s, (25, 50, 75)).tolist() if lengths_s else None
    return {
        "videos": len(tracks),
        "seen_s": seen_s,
        "intervals": len(lengths_s),
        "points": points,
        "share": sum(lengths_s) / seen_s if seen_s and (lengths_s or not points) else None,
        "per_minute": 60 * (len(lengths_s) + points) / seen_s if seen_s else None,
        "median_s": quartiles_s and quartiles_s[1],
        "iqr_s": quartiles_s and quartiles_s[2] - quartiles_s[0],
    }
