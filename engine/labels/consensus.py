"""Many people's marks on a video, merged into one answer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.labels.ballots import Durations
from engine.labels.majority import decide_by_majority
from engine.labels.votes import collect_votes
from engine.marks import Mark, Track, Viewing

MIN_LENGTH_MS = 1000


@dataclass(frozen=True, slots=True)
class Consensus:
    track: Track

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(Mark(*interval) for interval in self.track.marked)


def consensus(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    *,
    rule: str = "weighted",
    min_length_ms: int = MIN_LENGTH_MS,
) -> dict[str, Consensus]:
    return {
        video: Consensus(
            Track(
                decide_by_majority(votes, np.ones(len(votes.ballots)), min_length_ms),
                votes.where(votes.count()[1] > 0),
            )
        )
        for video, votes in collect_votes(viewings, durations).items()
    }
