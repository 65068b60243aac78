"""The demo's scheme, and simulated coders who mark a walk with it from its script."""

from itertools import groupby, pairwise

from annotator.demo.annotators import Person, on_frame
from annotator.demo.script import Act, Doing, Walk
from annotator.work.marks import StoredMark
from engine.intervals import Interval
from engine.scheme import Kind, LabelSpec, Question

SHORTEST_MS = 500
LABELS = [
    LabelSpec("walking", group="activity", hotkey="w", description="Moving along, however slowly."),
    LabelSpec("waiting", group="activity", hotkey="a", description="Staying in one place, hands empty."),
    LabelSpec(
        "handling",
        group="activity",
        hotkey="h",
        description="Reaching for a thing, or holding it.",
        questions=[Question(key="thing", text="What is it?", choices=[], optional=True)],
    ),
    LabelSpec("glance", Kind.POINT, hotkey="g", description="The head begins a quick turn to one side."),
]
INSTRUCTIONS = (
    "This video comes from a camera worn on someone's head. Mark what they are doing, all the way through."
)
ACTIVITIES = {
    Doing.WAIT: "waiting",
    Doing.STARE: "waiting",
    Doing.CIRCLE: "waiting",
    Doing.HANDLE: "handling",
}
# What a coder takes an act for, if they mistake it. The others are too plain for that.
MISTAKES = {Doing.DAWDLE: "waiting", Doing.STROLL: "waiting", Doing.CIRCLE: "walking"}
MISTAKE_CHANCE, MISS_CHANCE = 0.15, 0.2


def code(walk: Walk, person: Person, seen: Interval) -> list[StoredMark]:
    """One person's marks on one stretch. Their activities follow each other without a gap."""
    dice = walk.dice(f"{person.name} {seen.start_ms} coding")
    acts = [act for act in walk.acts if seen.overlap_ms(Interval(act.start_ms, act.end_ms))]

    def taken_for(act: Act) -> str:
        is_mistaken = act.doing in MISTAKES and dice.random() < MISTAKE_CHANCE * person.imagining
        return MISTAKES[act.doing] if is_mistaken else ACTIVITIES.get(act.doing, "walking")

    def pressed_ms(act: Act, jitter_ms: float) -> int:
        return on_frame(round(dice.gauss(act.start_ms, jitter_ms)))

    first, *later = ((label, next(run)) for label, run in groupby(acts, taken_for))
    changes = [(seen.start_ms, *first)]
    for label, act in later:
        time_ms = pressed_ms(act, person.jitter_ms)
        if label != changes[-1][1] and changes[-1][0] + SHORTEST_MS <= time_ms <= seen.end_ms - SHORTEST_MS:
            changes.append((time_ms, label, act))
    marks = [
        StoredMark(
            label=label,
            start_ms=start_ms,
            end_ms=end_ms,
            answers={"thing": act.thing} if label == "handling" else {},
        )
        for (start_ms, label, act), (end_ms, _, _) in pairwise([*changes, (seen.end_ms, *first)])
    ]
    noticed = (
        act for act in acts if act.doing is Doing.GLANCE and dice.random() > MISS_CHANCE * person.missing
    )
    glances_ms = {pressed_ms(act, person.jitter_ms / 2) for act in noticed}
    return marks + [
        StoredMark(label="glance", start_ms=time_ms, end_ms=time_ms, answers={})
        for time_ms in sorted(glances_ms)
        if seen.start_ms <= time_ms < seen.end_ms
    ]
