"""Agreement figures laid out as tables, once for the terminal, the pages and the report."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

Figures = Mapping[str, Any]
"""What `agreement_figures` gives, for a study or for one of its labels."""

F1S = {"frame_f1": "Frame F1", "boundary_f1": "Boundary F1", "presence_f1": "Presence F1"}
ESTIMATES = {
    "kappa": "Kappa",
    "event_f1": "Event F1",
    "alpha": "Alpha",
    "icc_count": "ICC of counts",
    "icc_duration": "ICC of durations",
}
NO_LABEL = "(none)"
COMPARISON_TITLES = {
    "others": "Annotator against others",
    "consensus": "Annotator against consensus",
    "recorder": "Annotator against recorder",
    "reference": "Annotator against reference",
    "consensus_reference": "Consensus against reference",
    "random_consensus": "Random against consensus",
    "random_recorder": "Random against recorder",
}


class TextTable(NamedTuple):
    """Cells are text, ready to show. The first `labels` columns name a row, and the rest are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def agreement_tables(figures: Figures) -> dict[str, TextTable]:
    """One label's tables, leaving out any that have no rows."""
    groups = [("All", figures), *figures["scenarios"].items()]
    tables = {
        "statistics": _statistics(groups),
        "comparisons": _comparisons(groups),
        "alpha": _alpha(groups),
        "questions": _questions(figures["questions"]),
        "people": _people(figures["people"]),
    }
    return {name: table for name, table in tables.items() if table.rows}


def reliability_table(figures: Figures, intervals: bool = True) -> TextTable:
    """A row for each label of a study."""
    rows = [
        [
            label_title(name),
            f"{label['compared_marks']:,}",
            *(estimate_text(label, key) if intervals else _text(label[key], ".2f") for key in ESTIMATES),
        ]
        for name, label in figures["labels"].items()
    ]
    title = "Reliability, with 95% intervals" if intervals else "Reliability"
    return TextTable(title, ["Label", "Marks", *ESTIMATES.values()], rows)


def questions_table(figures: Figures) -> TextTable:
    """The questions of every label of a study."""
    tables = {name: _questions(label["questions"]) for name, label in figures["labels"].items()}
    rows = [[label_title(name), *row] for name, table in tables.items() for row in table.rows]
    return _questions({})._replace(header=["Label", *_questions({}).header], rows=rows, labels=2)


def confusion_table(group: Figures) -> TextTable:
    states = [*group["labels"], NO_LABEL]
    rows = [
        [state, *(f"{time_s:,.1f}" for time_s in row)]
        for state, row in zip(states, group["confusion"] or (), strict=False)
    ]
    return TextTable(f"Confusion in seconds; kappa {estimate_text(group, 'kappa')}", ["", *states], rows)


def label_title(name: str) -> str:
    """A label's name for display. Files with only one label may leave it unnamed."""
    return name or "Marked"


def estimate_text(figures: Figures, key: str) -> str:
    """Such as `0.81 (0.76 to 0.85)`."""
    value, low, high = (figures[key + end] for end in ("", "_low", "_high"))
    return _text(value, ".2f") + ("" if low is None else f" ({_text(low, '.2f')} to {_text(high, '.2f')})")


def _text(value: float | None, style: str = ".3f") -> str:
    return "–" if value is None else format(value, style).replace("-", "−")


def _statistics(groups: list[tuple[str, Figures]]) -> TextTable:
    lines = (
        ("Videos", "videos", "d"),
        ("Intervals", "intervals", "d"),
        *([("Points", "points", "d")] if groups[0][1]["statistics"].get("points") else []),
        ("Share of time marked", "share", ".3f"),
        ("Marks a minute", "per_minute", ".2f"),
        ("Median length, s", "median_s", ".1f"),
        ("Interquartile range, s", "iqr_s", ".1f"),
    )
    rows = [
        [title, *(_text(group["statistics"][key], style) for _, group in groups)]
        for title, key, style in lines
    ]
    return TextTable("The consensus", ["Figure", *(name for name, _ in groups)], rows)


def _comparisons(groups: list[tuple[str, Figures]]) -> TextTable:
    rows = [
        [title, name, *(_text(scores[key]) for key in F1S)]
        for kind, title in COMPARISON_TITLES.items()
        for name, group in groups
        if (scores := group if kind == "others" else group.get(kind)) and scores["frame_f1"] is not None
    ]
    # A comparison is named once, in its first row.
    for above, row in reversed(list(pairwise(rows))):
        row[0] = "" if row[0] == above[0] else row[0]
    return TextTable(
        "Agreement on marks, averaged over videos",
        ["Comparison", "Scenario", *F1S.values()],
        rows,
        labels=2,
    )


def _alpha(groups: list[tuple[str, Figures]]) -> TextTable:
    keys = ("alpha", "alpha_low", "alpha_high")
    rows = [
        [name, *(_text(group[key]) for key in keys)] for name, group in groups if group["alpha"] is not None
    ]
    return TextTable("Krippendorff's alpha over time", ["Scenario", "Alpha", "95% from", "95% to"], rows)


def _questions(questions: Figures) -> TextTable:
    rows = [
        [name, str(question["intervals"]), _text(question["same"]), _text(question["alpha"])]
        for name, question in questions.items()
        if question["intervals"]
    ]
    return TextTable("Agreement on the questions", ["Question", "Marks", "Same answer", "Alpha"], rows)


def _people(people: Figures) -> TextTable:
    rows = [
        [
            name,
            _text(person["seen_s"] / 60, ".1f"),
            *(_text(person[key]) for key in F1S),
            _text(person["bias"], "+.3f"),
        ]
        for name, person in people.items()
    ]
    return TextTable(
        "Each annotator against the others, over all their work",
        ["Annotator", "Minutes", *F1S.values(), "Bias"],
        rows,
    )
