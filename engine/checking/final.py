"""The final layer: people's truth wherever they looked, and the model's marks in the remainder."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from engine.intervals import Interval, Intervals
from engine.labels.labelling import Labelling, join_alike
from engine.labels.truth import overruled
from engine.marks import Group, Mark, Point


class Maker(StrEnum):
    PERSON = "person"
    CHECKED = "checked"  # a person accepted or changed the model's suggestion
    MODEL = "model"


@dataclass(frozen=True)
class Final:
    """One label in one video. People made all of the time seen that is not `checked` or `by_model`."""

    truth: Labelling
    checked: Intervals
    by_model: Intervals

    @property
    def times(self) -> dict[Maker, Intervals]:
        by_person = self.truth.seen - self.checked - self.by_model
        return {Maker.PERSON: by_person, Maker.CHECKED: self.checked, Maker.MODEL: self.by_model}

    def attributed(self) -> Labelling:
        """The truth, in which each mark has the answers `made_by` and `share_seen`.

        An event stays whole across a check's edge, or it would be counted twice. It is the model's if any
        part of it is, and `share_seen` tells how much of it a person looked at.
        """

        def answers(mark: Mark | Point, time: Interval) -> dict[str, str]:
            unseen_ms = (self.by_model & Intervals([time])).total_ms
            maker = Maker.CHECKED if self.checked.overlapping(time) else Maker.PERSON
            return {
                **mark.answers,
                "made_by": Maker.MODEL.value if unseen_ms else maker.value,
                "share_seen": f"{1 - unseen_ms / time.length_ms:.2f}",
            }

        marks = (mark._replace(answers=answers(mark, mark.interval)) for mark in self.truth.marks)
        points = (
            mark._replace(answers=answers(mark, Interval(mark.time_ms, mark.time_ms + 1)))
            for mark in self.truth.points
        )
        return Labelling(self.truth.seen, tuple(marks), tuple(points))


def join(
    people: Mapping[str, Labelling],
    checked: Mapping[str, Intervals],
    predicted: Mapping[str, Labelling],
    groups: Iterable[Group],
) -> dict[str, Final]:
    """The final layer of each label. `checked` is the part of people's truth that began as a suggestion."""
    finals = {}
    for label, truth in overruled(predicted, people, groups).items():
        by_model = truth.seen - people[label].seen if label in people else truth.seen
        finals[label] = Final(_joined_at(by_model, truth), checked.get(label, Intervals()), by_model)
    return finals


def _joined_at(by_model: Intervals, truth: Labelling) -> Labelling:
    """Join a model's part of an event to a person's part.

    The model gives no answers, so the person's are used.
    """
    seams_ms = {edge_ms for stretch in by_model for edge_ms in stretch}
    marks = list(truth.marks)
    for index, mark in enumerate(marks):
        if not (mark_seams_ms := seams_ms.intersection(mark[:2])) or not by_model.holds(mark.start_ms):
            continue
        for other in marks[max(0, index - 1) : index + 2]:
            if other.answers and not mark_seams_ms.isdisjoint(other.interval):
                marks[index] = mark._replace(answers=other.answers)
    return replace(truth, marks=join_alike(marks))
