"""What a coder is told of their work. It never depends on who else has the same video."""

from typing import Any

from annotator.web.tags import clock
from annotator.work.coding.duties import available_duties, with_states
from annotator.work.models import Annotator, Assignment, CodingPlan, Duty


def title_of(duty: Duty, hide_names: bool) -> str:
    if hide_names:
        return duty.blind_title
    start_ms, end_ms = duty.stretch
    return f"{duty.video.name}, {clock(start_ms)}–{clock(end_ms)}" if duty.chunk_id else duty.video.name


def duty_list(coder: Annotator) -> dict[str, Any]:
    """What coding/duty_list.html needs."""
    study, duties = coder.study, list(with_states(available_duties(coder)).order_by("number"))
    hide_names = CodingPlan.of(study).hide_names
    submitted = coder.assignments.filter(state=Assignment.State.SUBMITTED, duty__locked=False)
    new_labels = {
        duty_id: [label.name for label in study.scheme.active if label.key not in keys]
        for duty_id, keys in submitted.values_list("duty", "labels")
    }
    return {
        "duties": [(duty, title_of(duty, hide_names), new_labels.get(duty.pk)) for duty in duties],
        "done": sum(duty.is_submitted for duty in duties),
        "left_ms": sum(duty.stretch.length_ms for duty in duties if not duty.is_submitted),
        "held_back": coder.duties.count() - len(duties),
    }
