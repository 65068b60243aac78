"""What a writer is given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from engine.marks import Mark, Viewing
from engine.scheme import LabelSpec

DEFAULT_LABEL = "engaged"
"""For formats that demand a label, where marks have none. It is that of Linger's preset."""

look_of = attrgetter("video", "annotator", "seen", "role")
"""A look is one person watching one stretch. It has a viewing for each label, and they share this key."""


@dataclass
class Bundle:
    """Viewings, with what is known about their videos and labels.

    A reader assumes that a look with no entry for one of the `labels` found none of it. `others_unseen`
    means that such a look did not search for the label at all, which the file must then say.
    """

    viewings: Sequence[Viewing]
    durations_ms: Mapping[str, int] = field(default_factory=dict)
    definitions: Sequence[LabelSpec] = ()
    fps: float | None = None
    others_unseen: bool = False
    labels: Sequence[str] = ()
    questions: Sequence[str] = ()  # these come first among the columns, in this order
    parent_tiers: Mapping[str, str] = field(default_factory=dict)  # by group, for labels read from ELAN

    def __post_init__(self) -> None:
        named = (
            viewing.label
            for viewing in self.viewings
            if viewing.label or viewing.marks or viewing.points or self.others_unseen
        )
        self.labels = self.labels or list(dict.fromkeys(named)) or [""]

    @classmethod
    def of(
        cls,
        viewings: Iterable[Viewing],
        durations_ms: Mapping[str, int] | None = None,
        definitions: Sequence[LabelSpec] = (),
    ) -> Bundle:
        """Bundle viewings in which a missing label means that it was not looked for."""
        viewings = list(viewings)
        return cls(viewings, durations_ms or {}, definitions, others_unseen=_lack_labels(viewings))

    def by_video(self) -> dict[str, Bundle]:
        groups = defaultdict(list)
        for viewing in self.viewings:
            groups[viewing.video].append(viewing)
        return {video: replace(self, viewings=viewings) for video, viewings in groups.items()}

    def filled(self) -> list[Viewing]:
        """The viewings, plus an empty one for each label that was looked for and not found."""
        looks = [] if self.others_unseen else self.viewings
        return with_empty_viewings(
            [viewing for viewing in self.viewings if viewing.label in self.labels],
            looks,
            lambda video: self.labels,
        )


def with_empty_viewings(
    viewings: list[Viewing], looks: Iterable[Viewing], labels_in: Callable[[str], Iterable[str]]
) -> list[Viewing]:
    """Adds a viewing without marks wherever one of the `looks` has none for one of its video's labels."""
    present = {(look_of(viewing), viewing.label) for viewing in viewings}
    return viewings + [
        Viewing(video, annotator, (), seen, role, label)
        for video, annotator, seen, role in dict.fromkeys(map(look_of, looks))
        for label in labels_in(video)
        if ((video, annotator, seen, role), label) not in present
    ]


def marks_and_points(viewing: Viewing) -> Sequence[Mark]:
    """Its marks and points in order, as files hold them: a point ends where it starts."""
    if not viewing.points:
        return viewing.marks
    points = (Mark(time_ms, time_ms, score, answers) for time_ms, score, answers in viewing.points)
    return sorted([*viewing.marks, *points], key=lambda mark: mark.interval)


def _lack_labels(viewings: Sequence[Viewing]) -> bool:
    """Whether any look lacks one of the labels."""
    labels_of = defaultdict(set)
    for viewing in viewings:
        labels_of[look_of(viewing)].add(viewing.label)
    count = len(set().union(*labels_of.values()))
    return any(len(labels) < count for labels in labels_of.values())
