"""What the server accepts from an editor: every rule of the page, and none taken on trust."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypedDict, TypeVar

from django.utils import timezone

from annotator.studies.models.study import Question
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.intervals import Interval, Intervals, frame_to_ms, ms_to_frame

MAX_MARKS = 2000
MAX_WATCHED_STRETCHES = 10_000
MAX_ANSWER_CHARACTERS = 500
MAX_ID_CHARACTERS = 32
MAX_NUMBER = 2**31 - 1
FASTEST_WATCHING = 2

T = TypeVar("T")


class StoredMark(TypedDict):
    id: str
    start_ms: int
    end_ms: int
    answers: dict[str, str]


@dataclass(frozen=True)
class Draft:
    """The work as one browser tab has it. A version is a (writer, sequence) pair."""

    marks: list[StoredMark]
    open_ms: int | None
    watched: Intervals
    active_ms: int
    version: tuple[str, int]
    base: tuple[str, int]  # the version from the server that this one grew from


def read_draft(body: object, assignment: Assignment) -> Draft:
    """A draft may lack answers, but must keep all other rules."""
    marks = [_read_mark(each, assignment) for each in _list(body, "marks", MAX_MARKS)]
    marks.sort(key=lambda mark: mark["start_ms"])
    if any(first["end_ms"] > second["start_ms"] for first, second in pairwise(marks)):
        raise InputError("Intervals cannot overlap.")
    if len({mark["id"] for mark in marks}) < len(marks):
        raise InputError("Each interval needs an id of its own.")

    has_open = isinstance(body, dict) and body.get("open_ms") is not None
    open_ms = _number(body, "open_ms") if has_open else None
    if open_ms is not None and not assignment.start_ms <= open_ms < assignment.end_ms:
        raise InputError("A start lies outside the clip.")
    watched = Intervals(intervals(body, "watched", MAX_WATCHED_STRETCHES))
    return Draft(
        marks=marks,
        open_ms=open_ms,
        watched=watched & Intervals([assignment.seen]),
        active_ms=_number(body, "active_ms"),
        version=_version(body),
        base=_version(field(body, "base", dict)),
    )


def may_skip_ms(assignment: Assignment) -> int | None:
    """How much may stay unwatched: a little, for frames that a slow computer drops."""
    return max(1000, assignment.seen.length_ms // 50) if assignment.must_watch else None


def require_complete(assignment: Assignment, nothing_here: bool) -> None:
    if assignment.open_ms is not None:
        raise InputError("An interval has a start but no end.")
    if not assignment.marks and not nothing_here:
        raise InputError("Mark an interval, or confirm that there is nothing to mark.")
    for number, mark in enumerate(assignment.marks, 1):
        for question in assignment.questions:
            if not question.get("optional") and not mark["answers"].get(question["key"], "").strip():
                raise InputError(f"Interval {number} needs an answer: {question['text']}")

    slack_ms = may_skip_ms(assignment)
    if slack_ms is None:
        return
    # What was watched is the browser's word, but nobody can have watched faster than the clock allows.
    watched_ms = min(assignment.watched_time.total_ms, FASTEST_WATCHING * elapsed_ms(assignment))
    if watched_ms < assignment.seen.length_ms - slack_ms:
        raise InputError("Please watch the whole clip first, at no more than twice its speed.")


def elapsed_ms(assignment: Assignment) -> int:
    return max(0, round(1000 * (timezone.now() - assignment.created_at).total_seconds()))


def field(source: object, name: str, kind: type[T]) -> T:
    value = source.get(name) if isinstance(source, dict) else None
    if type(value) is not kind:
        raise InputError(f"“{name}” is missing, or is not of type {kind.__name__}.")
    return value


def text(source: object, name: str, most: int) -> str:
    value = field(source, name, str)
    if len(value) > most:
        raise InputError(f"“{name}” may have at most {most} characters.")
    return value.encode(errors="replace").decode().replace("\0", "")  # databases store neither


def intervals(source: object, name: str, most: int) -> list[Interval]:
    return [_interval(each) for each in _list(source, name, most)]


def _number(source: object, name: str) -> int:
    value = field(source, name, int)
    if not 0 <= value <= MAX_NUMBER:
        raise InputError(f"“{name}” is out of range.")
    return value


def _list(source: object, name: str, most: int) -> list[Any]:
    items = field(source, name, list)
    if len(items) > most:
        raise InputError(f"“{name}” may hold at most {most} intervals.")
    return items


def _interval(source: object) -> Interval:
    return Interval(_number(source, "start_ms"), _number(source, "end_ms"))


def _version(source: object) -> tuple[str, int]:
    return text(source, "writer", MAX_ID_CHARACTERS), _number(source, "sequence")


def _read_mark(source: object, assignment: Assignment) -> StoredMark:
    start_ms, end_ms = interval = _interval(source)
    if end_ms <= start_ms:
        raise InputError("An interval must end after it starts.")
    if start_ms < assignment.start_ms or end_ms > assignment.end_ms:
        raise InputError("An interval lies outside the clip.")
    if interval.length_ms < assignment.min_interval_ms:
        raise InputError(f"An interval must last at least {assignment.min_interval_ms / 1000:g} s.")
    for edge_ms in interval:
        if edge_ms not in (
            frame_to_ms(ms_to_frame(edge_ms, assignment.fps), assignment.fps),
            assignment.end_ms,
        ):
            raise InputError("An interval must start and end where a frame does.")
    answers = _read_answers(field(source, "answers", dict), assignment.questions)
    return StoredMark(
        id=text(source, "id", MAX_ID_CHARACTERS), start_ms=start_ms, end_ms=end_ms, answers=answers
    )


def _read_answers(source: dict[str, object], questions: list[Question]) -> dict[str, str]:
    choices = {question["key"]: question["choices"] for question in questions}
    if not source.keys() <= choices.keys():
        raise InputError("An answer belongs to no question.")
    answers = {key: text(source, key, MAX_ANSWER_CHARACTERS) for key in source}
    if any(choices[key] and answer not in choices[key] for key, answer in answers.items()):
        raise InputError("An answer is not one of its question's choices.")
    return answers
