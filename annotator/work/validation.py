"""Checking what an annotator's editor sends. The server repeats every rule of the page."""

from dataclasses import dataclass

from django.utils import timezone

from annotator.work import fields
from annotator.work.marks import MAX_ID_CHARACTERS, Origin, StoredMark, label_of, lane_of, read_marks
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.intervals import Intervals
from engine.scheme import Kind, LabelSpec

# A draft at all of these limits still fits in one request.
MAX_MARKS = 10_000
MAX_MARKS_BYTES = 1_400_000  # as JSON
MAX_WATCHED_STRETCHES = 10_000
MAX_TABS = 200
FASTEST_WATCHING = 2


@dataclass(frozen=True)
class Draft:
    """The body of a save: an assignment's marks as one browser tab has them.

    A version is (tab id, edit count).
    """

    marks: list[StoredMark]
    open: dict[str, int]
    position_ms: int | None
    watched: Intervals
    active_ms: int
    version: tuple[str, int]
    base: tuple[str, int]  # the version from the server that this one grew from
    includes: dict[str, int]


def read_draft(body: object, assignment: Assignment) -> Draft:
    """Validate the body of a save. A draft may lack answers, but must keep all other rules."""
    labels, seen = assignment.scheme, assignment.seen
    marks = read_marks(fields.items(body, "marks", MAX_MARKS), labels, seen, Origin.ANNOTATOR, assignment.fps)
    watched = Intervals(fields.intervals(body, "watched", MAX_WATCHED_STRETCHES))
    position_ms = fields.field(body, "position_ms", int, -1)
    return Draft(
        marks=marks,
        open=_open_states(body, labels, assignment),
        position_ms=position_ms if seen.start_ms <= position_ms <= seen.end_ms else None,
        watched=watched & Intervals([seen]),
        active_ms=fields.number(body, "active_ms"),
        version=_version(body),
        base=_version(fields.field(body, "base", dict)),
        includes=_includes(body),
    )


def may_skip_ms(assignment: Assignment) -> int | None:
    """How much may stay unwatched: a little, for frames that a slow computer drops."""
    return max(1000, assignment.seen.length_ms // 50) if assignment.must_watch else None


def require_complete(assignment: Assignment, nothing_here: bool) -> None:
    labels = {label.key: label for label in assignment.scheme}
    for key in assignment.open:
        raise InputError(f"A mark of “{labels[key].name}” has a start but no end.")
    if not assignment.marks and not nothing_here:
        raise InputError("Mark something, or confirm that there is nothing to mark.")
    for number, mark in enumerate(assignment.marks, 1):
        for question in labels[mark["label"]].questions:
            if not question["optional"] and not mark["answers"].get(question["key"], "").strip():
                raise InputError(f"Mark {number} needs an answer: {question['text']}")

    slack_ms = may_skip_ms(assignment)
    if slack_ms is None:
        return
    # The browser reports what was watched, so cap it by the time that has really passed.
    watched_ms = min(assignment.watched_time.total_ms, FASTEST_WATCHING * elapsed_ms(assignment))
    if watched_ms < assignment.seen.length_ms - slack_ms:
        raise InputError("Please watch the whole video first, at no more than twice its speed.")


def elapsed_ms(assignment: Assignment) -> int:
    return max(0, round(1000 * (timezone.now() - assignment.created_at).total_seconds()))


def _open_states(body: object, labels: list[LabelSpec], assignment: Assignment) -> dict[str, int]:
    sent = fields.field(body, "open", dict, {})
    if isinstance(body, dict) and body.get("open_ms") is not None:  # a page left open since release 0.1.0
        sent = {"": body["open_ms"]}
    by_key = {label.key: label for label in labels}
    starts = {label_of(key, by_key).key: fields.number(sent, key) for key in sent}
    if not all(assignment.start_ms <= start_ms < assignment.end_ms for start_ms in starts.values()):
        raise InputError("A start lies outside the stretch to be marked.")
    if len({lane_of(by_key[key]) for key in starts if by_key[key].kind == Kind.STATE}) < len(starts):
        raise InputError("Only a state can be open, and only one of each group.")
    return starts


def _version(source: object) -> tuple[str, int]:
    return fields.text(source, "writer", MAX_ID_CHARACTERS), fields.number(source, "sequence")


def _includes(body: object) -> dict[str, int]:
    sent = fields.field(body, "includes", dict, {})
    if len(sent) > MAX_TABS:
        raise InputError(f"“includes” may name at most {MAX_TABS} tabs.")
    return dict(_version({"writer": writer, "sequence": sequence}) for writer, sequence in sent.items())
