"""Agreement figures laid out as tables, once for the terminal, the pages and the report."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

Figures = Mapping[str, Any]
"""What `Agreement.as_dict` gives."""

F1S = {"frame_f1": "Frame F1", "boundary_f1": "Boundary F1", "presence_f1": "Presence F1"}
COMPARISON_TITLES = {
    "others": "Annotator against others",
    "consensus": "Annotator against consensus",
    "recorder": "Annotator against recorder",
    "reference": "Annotator against reference",
    "consensus_reference": "Consensus against reference",
    "random_consensus": "Random against consensus",
    "random_recorder": "Random against recorder",
}


class Table(NamedTuple):
    """Cells are text, ready to show. The first `labels` columns name a row, and the rest are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def agreement_tables(figures: Figures) -> dict[str, Table]:
    """Those of the tables that have rows."""
    groups = [("All", figures), *figures["scenarios"].items()]
    tables = {
        "statistics": _statistics(groups),
        "comparisons": _comparisons(groups),
        "alpha": _alpha(groups),
        "questions": _questions(figures["questions"]),
        "people": _people(figures["people"]),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _text(value: float | None, style: str = ".3f") -> str:
    return "–" if value is None else format(value, style)


def _statistics(groups: list[tuple[str, Figures]]) -> Table:
    lines = (
        ("Videos", "videos", "d"),
        ("Intervals", "intervals", "d"),
        ("Share of time marked", "share", ".3f"),
        ("Intervals a minute", "per_minute", ".2f"),
        ("Median length, s", "median_s", ".1f"),
        ("Interquartile range, s", "iqr_s", ".1f"),
    )
    rows = [
        [title, *(_text(own["statistics"][key], style) for _, own in groups)] for title, key, style in lines
    ]
    return Table("The consensus", ["Figure", *(name for name, _ in groups)], rows)


def _comparisons(groups: list[tuple[str, Figures]]) -> Table:
    rows = [
        [title, name, *(_text(scores[key]) for key in F1S)]
        for kind, title in COMPARISON_TITLES.items()
        for name, own in groups
        if (scores := own if kind == "others" else own.get(kind)) and scores["frame_f1"] is not None
    ]
    # A comparison is named once, in its first row.
    for above, row in reversed(list(pairwise(rows))):
        row[0] = "" if row[0] == above[0] else row[0]
    return Table("Agreement on intervals", ["Comparison", "Scenario", *F1S.values()], rows, labels=2)


def _alpha(groups: list[tuple[str, Figures]]) -> Table:
    rows = [
        [name, *(_text(own[key]) for key in ("alpha", "alpha_low", "alpha_high"))] for name, own in groups
    ]
    return Table("Krippendorff's alpha over time", ["Scenario", "Alpha", "95% from", "95% to"], rows)


def _questions(questions: Figures) -> Table:
    rows = [
        [name, str(own["intervals"]), _text(own["same"]), _text(own["alpha"])]
        for name, own in questions.items()
    ]
    return Table("Agreement on the questions", ["Question", "Intervals", "Same answer", "Alpha"], rows)


def _people(people: Figures) -> Table:
    rows = [
        [
            name,
            _text(own["seen_s"] / 60, ".1f"),
            *(_text(own[key]) for key in F1S),
            _text(own["bias"], "+.3f"),
        ]
        for name, own in people.items()
    ]
    return Table("Each annotator against the others", ["Annotator", "Minutes", *F1S.values(), "Bias"], rows)
