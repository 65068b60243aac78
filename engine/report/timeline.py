"""Marks as lanes on a time axis, in one SVG picture. It needs no style sheet, so any notebook shows it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

from engine.formats.bundle import marks_and_points
from engine.formats.notices import FileError, Notice
from engine.intervals import Interval, Intervals
from engine.marks import Role, Viewing
from engine.plots import COLOURS
from engine.report.charts import clock, time_ticks_ms
from engine.report.markup import Html, tag

MOST_LANES = 400
MOST_TOOLTIPS = 300
"""In one lane. More marks than this are too thin to point at, and are drawn as one shape."""
WIDTH, LEFT, RIGHT, ROW, BAR, THINNEST = 900, 230, 24, 20, 14, 1.5  # in pixels
NAME_LETTERS = 16

Lanes = dict[tuple[str, str], list[Viewing]]
"""By label and person."""


def timeline_svg(
    viewings: Sequence[Viewing], durations_ms: Mapping[str, int], start_ms: int = 0, end_ms: int | None = None
) -> Html:
    """For each video, a lane for each label and person. A lane is grey where they looked, else white."""
    labels = sorted({viewing.label for viewing in viewings})
    videos: defaultdict[str, Lanes] = defaultdict(lambda: defaultdict(list))
    for look in viewings:
        person = look.annotator if look.role == Role.CROWD else f"{look.annotator} ({look.role})"
        videos[look.video][look.label, person].append(look)
    if (count := sum(map(len, videos.values()))) > MOST_LANES:
        finding = f"That would be {count:,} lanes, and a timeline has up to {MOST_LANES}."
        raise FileError(Notice(finding, "Pick some with {video} or {label}."))
    colours, panels, top = dict(zip(labels, cycle(COLOURS))), [], 0
    for video, lanes in videos.items():
        last_ms = min(durations_ms[video], durations_ms[video] if end_ms is None else end_ms)
        if last_ms > start_ms:
            panel = _panel(video, lanes, Interval(start_ms, last_ms), colours)
            panels.append(tag("g", panel, transform=f"translate(0 {top})"))
            top += ROW * (len(lanes) + 3)
    if not panels:
        raise FileError(Notice("There is no time to draw.", "Check the marks, and {start} and {end}."))
    return tag(
        "svg",
        tag("rect", width=WIDTH, height=top, fill="white"),
        panels,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {top}",
        width=WIDTH,
        height=top,
        role="img",
        aria_label="A timeline of marks",
        font_family="sans-serif",
        font_size=12,
        fill="#222",
    )


def _panel(video: str, lanes: Lanes, window: Interval, colours: Mapping[str, str]) -> Iterator[Html]:
    yield tag("text", _printable(video), x=8, y=BAR + 2, font_weight="bold")
    above = None
    for row, (label, person) in enumerate(sorted(lanes, key=lambda key: key[0]), 1):
        names = [
            tag("text", _shortened(label), x=8, y=BAR - 3) if label != above else None,
            tag("text", _shortened(person), x=LEFT - 8, y=BAR - 3, text_anchor="end", fill="#555"),
        ]
        bars = _lane(lanes[label, person], window, colours[label])
        yield tag("g", names, bars, transform=f"translate(0 {ROW * row + 4})")
        above = label
    bottom = ROW * (len(lanes) + 1)
    for time_ms in time_ticks_ms(window):
        x = _x(time_ms, window)
        yield tag("line", x1=x, x2=x, y1=bottom, y2=bottom + 5, stroke="#555")
        yield tag("text", clock(time_ms, 0), x=x, y=bottom + 18, text_anchor="middle")
    yield tag("text", "min:s", x=LEFT - 28, y=bottom + 18, text_anchor="end", fill="#555")


def _lane(viewings: Sequence[Viewing], window: Interval, colour: str) -> Iterator[Html]:
    def outline(start_ms: int, end_ms: int) -> str:
        left, right = _x(max(start_ms, window.start_ms), window), _x(min(end_ms, window.end_ms), window)
        return f"M{left} 0H{max(right, left + THINNEST):g}V{BAR}H{left}z"

    seen = Intervals(viewing.seen or window for viewing in viewings) & Intervals([window])
    yield tag("path.seen", d="".join(outline(*stretch) for stretch in seen), fill="#e8e8e8")
    marks = [
        mark.interval
        for viewing in viewings
        for mark in marks_and_points(viewing)
        if mark.interval.overlap_ms(window) or window.start_ms <= mark.start_ms < window.end_ms
    ]
    if len(marks) > MOST_TOOLTIPS:
        yield tag("path.mark", d="".join(outline(*mark) for mark in marks), fill=colour)
        return
    for mark in marks:
        times = " to ".join(dict.fromkeys(f"{time_ms / 1000} s" for time_ms in mark))
        yield tag("path.mark", tag("title", times), d=outline(*mark), fill=colour)


def _x(time_ms: int, window: Interval) -> float:
    return round(LEFT + (WIDTH - LEFT - RIGHT) * (time_ms - window.start_ms) / window.length_ms, 1)


def _printable(name: str) -> str:
    """XML cannot hold control characters."""
    return "".join(filter(str.isprintable, name))


def _shortened(name: str) -> list[str]:
    name = _printable(name)
    return [name] if len(name) <= NAME_LETTERS else [f"{name[: NAME_LETTERS - 1]}…", tag("title", name)]
