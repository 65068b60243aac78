"""Each person against a consensus, a recorder or a reference: the two tables of Su and Grauman (2016)."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.agreement.guessing import Guesser
from engine.labels.merging import Consensus, Lean
from engine.marks import Track
from engine.metrics import Overlap, Scores, count_agreement, overlap_each, scores_of
from engine.track_rows import TrackRows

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
        self._waiting: list[tuple[TrackRows, TrackRows]] = []
        self._whose: list[int] = []  # the person and the video of each pair that waits
        self._where: list[int] = []
        self._counted: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, names: Sequence[str], video: str, ours: TrackRows, theirs: TrackRows) -> None:
        """Add a pair of tracks for each name."""
        self._whose += [self._people.setdefault(name, len(self._people)) for name in names]
        self._where += [self._videos.setdefault(video, len(self._videos))] * len(names)
        self._waiting.append((ours, theirs))
        if len(self._whose) >= PAIRS_AT_ONCE:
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
            counts = count_agreement(*map(TrackRows.concatenate, zip(*self._waiting, strict=True)))
            telling = counts.any(axis=(1, 2))
            self._counted.append((np.array((self._whose, self._where), np.int32).T[telling], counts[telling]))
            self._waiting, self._whose, self._where = [], [], []
        return self._counted


class PersonTotals(NamedTuple):
    """Sums over a person's videos. The last three are those of their `Lean`."""

    videos: float
    seen_ms: float
    own_ms: float
    others_ms: float
    shared_ms: float


class ComparisonTally:
    """Collects the comparisons for one label. Add every video, and then ask for the figures."""

    def __init__(self) -> None:
        self._tracks: dict[str, Track] = {}
        self._recorders: dict[str, Sequence[Track]] = {}
        self._comparisons: dict[str, Comparisons] = defaultdict(Comparisons)
        self._totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(PersonTotals._fields)))
        self._points: dict[str, list[Overlap]] = defaultdict(list)

    def add(
        self, video: str, result: Consensus, recorders: Sequence[Track] = (), reference: Track | None = None
    ) -> None:
        self._tracks[video], self._recorders[video] = result.track, recorders
        names, given, others = result.votes.names, result.votes.given.tracks, result.of_others
        self._comparisons["others"].add(names, video, given, others)
        # Where nobody else looked, the consensus is the person's own marks.
        self._comparisons["consensus"].add(names, video, given, others.excerpts_of(result.track))
        for recorder in recorders:
            self._comparisons["recorder"].add(names, video, given, given.excerpts_of(recorder))
        if reference:
            self._comparisons["reference"].add(names, video, given, given.excerpts_of(reference))
            sides = TrackRows.of([result.track]), TrackRows.of([reference])
            self._comparisons["consensus_reference"].add([""], video, *sides)

        totals = np.column_stack((np.ones(len(names)), given.seen.totals_ms(len(names)), result.leans))
        for name, row in zip(names, totals, strict=True):
            self._totals[name] += row
        if result.candidates:
            for name, points in zip(
                names, overlap_each(given, others, result.rule.tolerance_ms), strict=True
            ):
                self._points[name].append(points)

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
        people = {name: PersonTotals(*totals.tolist()) for name, totals in sorted(self._totals.items())}
        return {
            name: {
                "videos": int(person.videos),
                "seen_s": person.seen_ms / 1000,
                "compared_s": person.shared_ms / 1000,
                "bias": Lean(*person[2:]).bias,
                **_f1s(others.get(name)),
                **({"event_f1": Overlap.total(self._points[name]).f1} if name in self._points else {}),
                **({"reference": _f1s(reference[name])} if name in reference else {}),
            }
            for name, person in people.items()
        }

    @cached_property
    def _guesses(self) -> dict[str, Comparisons]:
        videos, nobody = sorted(self._tracks), [""] * GUESSES
        tracks = TrackRows.of([self._tracks[video] for video in videos])
        guesser, found = Guesser(tracks), defaultdict[str, Comparisons](Comparisons)
        for number, video in enumerate(videos):
            copies = tracks.take(np.full(GUESSES, number))
            guesses = guesser.guess(copies)
            found["random_consensus"].add(nobody, video, guesses, copies)
            for recorder in self._recorders[video]:
                found["random_recorder"].add(nobody, video, guesses, guesses.excerpts_of(recorder))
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
