"""How a mark is stored, and the validation that drafts, references, corrections and imports share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NotRequired, TypedDict

from annotator.work import fields
from engine.errors import InputError
from engine.intervals import NO_TIME, Interval, Intervals, frame_to_ms, ms_to_frame
from engine.scheme import Kind, LabelSpec

MAX_ANSWER_CHARACTERS = 500
MAX_ID_CHARACTERS = 32


class StoredMark(TypedDict):
    """An interval or, if it ends where it starts, a point. Only an annotator's own marks have ids."""

    id: NotRequired[str]
    label: str
    start_ms: int
    end_ms: int
    answers: dict[str, str]


class Origin(Enum):
    """Where marks come from, which decides how strictly they are checked.

    Each adds rules to the one before.
    """

    FILE = auto()  # marks have a label of the scheme, the shape of its kind, and lie within the stretch
    RESEARCHER = auto()  # they overlap no mark of their label or group
    ANNOTATOR = auto()  # they have ids, lie on frames, are long enough, and answer only what is asked


def read_marks(
    sent: Iterable[object], labels: Sequence[LabelSpec], within: Interval, origin: Origin, fps: int = 1000
) -> list[StoredMark]:
    """Validate marks, and return them in order of time.

    A mark need not name its label if there is only one.
    """
    by_key = {label.key: label for label in labels}
    marks = []
    for source in sent:
        label = label_of(fields.field(source, "label", str, ""), by_key)
        start_ms, end_ms = interval = fields.interval(source)
        _require_shape(interval, label, within)
        answers = fields.field(source, "answers", dict, {})
        mark = StoredMark(label=label.key, start_ms=start_ms, end_ms=end_ms, answers=answers)
        if origin is Origin.ANNOTATOR:
            _require_editable(interval, label, within, fps)
            mark["id"], mark["answers"] = fields.text(source, "id", MAX_ID_CHARACTERS), _asked(answers, label)
        marks.append(mark)
    marks = in_order(marks)
    if origin is not Origin.FILE:
        _require_apart(marks, by_key)
    if origin is Origin.ANNOTATOR and len({mark["id"] for mark in marks}) < len(marks):
        raise InputError("Each mark needs an id of its own.")
    return marks


def lenient(label: LabelSpec) -> LabelSpec:
    """The label for the researcher's editor, where every question is optional and no mark is too short."""
    return replace(label, shortest_ms=0, questions=[each | {"optional": True} for each in label.questions])


def label_of(key: str, labels: Mapping[str, LabelSpec]) -> LabelSpec:
    if not key and len(labels) == 1:
        return next(iter(labels.values()))
    if key not in labels:
        problem = f"There is no label “{key[:70]}” here" if key else "Each mark must name its label"
        raise InputError(f"{problem}. The labels are: {', '.join(labels) or 'none yet'}.")
    return labels[key]


def lane_of(label: LabelSpec) -> tuple[str, str]:
    """A key that two labels share if their marks may not overlap."""
    return (label.group, "") if label.group else ("", label.key)


def in_order(marks: Iterable[StoredMark]) -> list[StoredMark]:
    return sorted(marks, key=lambda mark: mark["start_ms"])


def relabelled(
    marks: Sequence[StoredMark], old_key: str, new_key: str, private: Intervals = NO_TIME
) -> list[StoredMark]:
    """The marks after one label is merged into another.

    Marks that come to overlap are united. If their answers differ, they are kept apart so that no answer
    is lost: the later mark keeps its time, and the earlier one is cut back.
    """
    if not any(mark["label"] == old_key for mark in marks):
        return list(marks)
    merged: list[StoredMark] = []
    waiting = in_order(mark | {"label": new_key} for mark in marks if mark["label"] in (old_key, new_key))
    while waiting:
        mark = waiting.pop(0)
        if not merged or not collide(last := merged[-1], mark):
            merged.append(mark)
        # A piece cut from a mark that reaches into private time would show that mark's hidden answers.
        elif _can_unite(last, mark) or any(
            private.overlapping(fields.interval(each)) for each in (last, mark)
        ):
            last["end_ms"] = max(last["end_ms"], mark["end_ms"])
            last["answers"] = _joined_answers(last["answers"], mark["answers"])
        else:
            merged.pop()
            inner, outer = sorted((mark, last), key=lambda each: (-each["start_ms"], each["end_ms"]))
            waiting = in_order([*_around(outer, inner), inner, *waiting])
    return in_order([*(mark for mark in marks if mark["label"] not in (old_key, new_key)), *merged])


def collide(earlier: StoredMark, later: StoredMark) -> bool:
    """Whether two marks overlap or, as points do, begin at the same time."""
    return earlier["end_ms"] > later["start_ms"] or earlier["start_ms"] == later["start_ms"]


def _can_unite(first: StoredMark, second: StoredMark) -> bool:
    same_time = (first["start_ms"], first["end_ms"]) == (second["start_ms"], second["end_ms"])
    return same_time or all(
        second["answers"].get(key, answer) == answer for key, answer in first["answers"].items()
    )


def _joined_answers(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, str]:
    return {
        key: "; ".join(dict.fromkeys(filter(None, (first.get(key), second.get(key)))))
        for key in {**first, **second}
    }


def _around(outer: StoredMark, inner: StoredMark) -> list[StoredMark]:
    pieces = outer | {"end_ms": inner["start_ms"]}, outer | {"start_ms": inner["end_ms"]}
    return [piece for piece in pieces if piece["start_ms"] < piece["end_ms"]]


def _describe(interval: Interval, label: LabelSpec) -> str:
    return f"“{label.name}” at {interval.start_ms / 1000:.3f} s"


def _require_shape(interval: Interval, label: LabelSpec, within: Interval) -> None:
    if label.kind == Kind.POINT and interval.length_ms:
        raise InputError(f"{_describe(interval, label)} is a point, so it must end where it starts.")
    if label.kind == Kind.STATE and interval.length_ms <= 0:
        raise InputError(f"{_describe(interval, label)} is an interval, so it must end after it starts.")
    if not within.start_ms <= interval.start_ms < within.end_ms or interval.end_ms > within.end_ms:
        raise InputError(
            f"{_describe(interval, label)} lies outside the stretch to be marked, which runs from "
            f"{within.start_ms / 1000:.3f} to {within.end_ms / 1000:.3f} s."
        )


def _require_editable(interval: Interval, label: LabelSpec, within: Interval, fps: int) -> None:
    if interval.length_ms < label.shortest_ms:
        raise InputError(f"{_describe(interval, label)} must last at least {label.shortest_ms / 1000:g} s.")
    if any(ms not in (frame_to_ms(ms_to_frame(ms, fps), fps), within.end_ms) for ms in interval):
        raise InputError(f"{_describe(interval, label)} must start and end where a frame does.")


def _asked(sent: dict[str, object], label: LabelSpec) -> dict[str, str]:
    choices = {question["key"]: question["choices"] for question in label.questions}
    if not sent.keys() <= choices.keys():
        raise InputError("An answer belongs to no question.")
    answers = {key: fields.text(sent, key, MAX_ANSWER_CHARACTERS) for key in sent}
    if any(choices[key] and answer not in choices[key] for key, answer in answers.items()):
        raise InputError("An answer is not one of its question's choices.")
    return answers


def _require_apart(marks: Sequence[StoredMark], labels: Mapping[str, LabelSpec]) -> None:
    last: dict[tuple[str, str], StoredMark] = {}
    for mark in marks:
        label = labels[mark["label"]]
        if (earlier := last.get(lane_of(label))) and collide(earlier, mark):
            raise InputError(
                f"{_describe(fields.interval(mark), label)} cannot overlap "
                f"{_describe(fields.interval(earlier), labels[earlier['label']])}."
            )
        last[lane_of(label)] = mark
