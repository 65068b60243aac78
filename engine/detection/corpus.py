"""Videos together with what people said about them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from engine.detection.describing import Labelled
from engine.detection.footage import Footage
from engine.detection.label_set import LabelSet
from engine.labels.rule import DEFAULT_RULE, Rule
from engine.labels.truth import true_tracks
from engine.marks import Role, Track, Viewing


@dataclass(frozen=True)
class Corpus:
    """Training data: videos and their viewings. Every viewing belongs to one of the videos."""

    videos: Sequence[Footage]
    viewings: Sequence[Viewing]
    rule: Rule = DEFAULT_RULE

    @property
    def durations(self) -> dict[str, int]:
        return {video.name: video.duration_ms for video in self.videos}

    @cached_property
    def truth(self) -> dict[str, dict[str, Track]]:
        """The truth by video and label, without the blind stretches, which are kept for measuring models."""
        taught = (viewing for viewing in self.viewings if viewing.role != Role.BLIND)
        return true_tracks(taught, self.durations, self.rule)

    @property
    def labels(self) -> LabelSet:
        return LabelSet.of(list(self.truth.values()), self.rule.groups)

    @property
    def labelled(self) -> list[Labelled]:
        pairs = [(video, self.truth.get(video.name, {})) for video in self.videos]
        return [(video, truth) for video, truth in pairs if any(track.seen for track in truth.values())]

    def only(self, names: Collection[str]) -> Corpus:
        """The corpus of some of the videos.

        Its consensus is computed again, as people's weights depend on all videos.
        """
        return replace(
            self,
            videos=[video for video in self.videos if video.name in names],
            viewings=[viewing for viewing in self.viewings if viewing.video in names],
        )
