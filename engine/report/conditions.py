"""Time budgets and transitions, compared between conditions. Each video counts once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from engine.agreement.tables import Table
from engine.marks import Group
from engine.report.charts import shaded_matrix
from engine.report.markup import Html
from engine.report.plots import Scale, dot_plot, line_plot, number
from engine.summaries import Budget, Spread, Transition


class Measure(NamedTuple):
    title: str
    field: str
    scale: int = 1

    def of(self, budget: Budget) -> float | None:
        value: float | None = getattr(budget, self.field)
        return value and value * self.scale


MEASURES = {
    "count": Measure("Count", "marks"),
    "total_s": Measure("Total time (s)", "total_s"),
    "share": Measure("Share of time seen (%)", "share", 100),
    "mean_s": Measure("Mean length (s)", "mean_s"),
    "latency_s": Measure("Latency (s)", "latency_s"),
}


class Conditions(NamedTuple):
    """A column of the videos, its `values` in order, and each video's."""

    title: str
    values: Sequence[str]
    of_video: Mapping[str, str]

    def split(self, budgets: Iterable[Budget]) -> dict[str, list[Budget]]:
        """Every condition is there, so that it has the same colour and place in every plot."""
        found: dict[str, list[Budget]] = {value: [] for value in self.values}
        for budget in budgets:
            found[self.of_video[budget.video]].append(budget)
        return found


def whole_plot(budgets: Sequence[Budget], conditions: Conditions, measure: Measure) -> Html | None:
    """Of one label."""
    values = {name: _values(own, measure) for name, own in conditions.split(budgets).items()}
    return dot_plot(values, (conditions.title, measure.title)) if any(values.values()) else None


def binned_plot(
    budgets: Sequence[Budget], conditions: Conditions, measure: Measure, bin_ms: int
) -> Html | None:
    """Of one label, the mean of each time bin. A video's last bin is left out if it is mostly missing."""
    unit, unit_ms = ("min", 60_000) if bin_ms >= 30_000 else ("s", 1000)
    series = {}
    for name, own in conditions.split(budgets).items():
        bins = defaultdict[float, list[float]](list)
        for budget in own:
            if 2 * budget.window.length_ms >= bin_ms and (value := measure.of(budget)) is not None:
                bins[budget.window.start_ms / unit_ms].append(value)
        series[name] = {start: fmean(values) for start, values in bins.items()}
    if not any(series.values()):
        return None
    ticks = Scale.around(start for own in series.values() for start in own).ticks
    titles = f"Start of the time bin ({unit})", measure.title
    return line_plot(series, {tick: f"{tick:g}" for tick in ticks}, titles)


def means_table(by_label: Mapping[str, Sequence[Budget]], conditions: Conditions) -> Table:
    def cell(budgets: Sequence[Budget], measure: Measure) -> str:
        if not (spread := Spread.of(_values(budgets, measure).values())):
            return "–"
        deviation = "" if spread.deviation is None else f" ± {number(spread.deviation)}"
        return number(spread.mean) + deviation + f" (n = {spread.videos})" * (spread.videos < len(budgets))

    rows = [
        [label, name, str(len(own)), *(cell(own, measure) for measure in MEASURES.values())]
        for label, budgets in by_label.items()
        for name, own in conditions.split(budgets).items()
        if own
    ]
    header = ["Label", conditions.title, "Videos", *(measure.title for measure in MEASURES.values())]
    return Table("Mean ± standard deviation", header, rows, labels=2)


def videos_table(budgets: Iterable[Budget], conditions: Conditions) -> Table:
    rows = [
        [
            *(own.video, conditions.of_video[own.video], own.label),
            *("–" if (value := measure.of(own)) is None else number(value) for measure in MEASURES.values()),
        ]
        for own in budgets
    ]
    header = ["Video", conditions.title, "Label", *(measure.title for measure in MEASURES.values())]
    return Table("Each video", header, rows, labels=3)


def transition_matrices(found: Iterable[Transition], group: Group, conditions: Conditions) -> dict[str, Html]:
    """For each condition in which there were any, summed over its videos."""
    counts = {value: Counter[tuple[str, str]]() for value in conditions.values}
    for own in found:
        if own.before in group:
            counts[conditions.of_video[own.video]][own.before, own.after] += own.times
    return {
        value: shaded_matrix(group, [[own[before, after] for after in group] for before in group])
        for value, own in counts.items()
        if own.total()
    }


def _values(budgets: Iterable[Budget], measure: Measure) -> dict[str, float]:
    return {own.video: value for own in budgets if (value := measure.of(own)) is not None}
