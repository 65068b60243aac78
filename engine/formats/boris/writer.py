"""Writes aggregated events, in the columns that BORIS 8 and later export."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from engine.formats.bundle import DEFAULT_LABEL, Bundle, look_of, marks_and_points
from engine.formats.names import bare_name
from engine.formats.safe_csv import table_bytes
from engine.marks import Mark, Role, Viewing

_BORIS_ANSWERS = ("subject", "comment", "comment stop")


def write(bundle: Bundle) -> bytes:
    """Each look is an observation. Who looked, and at what, are its independent variables."""
    looks = defaultdict(list)
    modifiers: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for viewing in bundle.viewings:
        looks[look_of(viewing)].append(viewing)
        for mark in marks_and_points(viewing):
            modifiers[viewing.label] |= {name: None for name in mark.answers if name not in _BORIS_ANSWERS}
    most = max(map(len, modifiers.values()), default=0)
    variables = ["Coder"]
    variables += ["Linger role"] * any(viewing.role != Role.CROWD for viewing in bundle.viewings)
    variables += ["Seen start (s)", "Seen end (s)"] * any(viewing.seen for viewing in bundle.viewings)
    groups = {label.name: label.group for label in bundle.definitions}
    taken = Counter[str]()

    def rows() -> Iterator[list[object]]:
        for viewings in looks.values():
            name = f"{bare_name(viewings[0].video)}_{viewings[0].annotator}"
            taken[name] += 1
            start = _observation(name if taken[name] == 1 else f"{name} ({taken[name]})", viewings[0], bundle)
            start += map(_variables(viewings[0]).get, variables)
            marks = [(mark, viewing) for viewing in viewings for mark in marks_and_points(viewing)]
            for mark, viewing in sorted(marks, key=lambda pair: pair[0].interval):
                answers = [mark.answers.get(question, "None") for question in modifiers[viewing.label]]
                what = [mark.answers.get("subject", "No focal subject"), "NA", viewing.label or DEFAULT_LABEL]
                what += [groups.get(viewing.label) or "Not defined", *answers, *[""] * (most - len(answers))]
                yield [*start, *what, *_when(mark, viewing.video)]

    header = [
        *("Observation id", "Observation date", "Description", "Observation type", "Source"),
        *("Time offset (s)", "Coding duration", "Media duration (s)", "FPS (frame/s)", *variables),
        *("Subject", "Observation duration by subject by observation", "Behavior", "Behavioral category"),
        *(f"Modifier #{number + 1}" for number in range(most)),
        *("Behavior type", "Start (s)", "Stop (s)", "Duration (s)", "Media file name"),
        *("Image index start", "Image index stop", "Image file path start", "Image file path stop"),
        *("Comment start", "Comment stop"),
    ]
    return table_bytes(header, rows())


def _seconds(time_ms: int | None) -> str:
    return "NA" if time_ms is None else f"{time_ms / 1000:.3f}"


def _observation(name: str, look: Viewing, bundle: Bundle) -> list[object]:
    length = _seconds(bundle.durations_ms.get(look.video))
    return [name, "", "", "Media file", f"player #1:{look.video}", 0.0, length, length, bundle.fps or "NA"]


def _variables(look: Viewing) -> dict[str, str]:
    start, end = map(_seconds, look.seen or (None, None))
    return {"Coder": look.annotator, "Linger role": look.role, "Seen start (s)": start, "Seen end (s)": end}


def _when(mark: Mark, video: str) -> list[object]:
    length_ms = mark.interval.length_ms
    times = map(_seconds, (mark.start_ms, mark.end_ms, length_ms or None))
    comments = (mark.answers.get(name, "") for name in _BORIS_ANSWERS[1:])
    return ["STATE" if length_ms else "POINT", *times, video, *["NA"] * 4, *comments]
