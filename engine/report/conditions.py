"""Time budgets and transitions, compared between conditions. Each video counts once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from engine.agreement.tables import TextTable
from engine.marks import Group
from engine.report.charts import shaded_matrix
from engine.report.markup import Html
from engine.report.plots import Scale, dot_plot, line_plot, number
from engine.summaries import Spread, TimeBudget, Transitions


class Measure(NamedTuple):
    title: str
    field: str
    scale: int = 1

    def of(self, budget: TimeBudget) -> float | None:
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

    def split(self, budgets: Iterable[TimeBudget]) -> dict[str, list[TimeBudget]]:
        """Group by condition.

        Empty conditions are included, so that each keeps its colour and position in every plot.
        """
        found: dict[str, list[TimeBudget]] = {value: [] for value in self.values}
        for budget in budgets:
            found[self.of_video[budget.video]].append(budget)
        return found


def whole_plot(budgets: Sequence[TimeBudget], conditions: Conditions, measure: Measure) -> Html | None:
    """A dot plot of one label's measure over whole videos."""
    values = {
        name: _values(of_condition, measure) for name, of_condition in conditions.split(budgets).items()
    }
    return dot_plot(values, (conditions.title, measure.title)) if any(values.values()) else None


def binned_plot(
    budgets: Sequence[TimeBudget], conditions: Conditions, measure: Measure, bin_ms: int
) -> Html | None:
    """Of one label, the mean of each time bin. A video's last bin is left out if it is mostly missing."""
    unit, unit_ms = ("min", 60_000) if bin_ms >= 30_000 else ("s", 1000)
    series = {}
    for name, of_condition in conditions.split(budgets).items():
        bins = defaultdict[float, list[float]](list)
        for budget in of_condition:
            if 2 * budget.window.length_ms >= bin_ms and (value := measure.of(budget)) is not None:
                bins[budget.window.start_ms / unit_ms].append(value)
        series[name] = {start: fmean(values) for start, values in bins.items()}
    if not any(series.values()):
        return None
    ticks = Scale.around(start for by_start in series.values() for start in by_start).ticks
    titles = f"Start of the time bin ({unit})", measure.title
    return line_plot(series, {tick: f"{tick:g}" for tick in ticks}, titles)


def means_table(by_label: Mapping[str, Sequence[TimeBudget]], conditions: Conditions) -> TextTable:
    def cell(budgets: Sequence[TimeBudget], measure: Measure) -> str:
        if not (spread := Spread.of(_values(budgets, measure).values())):
            return "–"
        deviation = "" if spread.deviation is None else f" ± {number(spread.deviation)}"
        return number(spread.mean) + deviation + f" (n = {spread.videos})" * (spread.videos < len(budgets))

    rows = [
        [label, name, str(len(of_condition)), *(cell(of_condition, measure) for measure in MEASURES.values())]
        for label, budgets in by_label.items()
        for name, of_condition in conditions.split(budgets).items()
        if of_condition
    ]
    header = ["Label", conditions.title, "Videos", *(measure.title for measure in MEASURES.values())]
    return TextTable("Mean ± standard deviation", header, rows, labels=2)


def videos_table(budgets: Iterable[TimeBudget], conditions: Conditions) -> TextTable:
    rows = [
        [
            *(budget.video, conditions.of_video[budget.video], budget.label),
            *(
                "–" if (value := measure.of(budget)) is None else number(value)
                for measure in MEASURES.values()
            ),
        ]
        for budget in budgets
    ]
    header = ["Video", conditions.title, "Label", *(measure.title for measure in MEASURES.values())]
    return TextTable("Each video", header, rows, labels=3)


def transition_matrices(
    found: Iterable[Transitions], group: Group, conditions: Conditions
) -> dict[str, Html]:
    """For each condition in which there were any, summed over its videos."""
    counts = {value: Counter[tuple[str, str]]() for value in conditions.values}
    for of_person in found:
        if not set(of_person.labels).isdisjoint(group):
            counts[conditions.of_video[of_person.video]].update(of_person.times)
    return {
        value: shaded_matrix(group, [[by_pair[before, after] for after in group] for before in group])
        for value, by_pair in counts.items()
        if by_pair.total()
    }


def _values(budgets: Iterable[TimeBudget], measure: Measure) -> dict[str, float]:
    return {budget.video: value for budget in budgets if (value := measure.of(budget)) is not None}
