"""Each person against a consensus, a recorder or a reference: the two tables of Su and Grauman (2016)."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import add
from typing import Any

import numpy as np

from engine.agreement.guessing import Guesser
from engine.labels.merging import Consensus, Lean, bias
from engine.marks import Track
from engine.metrics import Overlap, Scores, count_agreement, overlap, scores_of

GUESSES = 10
PAIRS_AT_ONCE = 500
KINDS = (
    *("others", "consensus", "recorder", "reference"),
    *("consensus_reference", "random_consensus", "random_recorder"),
)


class Comparisons:
    """Comparisons of one kind. A large study has half a million, so they are counted many at a time."""

    def __init__(self) -> None:
        self._people: dict[str, int] = {}
        self._videos: dict[str, int] = {}
        self._waiting: list[tuple[Track, Track]] = []
        self._whose: list[tuple[int, int]] = []  # the person and the video of each that waits
        self._counted: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, who: str, video: str, ours: Track, theirs: Track) -> None:
        person = self._people.setdefault(who, len(self._people))
        self._whose.append((person, self._videos.setdefault(video, len(self._videos))))
        self._waiting.append((ours, theirs))
        if len(self._waiting) == PAIRS_AT_ONCE:
            self._count()

    def mean(self, videos: Collection[str] | None) -> Scores | None:
        """The mean over each person's videos, and then over people."""
        is_chosen = np.array([videos is None or video in videos for video in self._videos], bool)
        sums, taken = np.zeros((len(self._people), len(Scores._fields), 3)), np.zeros(len(self._people))
        for whose, counts in self._count():
            chosen = is_chosen[whose[:, 1]]
            np.add.at(sums, whose[chosen, 0], scores_of(counts[chosen]))
            np.add.at(taken, whose[chosen, 0], 1)
        if not taken.any():
            return None
        return Scores.of((sums[taken > 0] / taken[taken > 0, None, None]).mean(axis=0))

    def pooled(self) -> dict[str, Scores]:
        """Each person's scores, with their videos taken as one."""
        totals = np.zeros((len(self._people), len(Scores._fields), 4), np.int64)
        for whose, counts in self._count():
            np.add.at(totals, whose[:, 0], counts)
        tables = zip(self._people, totals, scores_of(totals), strict=True)
        return {who: Scores.of(table) for who, total, table in tables if total.any()}

    def _count(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """All comparisons so far, but for those where neither side marked anything that both saw."""
        if self._waiting:
            counts = count_agreement(self._waiting)
            telling = counts.any(axis=(1, 2))
            self._counted.append((np.array(self._whose, np.int32)[telling], counts[telling]))
            self._waiting, self._whose = [], []
        return self._counted


@dataclass
class PersonTotals:
    videos: int = 0
    seen_ms: int = 0
    lean: Lean = field(default_factory=lambda: Lean(0, 0, 0))
    points: list[Overlap] = field(default_factory=list)


class ComparisonTally:
    """Collects the comparisons for one label. Add every video, and then ask for the figures."""

    def __init__(self) -> None:
        self._tracks: dict[str, Track] = {}
        self._recorders: dict[str, Sequence[Track]] = {}
        self._comparisons: dict[str, Comparisons] = defaultdict(Comparisons)
        self._people: dict[str, PersonTotals] = defaultdict(PersonTotals)

    def add(
        self, video: str, result: Consensus, recorders: Sequence[Track] = (), reference: Track | None = None
    ) -> None:
        self._tracks[video], self._recorders[video] = result.track, recorders
        references = [reference] if reference else []
        for track in references:
            self._comparisons["consensus_reference"].add("", video, result.track, track)
        for ballot, lean in zip(result.votes.ballots, result.leans, strict=True):
            name, track = ballot.annotator, ballot.track
            others = result.of_others[name]
            # Where nobody else looked, the consensus is the person's own marks.
            sides = [others], [result.track.within(others.seen)], recorders, references
            for kind, side in zip(KINDS, sides, strict=False):
                for theirs in side:
                    self._comparisons[kind].add(name, video, track, theirs)
            person = self._people[name]
            person.videos += 1
            person.seen_ms += track.seen.total_ms
            person.lean = Lean(*map(add, person.lean, lean))
            if result.candidates:
                person.points.append(overlap(track, others, result.rule.tolerance_ms))

    def figures(self, videos: Collection[str] | None = None) -> dict[str, Any]:
        """The figures of all videos, or only of the given ones."""
        scores = {kind: of_kind.mean(videos) for kind, of_kind in (self._comparisons | self._guesses).items()}
        return {
            **_f1s(scores.get("others")),
            **{kind: _f1s(scores[kind]) for kind in KINDS[1:] if scores.get(kind)},
            "statistics": _statistics([t for v, t in self._tracks.items() if videos is None or v in videos]),
        }

    def people(self) -> dict[str, dict[str, Any]]:
        """Each person's figures.

        Their videos are pooled, so that a nearly empty one cannot swing the result.
        """
        others, reference = (self._comparisons[kind].pooled() for kind in ("others", "reference"))
        return {
            name: {
                "videos": person.videos,
                "seen_s": person.seen_ms / 1000,
                "compared_s": person.lean.shared_ms / 1000,
                "bias": bias([person.lean]),
                **_f1s(others.get(name)),
                **({"event_f1": Overlap.total(person.points).f1} if person.points else {}),
                **({"reference": _f1s(reference[name])} if name in reference else {}),
            }
            for name, person in sorted(self._people.items())
        }

    @cached_property
    def _guesses(self) -> dict[str, Comparisons]:
        tracks = dict(sorted(self._tracks.items()))
        guesser, found = Guesser(tracks.values()), defaultdict[str, Comparisons](Comparisons)
        for video, track in tracks.items():
            for guess in (guesser.guess(track.seen) for _ in range(GUESSES)):
                found["random_consensus"].add("", video, guess, track)
                for recorder in self._recorders[video]:
                    found["random_recorder"].add("", video, guess, recorder)
        return found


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
