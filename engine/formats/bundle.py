"""What a writer is given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from engine.formats.definitions import Definition
from engine.marks import Mark, Viewing


@dataclass(frozen=True)
class Bundle:
    """Viewings, with what is known about their videos and labels.

    Readers take a look that has no entry for some label as having found none of it. With
    `others_unseen`, that would be wrong of these viewings, so the file must say so.
    """

    viewings: Sequence[Viewing]
    durations_ms: Mapping[str, int] = field(default_factory=dict)
    definitions: Sequence[Definition] = ()
    fps: float | None = None
    others_unseen: bool = False

    @classmethod
    def of(
        cls,
        viewings: Iterable[Viewing],
        durations_ms: Mapping[str, int] | None = None,
        definitions: Sequence[Definition] = (),
    ) -> Bundle:
        """For viewings in which a look lacks only the labels that it did not see."""
        viewings = list(viewings)
        return cls(viewings, durations_ms or {}, definitions, others_unseen=_lack_labels(viewings))

    def by_video(self) -> dict[str, Bundle]:
        groups = defaultdict(list)
        for viewing in self.viewings:
            groups[viewing.video].append(viewing)
        return {video: replace(self, viewings=viewings) for video, viewings in groups.items()}


def entries(viewing: Viewing) -> Sequence[Mark]:
    """Its marks and points in order, as files hold them: a point ends where it starts."""
    if not viewing.points:
        return viewing.marks
    points = (Mark(time_ms, time_ms, score, answers) for time_ms, score, answers in viewing.points)
    return sorted([*viewing.marks, *points], key=lambda mark: mark.interval)


def _lack_labels(viewings: Sequence[Viewing]) -> bool:
    """Whether any look lacks one of the labels."""
    labels_of = defaultdict(set)
    for viewing in viewings:
        labels_of[viewing.video, viewing.annotator, viewing.seen, viewing.role].add(viewing.label)
    count = len(set().union(*labels_of.values()))
    return any(len(labels) < count for labels in labels_of.values())
