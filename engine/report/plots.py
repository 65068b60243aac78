"""Plots with a value axis: lines over time, and dots by condition. `charts.css` styles them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from engine.report.markup import Content, Html, joined, legend, percent, picture, tag
from engine.summaries import Spread

MOST_SERIES = 8
"""Each has its own colour, and its own dashes or its own place."""
MOST_TICKS, MOST_DOTTED = 5, 30
AXIS_LETTERS = 40


class Scale(NamedTuple):
    """Round numbers that enclose some values, and 0."""

    ticks: list[float]

    @classmethod
    def around(cls, values: Iterable[float]) -> "Scale":
        low, high = min(both := [0, *values]), max(both)
        high += low == high
        power = 10 ** floor(log10((high - low) / MOST_TICKS))
        step = next(n * power for n in (1, 2, 5, 10) if n * power * MOST_TICKS >= high - low)
        return cls([n * step for n in range(floor(low / step), ceil(high / step) + 1)])

    def y(self, value: float) -> str:
        return percent((self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0]))


def line_plot(
    series: Mapping[str, Mapping[float, float]],
    ticks: Mapping[float, str],
    titles: tuple[str, str],
    weak_below: float | None = None,
    ranges: Mapping[float, tuple[float, float]] | None = None,
) -> Html:
    """Each series maps x to y. `ticks` names some values of x, and `titles` the axes, x first.

    `ranges` are the 95% intervals of the first series.
    """
    places = [*ticks, *(place for points in series.values() for place in points)]
    first, last = min(places), max(places)
    values = [value for points in series.values() for value in points.values()]
    values += [high for _, high in (ranges or {}).values()]
    scale = Scale.around(values if weak_below is None else [*values, 1])

    def x(place: float) -> str:
        return percent(0.06 + 0.88 * (place - first) / (last - first) if last > first else 0.5)

    def line(name: str, points: Mapping[float, float]) -> Iterator[Html]:
        for (a, from_value), (b, to_value) in pairwise(sorted(points.items())):
            yield tag("line.trend", x1=x(a), x2=x(b), y1=scale.y(from_value), y2=scale.y(to_value))
        if len(points) <= MOST_DOTTED:
            yield from (
                _dot(f"{name}: {number(value)}", x(at), scale.y(value)) for at, value in points.items()
            )

    keys = {f"dot.series{n}": name for n, name in enumerate(series)}
    drawn: list[Content] = [tag(f"g.series{n}", line(*named)) for n, named in enumerate(series.items())]
    if ranges:
        keys["range"] = "95% interval"
        whiskers = (
            tag("line", x1=x(at), x2=x(at), y1=scale.y(low), y2=scale.y(high), opacity=0.3)
            for at, (low, high) in ranges.items()
        )
        drawn.insert(0, tag("g.series0", whiskers))
    if weak_below is not None:
        keys["weak"] = f"Needs work ({weak_below:g} or less)"
        height = percent((weak_below - scale.ticks[0]) / (scale.ticks[-1] - scale.ticks[0]))
        drawn.insert(0, tag("rect.weak", y=scale.y(weak_below), width="100%", height=height))
    return _frame(keys, scale, {x(place): text for place, text in ticks.items()}, titles, drawn)


def dot_plot(conditions: Mapping[str, Mapping[str, float]], titles: tuple[str, str]) -> Html:
    """For each condition, a dot for each video's value, and beside them the mean and its standard error."""
    scale = Scale.around(value for by_video in conditions.values() for value in by_video.values())

    def x(place: float) -> str:
        return percent(place / len(conditions))

    def column(place: int, values: Mapping[str, float]) -> Iterator[Content]:
        for n, (video, value) in enumerate(values.items()):
            aside = 0.3 * (n * 0.618 % 1)  # so that equal values do not hide each other
            yield _dot(f"{video}: {number(value)}", x(place + 0.2 + aside), scale.y(value))
        if spread := Spread.of(values.values()):
            low, middle, high = (scale.y(spread.mean + side * spread.error) for side in (-1, 0, 1))
            yield tag(
                "g.mean",
                tag("title", f"Mean: {number(spread.mean)}"),
                tag("line", x1=x(place + 0.58), x2=x(place + 0.78), y1=middle, y2=middle),
                tag("line", x1=x(place + 0.68), x2=x(place + 0.68), y1=low, y2=high),
            )

    drawn = [tag(f"g.cloud.series{n}", column(n, by_video)) for n, by_video in enumerate(conditions.values())]
    keys = {f"dot.series{n}": name for n, name in enumerate(conditions)} | {"range": "Mean ± standard error"}
    room = AXIS_LETTERS // len(conditions)
    ticks = {
        x(n + 0.5): name if len(name) <= room else f"{name[: room - 1]}…" for n, name in enumerate(conditions)
    }
    return _frame(keys, scale, ticks, titles, drawn)


def number(value: float) -> str:
    """The number with about three significant digits."""
    decimals = 0 if abs(value) >= 100 or value == int(value) else 1 if abs(value) >= 10 else 2
    return f"{value:,.{decimals}f}".replace("-", "−")


def _dot(title: str, x: str, y: str) -> Html:
    """Written without `tag`, which is too slow for a page that has thousands."""
    return Html(f'<circle cx="{x}" cy="{y}" r="3"><title>{joined(title)}</title></circle>')


def _frame(
    keys: Mapping[str, str],
    scale: Scale,
    ticks: Mapping[str, str],
    titles: tuple[str, str],
    drawn: Sequence[Content],
) -> Html:
    grid = (
        (
            tag("line.grid", x2="100%", y1=scale.y(tick), y2=scale.y(tick)),
            tag("text.value", f"{tick:,.10g}".replace("-", "−"), x=-6, y=scale.y(tick)),
        )
        for tick in scale.ticks
    )
    places = (tag("text", text, x=x, y="100%", dy=18) for x, text in ticks.items())
    area = picture("svg.area", f"{titles[1]} against {titles[0]}", grid, places, drawn)
    return tag("figure.chart.upright", legend(keys), tag("span.y", titles[1]), area, tag("span.x", titles[0]))
