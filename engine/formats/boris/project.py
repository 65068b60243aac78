"""A BORIS project: the ethogram, which is a scheme, and the observations made with it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from engine.formats.boris.observations import (
    Observation,
    add_observations,
    answers_of,
    as_one_recording,
    chained,
    modifier_question,
)
from engine.formats.cameras import CameraFile, CameraFiles
from engine.formats.found import Found
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.values import listed, parse_time, quoted, tidy, to_ms
from engine.intervals import Interval
from engine.marks import Mark
from engine.scheme import Kind, LabelSpec, Question

Json = dict[str, Any]

SINGLE_SELECTION = 0

_SHORTCUT = re.compile(r"\s*\([^()]{1,3}\)$")  # a modifier's value is followed by its key, as in "left (l)"


def _project(source: InputFile) -> Json | None:
    project = source.json
    return project if isinstance(project, dict) and "behaviors_conf" in project else None


def read_scheme(source: InputFile) -> list[LabelSpec] | None:
    project = _project(source)
    return None if project is None else _scheme(project)


def _in_order(numbered: Json) -> list[Any]:
    return [numbered[key] for key in sorted(numbered, key=int)]


def _scheme(project: Json) -> list[LabelSpec]:
    behaviors = _in_order(project["behaviors_conf"])
    subjects = [tidy(subject["name"]) for subject in _in_order(project.get("subjects_conf") or {})]
    who = [Question(key="subject", text="Subject", choices=subjects, optional=True)] if subjects else []
    groups = _groups([behavior for behavior in behaviors if _is_state(behavior)])
    return [
        LabelSpec(
            name=tidy(behavior["code"]),
            kind=Kind.STATE if _is_state(behavior) else Kind.POINT,
            group=groups.get(behavior["code"], ""),
            colour=(behavior.get("color") or "").lower(),
            hotkey=behavior.get("key") or "",
            description=behavior.get("description") or "",
            questions=(*who, *_modifier_questions(behavior)),
        )
        for behavior in behaviors
    ]


def _is_state(behavior: Json) -> bool:
    return "state" in behavior["type"].lower()


def _modifier_questions(behavior: Json) -> Iterator[Question]:
    """A question for each set of modifiers, with the key under which exports give its answers."""
    sets = behavior.get("modifiers") or {}
    if isinstance(sets, str):  # before version 4
        sets = {str(number): {"values": text.split(",")} for number, text in enumerate(sets.split("|"))}
    for number, modifiers in enumerate(_in_order(sets)):
        picks_one = int(modifiers.get("type", SINGLE_SELECTION)) == SINGLE_SELECTION
        yield Question(
            key=modifier_question(number).replace(" ", "_"),
            text=tidy(modifiers.get("name") or modifier_question(number)),
            choices=[tidy(_SHORTCUT.sub("", value)) for value in modifiers.get("values", []) if picks_one],
            optional=True,
        )


def _groups(states: list[Json]) -> dict[str, str]:
    """Each behavior's group, by its code. Behaviors form a group only if every pair of them is exclusive."""
    excluded = {state["code"]: set((state.get("excluded") or "").split(",")) for state in states}
    groups: list[list[Json]] = []
    for state in states:
        code = state["code"]
        fitting = (
            group
            for group in groups
            if all(other["code"] in excluded[code] and code in excluded[other["code"]] for other in group)
        )
        if group := next(fitting, None):
            group.append(state)
        else:
            groups.append([state])
    names: dict[str, str] = {}
    for number, group in enumerate((group for group in groups if len(group) > 1), 1):
        category, count = Counter(tidy(state.get("category") or "") for state in group).most_common(1)[0]
        is_apt = category and count == len(group) and category not in names.values()
        names |= {state["code"]: category if is_apt else f"Group {number}" for state in group}
    return names


def read(source: InputFile, options: ReadOptions) -> Found | None:
    if (project := _project(source)) is None:
        return None
    found = Found(source.name, definitions={label.name: label for label in _scheme(project)})
    entries = project.get("observations") or {}
    if waiting := [name for name, entry in entries.items() if not entry["events"]]:
        found.warn(f"the observation {listed(waiting, most=3)} has no events, and is taken as not coded yet.")
    if stills := [name for name, entry in entries.items() if entry.get("type") == "IMAGES"]:
        found.warn(f"the observation {listed(stills, most=3)} is of pictures, not video, and is left out.")
    left_out = {*waiting, *stills}
    observations = [
        _observation(name, entry, found) for name, entry in entries.items() if name not in left_out
    ]
    add_observations(found, observations, options)
    return found


def _ms(seconds: Any) -> int:
    return parse_time(str(seconds or 0), is_shifted=True) or 0


def _observation(name: str, entry: Json, found: Found) -> Observation:
    variables = {key: str(value) for key, value in (entry.get("independent_variables") or {}).items()}
    observation, offset_ms = Observation(tidy(name), variables=variables), _ms(entry.get("time offset"))
    observation.cameras = list(_cameras(observation, entry, offset_ms, found))
    observation.cameras = observation.cameras or [[CameraFile(observation.id, offset_ms)]]
    start_ms, end_ms = map(_ms, entry.get("observation time interval") or (0, 0))
    if start_ms < end_ms:
        observation.seen = Interval(offset_ms + start_ms, offset_ms + end_ms)
    for time_s, subject, code, modifiers, *comment in sorted(entry["events"], key=lambda event: event[0]):
        if (label := found.definitions.get(behavior := tidy(code))) is None:
            found.warn(f"{quoted(behavior)} is not in the ethogram, so its events are read as points.")
        asked = (
            [question["text"] for question in label.questions if question["key"] != "subject"]
            if label
            else []
        )
        named = [
            (asked[number] if number < len(asked) else modifier_question(number), value)
            for number, value in enumerate(modifiers.split("|"))
        ]
        time_ms = to_ms(time_s, is_shifted=True)
        event = Mark(time_ms, time_ms, answers=answers_of(subject, named, comment[:1]))
        if label is None or label.kind == Kind.POINT:
            observation.events.append((behavior, event))
        elif observation.is_open(behavior, event):
            observation.stop(behavior, event)
        else:
            observation.start(behavior, event)
    return observation


def _cameras(observation: Observation, entry: Json, offset_ms: int, found: Found) -> Iterator[CameraFiles]:
    media = entry.get("media_info") or {}
    for player, paths in sorted((entry.get("file") or {}).items()):
        if not paths:
            continue
        videos = [tidy(path) for path in paths]
        durations_ms = [_ms(media.get("length", {}).get(path)) or None for path in paths]
        start_ms = offset_ms + _ms(media.get("offset", {}).get(player))
        if entry.get("media_creation_date_as_offset"):
            starts_ms = [start_ms + _ms(media["media_creation_time"][path]) for path in paths]
            yield sorted(
                map(CameraFile, videos, starts_ms, durations_ms), key=lambda recording: recording.start_ms
            )
        else:
            yield chained(videos, durations_ms, start_ms) or as_one_recording(
                observation, videos, start_ms, found
            )
