"""Charts of agreement figures, as fragments of HTML that `charts.css` styles.

Positions are percentages, so a chart fits any width while its text keeps its size.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from math import ceil, floor

from engine.agreement.coders import FEWEST_MARKS
from engine.agreement.tables import NO_LABEL, Figures, estimate_text, label_title
from engine.agreement.wording import GOOD_ENOUGH, Grade, grade, main_figure
from engine.intervals import Interval
from engine.marks import Track
from engine.report.markup import Content, Html, legend, percent, picture, scrolling, tag
from engine.report.plots import MOST_SERIES, MOST_TICKS, line_plot

SERIES = {"kappa": "Kappa: agreement on time", "event_f1": "Event F1: agreement on onsets"}
GRADE_TITLES = {
    Grade.GOOD: "Good enough",
    Grade.TIME_ONLY: "For time only",
    Grade.POOR: "Needs work",
    Grade.UNSURE: "Too few to tell",
}
SHADES = 8
TIME_STEPS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400)


def reliability_chart(figures: Figures) -> Html:
    """For each label, its kappa and event F1 with their intervals, against the mark of good enough."""
    labels = figures["labels"]
    drawn = [
        key for key in SERIES if any(label_figures[key] is not None for label_figures in labels.values())
    ]
    lowest = min(
        (
            label_figures[key]
            for label_figures in labels.values()
            for key in drawn
            if label_figures[key] is not None
        ),
        default=0,
    )
    low = min(0, floor(5 * lowest) / 5)

    def x(value: float) -> str:
        return percent((max(value, low) - low) / (1 - low))

    ticks = [tick / 5 for tick in range(round(5 * low), 6)]
    backdrop = [
        tag("rect.weak", width=x(GOOD_ENOUGH), height="100%"),
        *(tag("line.grid", x1=x(tick), x2=x(tick), y2="100%") for tick in ticks),
    ]
    rows = [
        _row(
            label_title(name),
            picture(
                "svg.plot",
                "; ".join(f"{SERIES[key]}, {estimate_text(label_figures, key)}" for key in drawn),
                backdrop,
                (
                    _estimate(label_figures, key, x, percent((n + 1) / (len(drawn) + 1)))
                    for n, key in enumerate(drawn)
                ),
            ),
            tag(
                f"span.grade.{grade(label_figures).name.lower()}",
                tag("b", _two(label_figures[main_figure(label_figures)])),
                GRADE_TITLES[grade(label_figures)],
            ),
        )
        for name, label_figures in labels.items()
    ]
    axis = _axis({x(tick): f"{tick:g}".replace("-", "−") for tick in ticks}, "Agreement, where 1 is perfect")
    keys = {f"dot.{key}": SERIES[key] for key in drawn}
    if any(label_figures[f"{key}_low"] is not None for label_figures in labels.values() for key in drawn):
        keys["range"] = "95% interval"
    keys["weak"] = f"Needs work ({GOOD_ENOUGH:g} or less)"
    return tag("figure.chart.graded", legend(keys), rows, axis)


def _estimate(label: Figures, key: str, x: Callable[[float], str], y: str) -> Content:
    value, low, high = (label[key + end] for end in ("", "_low", "_high"))
    if value is None:
        return None
    whisker = None if low is None else tag("line", x1=x(low), x2=x(high), y1=y, y2=y)
    return tag(
        f"g.{key}", tag("title", estimate_text(label, key)), whisker, tag("circle", cx=x(value), cy=y, r=4.5)
    )


def drift_charts(figures: Figures) -> list[Html]:
    """Each label's main figure, week by week. A week with too few marks to tell is left out."""
    series = {}
    for name, label_figures in figures["labels"].items():
        key = main_figure(label_figures)
        values: dict[float, float] = {
            date.fromisoformat(monday).toordinal(): week[key]
            for monday, week in label_figures.get("weeks", {}).items()
            if week[key] is not None and week["compared_marks"] >= FEWEST_MARKS
        }
        if len(values) > 1:
            series[label_title(name)] = values
    days = sorted({int(day) for by_day in series.values() for day in by_day})
    step = 7 * ceil(((days[-1] - days[0]) / 7 + 1) / MOST_TICKS) if days else 0
    ticks: dict[float, str] = {
        day: f"{date.fromordinal(day):%d %b}".lstrip("0")
        for day in (range(days[0], days[-1] + 1, step) if days else ())
    }
    titles, lines = ("Week beginning", "Kappa, or event F1 for a point"), list(series.items())
    return [
        line_plot(dict(lines[n : n + MOST_SERIES]), ticks, titles, GOOD_ENOUGH)
        for n in range(0, len(lines), MOST_SERIES)
    ]


def coder_matrix(
    label: Figures,
    link: Callable[[str, str], str | None] = lambda *_: None,
    title: Callable[[str], str] = str,
) -> Html:
    """A label's main figure for each two people. `link` gives the address of the moments behind a cell."""
    values = {tuple(pair["annotators"]): pair[main_figure(label)] for pair in label["pairs"]}
    firsts, seconds = (sorted({pair[side] for pair in values}) for side in (0, 1))

    def cell(first: str, second: str) -> Html:
        if (first, second) not in values:
            return tag("td")
        value = values[first, second]
        weak = value is not None and value <= GOOD_ENOUGH
        return _cell(_two(value), "weak" if weak else _shade(value or 0), link(first, second))

    cells = [[cell(first, second) for second in seconds] for first in firsts]
    return _matrix([*map(title, firsts)], [*map(title, seconds)], cells)


def confusion_matrix(
    group: Figures, link: Callable[[str | None, str | None], str | None] = lambda *_: None
) -> Html:
    """Seconds by one person's label and the other's, shaded by their share of the row."""
    states = [*group["labels"], None]
    titles = [state or NO_LABEL for state in states]
    return shaded_matrix(titles, group["confusion"], lambda row, column: link(states[row], states[column]))


def shaded_matrix(
    titles: Sequence[str],
    amounts: Sequence[Sequence[float]],
    link: Callable[[int, int], str | None] = lambda *_: None,
) -> Html:
    """Times or counts, each shaded by its share of its row."""

    def cell(row: int, column: int) -> Html:
        if not (amount := amounts[row][column]):
            return tag("td.nil", "0")
        decimals = int(amount < 10 and isinstance(amount, float))
        return _cell(f"{amount:,.{decimals}f}", _shade(amount / sum(amounts[row])), link(row, column))

    numbers = range(len(titles))
    return _matrix(titles, titles, [[cell(row, column) for column in numbers] for row in numbers])


def timeline_chart(
    tracks: Mapping[str, Track], disputed: Sequence[tuple[int, int]], window: Interval
) -> Html:
    """A row for each person's marks within a window of one video, and one for where they differ."""

    def x(time_ms: int) -> str:
        return percent((time_ms - window.start_ms) / window.length_ms)

    def bars(kind: str, stretches: Sequence[tuple[int, int]]) -> Iterator[Html]:
        for start_ms, end_ms in stretches:
            if start_ms < window.end_ms and end_ms >= window.start_ms:
                start_ms, end_ms = max(start_ms, window.start_ms), min(end_ms, window.end_ms)
                width = percent(max((end_ms - start_ms) / window.length_ms, 0.003 * (start_ms == end_ms)))
                yield tag(f"rect.{kind}", x=x(start_ms), width=width, height="100%")

    def lane(name: str, *content: Content) -> Html:
        return _row(name, picture("svg.lane", f"{name}, from {clock(window.start_ms)}", content))

    rows = [
        lane(
            name,
            bars("seen", list(track.seen)),
            bars("marked", [*track.marked, *((ms, ms) for ms in track.points_ms)]),
        )
        for name, track in tracks.items()
    ]
    axis = _axis(
        {x(time_ms): clock(time_ms, 0) for time_ms in time_ticks_ms(window)}, "Time in the video (min:s)"
    )
    keys = legend({"marked": "Marked", "seen": "Seen, and not marked", "disputed": "They differ"})
    return tag("figure.chart", keys, rows, lane("Differ", bars("disputed", disputed)), axis)


def time_ticks_ms(window: Interval) -> range:
    step_ms = next((1000 * s for s in TIME_STEPS_S if window.length_ms <= 6000 * s), window.length_ms)
    return range(-(-window.start_ms // step_ms) * step_ms, window.end_ms + 1, step_ms)


def clock(time_ms: int, decimals: int = 1) -> str:
    minutes, seconds = divmod(round(time_ms / 1000, decimals), 60)
    return f"{minutes:.0f}:{seconds:0{2 + bool(decimals) + decimals}.{decimals}f}"


def _row(name: Content, plot: Content, aside: Content = None) -> Html:
    return tag("div.row", tag("span.name", name), plot, aside)


def _axis(ticks: Mapping[str, str], title: str) -> Html:
    texts = [tag("text", text, x=x, y=15) for x, text in ticks.items()]
    return _row(None, tag("svg.axis", texts, tag("text", title, x="50%", y=34)))


def _matrix(rows: Sequence[str], columns: Sequence[str], cells: Sequence[Content]) -> Html:
    header = tag("tr", tag("td"), (tag("th", name, scope="col") for name in columns))
    body = (
        tag("tr", tag("th", name, scope="row"), row_cells)
        for name, row_cells in zip(rows, cells, strict=True)
    )
    return scrolling(tag("table.matrix", tag("thead", header), tag("tbody", body)))


def _cell(text: str, shade: str, address: str | None) -> Html:
    return tag(f"td.{shade}", tag("a", text, href=address) if address else text)


def _shade(share: float) -> str:
    return f"shade{min(int(share * SHADES), SHADES - 1)}"


def _two(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}".replace("-", "−")
