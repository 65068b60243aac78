"""How timelines lay out a scheme."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.studies.models import Label
from annotator.work.marks import lane_of


class TimelineLane(NamedTuple):
    """An exclusive group, whose marks never overlap, or a label by itself."""

    name: str
    labels: list[Label]


def lanes_of(labels: Iterable[Label]) -> list[TimelineLane]:
    """The scheme's lanes in order. A group takes the position of its first label."""
    members: dict[tuple[str, str], list[Label]] = {}
    for label in labels:
        members.setdefault(lane_of(label.spec), []).append(label)
    return [
        TimelineLane(labels[0].group if len(labels) > 1 else labels[0].name, labels)
        for labels in members.values()
    ]
