"""The simulated people at work. They are handed their chunks, and their marks are checked, like anyone's."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from annotator.demo import plan
from annotator.demo.annotators import recorder_viewing, view
from annotator.demo.coders import code
from annotator.studies.models import Study
from annotator.studies.videos.library import edit_video
from annotator.work import handout, people, recorders, saving
from annotator.work.models import Assignment, Ticket
from annotator.work.spans import to_answered_spans
from annotator.work.validation import read_draft


def mark_walks(study: Study) -> None:
    """The walks are released one by one, and ever fewer of the crowd stay to mark them."""
    tickets = {person: people.admit(study, person.name) for person in plan.CROWD}
    for shot in plan.SHOTS:
        walk = shot.walk
        edit_video(study.videos.get(name=walk.name), released=True)
        for person in plan.CROWD[: shot.people]:
            while assignment := handout.take(tickets[person]):
                dice = walk.dice(f"{person.name} {assignment.start_ms} pace")
                pace = 1 if person.spammer else dice.uniform(2, 4)
                _submit(
                    tickets[person],
                    assignment,
                    to_answered_spans(view(walk, person, assignment.seen).marks),
                    pace,
                )

    walk = plan.SHOTS[0].walk
    ticket = people.admit(study, recorder=walk.recorder.name)
    assignment = recorders.open_video(ticket, study.videos.get(name=walk.name))
    _submit(ticket, assignment, to_answered_spans(recorder_viewing(walk).marks), pace=2)


def code_walks(study: Study) -> None:
    walks = {shot.walk.name: shot.walk for shot in plan.SHOTS}
    for person in plan.CODERS:
        ticket = people.admit(study, person.name)
        while assignment := handout.take(ticket):
            _submit(ticket, assignment, code(walks[assignment.video.name], person, assignment.seen), pace=2)


def _submit(
    ticket: Ticket, assignment: Assignment, marks: Sequence[Mapping[str, object]], pace: float
) -> None:
    """Sends what the editor would, after `pace` minutes of work for each minute of video."""
    active_ms = round(pace * assignment.seen.length_ms)
    # The server refuses more working time than has passed.
    assignment.created_at -= timedelta(milliseconds=active_ms)
    body = {
        "marks": [{"id": str(number), **span} for number, span in enumerate(marks)],
        "watched": [assignment.seen._asdict()],
        "active_ms": active_ms,
        "writer": "simulator",
        "sequence": 1,
        "base": {"writer": "", "sequence": 0},
    }
    saving.submit(assignment, read_draft(body, assignment), ticket, nothing_here=not marks)
