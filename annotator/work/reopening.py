"""Making submitted work editable again.

It may no longer fit its scheme, because labels have been merged since, or because it was imported without the
editor's rules.
"""

from collections.abc import Sequence
from dataclasses import replace

from annotator.studies.models import Snapshot
from annotator.work.marks import MAX_ANSWER_CHARACTERS, Origin, StoredMark, read_marks, relabelled
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.intervals import frame_to_ms, ms_to_frame
from engine.scheme import LabelSpec, Question


def reopen_as_copy(submitted: Assignment) -> None:
    """Turn the object into a new draft.

    The submitted work stays in the results until the draft is submitted.
    """
    submitted.pk, submitted.state, submitted.submitted_at = None, Assignment.State.WORKING, None
    make_editable(submitted)
    submitted.save(force_insert=True)


def drop_superseded(submitted: Assignment) -> None:
    """Once a reopened copy is submitted, remove the work that it was copied from."""
    of_duty = submitted.annotator.assignments.filter(video=submitted.video_id, duty=submitted.duty_id)
    if original := of_duty.filter(pk__lt=submitted.pk).order_by("pk").last():
        original.problems.update(assignment=submitted)
        original.delete()


def make_editable(assignment: Assignment) -> None:
    """Loosen the assignment's rules until its marks satisfy them. Its marks and labels are not changed."""
    snapshot = {label.key: label for label in assignment.scheme}
    scheme = assignment.video.study.read_scheme()
    marks = [_on_frames(mark, assignment) for mark in assignment.marks]
    for key in assignment.labels:
        marks = relabelled(marks, key, key)
    if len({mark.get("id") for mark in marks} - {None}) < len(marks):
        marks = [mark | {"id": str(number)} for number, mark in enumerate(marks)]
    labels = [
        _loosened(snapshot.get(key) or scheme[key].spec, [mark for mark in marks if mark["label"] == key])
        for key in assignment.labels
    ]
    try:
        read_marks(marks, labels, assignment.seen, Origin.RESEARCHER)
    except InputError:  # marks of one group overlap
        labels = [replace(label, group="") for label in labels]
    assignment.marks, assignment.snapshot = marks, Snapshot.of(scheme.study_id, labels)


def _on_frames(mark: StoredMark, assignment: Assignment) -> StoredMark:
    fps, end_ms = assignment.fps, assignment.end_ms
    last_frame = ms_to_frame(end_ms, fps) - (frame_to_ms(ms_to_frame(end_ms, fps), fps) >= end_ms)
    first = min(ms_to_frame(mark["start_ms"], fps), last_frame)
    after = max(ms_to_frame(mark["end_ms"], fps), first + 1) if mark["end_ms"] > mark["start_ms"] else first
    times = {"start_ms": frame_to_ms(first, fps), "end_ms": min(frame_to_ms(after, fps), end_ms)}
    if mark["end_ms"] == end_ms:
        times["end_ms"] = end_ms
    answers = {key: answer[:MAX_ANSWER_CHARACTERS] for key, answer in mark["answers"].items() if answer}
    return StoredMark(**{**mark, **times, "answers": answers})  # type: ignore[typeddict-item]


def _loosened(label: LabelSpec, marks: Sequence[StoredMark]) -> LabelSpec:
    questions = {question["key"]: question.copy() for question in label.questions}
    for mark in marks:
        for key, answer in mark["answers"].items():
            asked = questions.setdefault(key, Question(key=key, text=key, choices=[], optional=True))
            if asked["choices"] and answer not in asked["choices"]:
                asked["choices"] = [*asked["choices"], answer]
    for key, asked in questions.items():
        asked["optional"] |= any(key not in mark["answers"] for mark in marks)
    shortest_ms = min([label.shortest_ms, *(mark["end_ms"] - mark["start_ms"] for mark in marks)])
    return replace(label, questions=list(questions.values()), shortest_ms=shortest_ms)
