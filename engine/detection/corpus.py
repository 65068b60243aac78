"""Videos together with what people said about them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from engine.detection.footage import Footage
from engine.labels.consensus import MIN_LENGTH_MS
from engine.labels.truth import truth_by_video
from engine.marks import Track, Viewing


@dataclass(frozen=True)
class Corpus:
    """Every viewing is of one of the videos."""

    videos: Sequence[Footage]
    viewings: Sequence[Viewing]
    rule: str = "weighted"
    min_length_ms: int = MIN_LENGTH_MS

    @property
    def durations(self) -> dict[str, int]:
        return {video.name: video.duration_ms for video in self.videos}

    @cached_property
    def truth(self) -> dict[str, Track]:
        return truth_by_video(self.viewings, self.durations, rule=self.rule, min_length_ms=self.min_length_ms)

    @property
    def labelled(self) -> list[tuple[Footage, Track]]:
        pairs = [(video, self.truth[video.name]) for video in self.videos if video.name in self.truth]
        return [(video, truth) for video, truth in pairs if truth.seen]

    def only(self, names: Collection[str]) -> Corpus:
        """Its consensus is taken afresh, since the weight of a person's vote depends on every video."""
        return replace(
            self,
            videos=[video for video in self.videos if video.name in names],
            viewings=[viewing for viewing in self.viewings if viewing.video in names],
        )
