"""An evaluation's figures as tables and plots, for the command, the page and the report alike."""

from collections.abc import Mapping
from typing import Any

from engine.plots import Plot

Figures = Mapping[str, Any]
"""What `Evaluation.figures` returns."""

HEADLINES = {
    "frame_f1": "Frame F1",
    "boundary_f1": "Boundary F1",
    "presence_f1": "Presence F1",
    "iou_f1": "IoU F1",
}
_KEYS = [key.replace("f1", part) for key in HEADLINES for part in ("f1", "precision", "recall")]
LONG_HEADER = ["method", "statistic", "fold", *_KEYS]
CEILING = "annotators (ceiling)"
SPLIT_TITLES = {
    "recorder": "Across recorders",
    "scenario": "Across scenarios",
    "both": "Across recorders and scenarios",
    "video": "Across videos",
    "test": "On other videos",
}


def caption(figures: Figures) -> str:
    folds = figures["folds"]
    videos = sum(len(fold["test"]) for fold in folds)
    spread = f" ± the standard deviation over {len(folds)} folds" if len(folds) > 1 else ""
    return f"{SPLIT_TITLES[figures['split']]}: the mean over {videos} video{'s' * (videos != 1)}{spread}"


def summary_rows(figures: Figures) -> list[list[str]]:
    """The paper's table: a method's name, then each of HEADLINES with its spread over folds."""

    def cell(scores: Figures, key: str) -> str:
        return f"{scores[key]:.3f}" + (f" ±{scores['spread'][key]:.2f}" if scores.get("spread") else "")

    return [[name, *(cell(scores, key) for key in HEADLINES)] for name, scores in _rows(figures).items()]


def long_rows(figures: Figures) -> list[list[Any]]:
    """Under LONG_HEADER: each method's mean over videos, its spread, and each of its folds."""
    rows = []
    for method, scores in _rows(figures).items():
        lines = [("mean", "", scores), ("standard deviation", "", scores.get("spread"))]
        folds = zip(figures["folds"], scores.get("folds", ()), strict=False)
        lines += [("mean", fold["name"], values) for fold, values in folds]
        rows += [
            [method, statistic, fold, *(round(values[key], 4) for key in _KEYS)]
            for statistic, fold, values in lines
            if values
        ]
    return rows


def plots(figures: Figures) -> dict[str, Plot]:
    """By file name, without extension."""

    def curves(name: str, x: str, y: str) -> dict[str, Any]:
        return {
            method: (scores["curves"][name][x], scores["curves"][name][y])
            for method, scores in figures["methods"].items()
        }

    frame, boundary = (curves(level, "recall", "precision") for level in ("frame", "boundary"))
    onset = curves("onset", "tolerance_s", "f1")
    return {
        "frame-precision-recall": Plot("Frame level", "Recall", "Precision", frame),
        "interval-precision-recall": Plot("Interval level", "Recall", "Precision", boundary),
        "onset-f1": Plot("Onsets", "Tolerance (s)", "F1", onset, x_range=None),
    }


def _rows(figures: Figures) -> dict[str, Figures]:
    return figures["methods"] | ({CEILING: figures["annotators"]} if figures["annotators"] else {})
