"""Each person against a consensus, a recorder or a reference: the two tables of Su and Grauman (2016)."""

from array import array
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
from engine.metrics import Overlap, Scores, count_agreement, mean_scores, overlap

GUESSES = 10
KINDS = (
    *("others", "consensus", "recorder", "reference"),
    *("consensus_reference", "random_consensus", "random_recorder"),
)


class Comparisons:
    """One person's comparisons of one kind. A large study has half a million, so their counts are packed."""

    def __init__(self) -> None:
        self._videos: list[str] = []
        self._counts = array("q")

    def add(self, video: str, counts: np.ndarray) -> None:
        self._videos.append(video)
        self._counts.extend(counts.ravel().tolist())

    def counts(self, videos: Collection[str] | None = None) -> np.ndarray:
        """A table of `count_agreement` for each comparison, in all videos or in some."""
        tables = np.array(self._counts).reshape(len(self._videos), len(Scores._fields), -1)
        return tables if videos is None else tables[[video in videos for video in self._videos]]


class ByKind:
    """Comparisons, by their kind and the person who was compared."""

    def __init__(self) -> None:
        self._kinds: dict[str, dict[str, Comparisons]] = defaultdict(lambda: defaultdict(Comparisons))

    def compare(self, kind: str, who: str, video: str, ours: Track, sides: Sequence[Track | None]) -> None:
        """Add one comparison. It is skipped if neither side marked anything in the time that both saw."""
        for theirs in sides:
            if theirs and (counts := count_agreement(ours, theirs)).any():
                self._kinds[kind][who].add(video, counts)

    def means(self, videos: Collection[str] | None) -> dict[str, Scores]:
        found = {}
        for kind, people in self._kinds.items():
            counts = (person.counts(videos) for person in people.values())
            if each := [mean_scores(map(Scores.from_counts, rows)) for rows in counts if len(rows)]:
                found[kind] = mean_scores(each)
        return found

    def pooled(self, kind: str, who: str) -> Scores | None:
        counts = self._kinds[kind].get(who)
        return Scores.from_counts(counts.counts().sum(axis=0)) if counts else None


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
        self._comparisons = ByKind()
        self._people: dict[str, PersonTotals] = defaultdict(PersonTotals)

    def add(
        self, video: str, result: Consensus, recorders: Sequence[Track] = (), reference: Track | None = None
    ) -> None:
        self._tracks[video], self._recorders[video] = result.track, recorders
        self._comparisons.compare("consensus_reference", "", video, result.track, [reference])
        for ballot, lean in zip(result.votes.ballots, result.leans, strict=True):
            name, track = ballot.annotator, ballot.track
            others = result.of_others[name]
            # Where nobody else looked, the consensus is the person's own marks.
            sides: list[Sequence[Track | None]] = [
                [others],
                [result.track.within(others.seen)],
                recorders,
                [reference],
            ]
            for kind, theirs in zip(KINDS, sides, strict=False):
                self._comparisons.compare(kind, name, video, track, theirs)
            person = self._people[name]
            person.videos += 1
            person.seen_ms += track.seen.total_ms
            person.lean = Lean(*map(add, person.lean, lean))
            if result.candidates:
                person.points.append(overlap(track, others, result.rule.tolerance_ms))

    def scores(self, videos: Collection[str] | None = None) -> dict[str, Scores]:
        """By kind: the mean over each person's videos, and then over people."""
        return self._comparisons.means(videos)

    def figures(self, videos: Collection[str] | None = None) -> dict[str, Any]:
        """The figures of all videos, or only of the given ones."""
        scores = self.scores(videos) | self._guesses.means(videos)
        return {
            **_f1s(scores.get("others")),
            **{kind: _f1s(scores[kind]) for kind in KINDS[1:] if kind in scores},
            "statistics": _statistics([t for v, t in self._tracks.items() if videos is None or v in videos]),
        }

    def people(self) -> dict[str, dict[str, Any]]:
        """Each person's figures.

        Their videos are pooled, so that a nearly empty one cannot swing the result.
        """
        pooled = self._comparisons.pooled
        return {
            name: {
                "videos": person.videos,
                "seen_s": person.seen_ms / 1000,
                "compared_s": person.lean.shared_ms / 1000,
                "bias": bias([person.lean]),
                **_f1s(pooled("others", name)),
                **({"event_f1": Overlap.total(person.points).f1} if person.points else {}),
                **({"reference": _f1s(scores)} if (scores := pooled("reference", name)) else {}),
            }
            for name, person in sorted(self._people.items())
        }

    @cached_property
    def _guesses(self) -> ByKind:
        tracks = dict(sorted(self._tracks.items()))
        guesser, found = Guesser(tracks.values()), ByKind()
        for video, track in tracks.items():
            for guess in (guesser.guess(track.seen) for _ in range(GUESSES)):
                found.compare("random_consensus", "", video, guess, [track])
                found.compare("random_recorder", "", video, guess, self._recorders[video])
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
