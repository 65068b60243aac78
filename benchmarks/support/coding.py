"""A coder's draft that is full of marks. It runs in an installation's Django: see `running.inside`."""

from annotator.studies.lifecycle import study_named
from annotator.work import arrivals, people
from annotator.work.tokens import ticket_path
from engine.intervals import frame_to_ms
from engine.scheme import LabelSpec
from tests.support.schemes import set_scheme

SIDE = {"key": "side", "text": "Which side?", "choices": ["Left", "Right"], "optional": False}


def full_draft(name: str, hotkeys: str, marks: int) -> str:
    """Gives the study a lone state for each key, spreads the marks over a chunk, and returns its link."""
    study = study_named(name)
    labels = set_scheme(
        study, *(LabelSpec(f"behaviour {key}", hotkey=key, questions=[SIDE]) for key in hotkeys)
    )
    ticket = people.admit(study_named(name))
    assignment = arrivals.take(ticket)
    every = assignment.seen.length_ms * assignment.fps // 1000 // (marks // len(labels))
    assignment.marks = [
        {
            "id": f"{label.key}-{n}",
            "label": label.key,
            "start_ms": frame_to_ms(n * every, assignment.fps),
            "end_ms": frame_to_ms(n * every + every // 2, assignment.fps),
            "answers": {"side": "Left"},
        }
        for n in range(marks // len(labels))
        for label in labels
    ]
    assignment.save()
    return ticket_path(ticket)
