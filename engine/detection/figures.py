"""An evaluation's figures as tables and plots, for the command, the page and the report alike."""

from collections.abc import Mapping
from typing import Any

from engine.detection.verdict import results_in
from engine.plots import Plot

Figures = Mapping[str, Any]
"""What `EvaluationResult.figures` returns."""

HEADLINES = {
    "accuracy": "Accuracy",
    "segment_f1": "Segment F1",
    "frame_f1": "Frame F1",
    "boundary_f1": "Boundary F1",
    "presence_f1": "Presence F1",
    "iou_f1": "IoU F1",
    "event_f1": "Point F1",
}
_KEYS = [
    *(
        f"{metric}_{part}"
        for metric in ("frame", "boundary", "presence", "iou")
        for part in ("f1", "precision", "recall")
    ),
    *("accuracy", "segment_f1", "event_f1"),
]
LONG_HEADER = ["method", "statistic", "fold", *_KEYS, "label"]
PEOPLE = "one annotator against the others"
SPLIT_TITLES = {
    "recorder": "Across recorders",
    "scenario": "Across scenarios",
    "both": "Across recorders and scenarios",
    "video": "Across videos",
    "test": "On other videos",
}


def split_title(split: str) -> str:
    return SPLIT_TITLES.get(split, f"Across values of “{split}”")


def caption(figures: Figures) -> str:
    folds, scores = figures["folds"], _first(figures)
    count = sum(len(fold["test"]) for fold in folds)
    videos = f"{count} video{'s' * (count != 1)}"
    is_pooled = "labels" in scores  # 0.1.0 stored means instead
    basis = f"taken over all the time in {videos}" if is_pooled else f"the mean over {videos}"
    labels = (
        f", and averaged over {len(scores['labels'])} labels" if len(scores.get("labels", ())) > 1 else ""
    )
    spread = f" After ± comes its standard deviation over the {len(folds)} folds." if len(folds) > 1 else ""
    return f"{split_title(figures['split'])}. Each figure is {basis}{labels}.{spread}"


def summary_table(figures: Figures) -> tuple[list[str], list[list[str]]]:
    """The paper's table: each method's headline figures, with their spread over folds."""

    def cell(scores: Figures, key: str) -> str:
        spread = (scores.get("spread") or {}).get(key)
        return _number(scores.get(key)) + ("" if spread is None else f" ±{spread:.2f}")

    rows = _rows(figures)
    keys = [key for key in HEADLINES if any(scores.get(key) is not None for scores in rows.values())]
    header = ["Method", *(HEADLINES[key] for key in keys)]
    return header, [[name, *(cell(scores, key) for key in keys)] for name, scores in rows.items()]


def label_table(figures: Figures) -> tuple[list[str], list[list[str]]]:
    """Each label's frame F1, or point F1, by each method and by marking everything. No rows for one label."""
    methods, labels = _rows(figures), _first(figures).get("labels", {})
    rows = [
        [
            label,
            str(label_scores["events"]),
            *(_number(_f1(scores["labels"][label])) for scores in methods.values()),
            _number(label_scores["trivial"]),
        ]
        for label, label_scores in labels.items()
    ]
    return ["Label", "Events", *methods, "marking everything"], rows if len(rows) > 1 else []


def remarks(figures: Figures) -> list[str]:
    """What the trivial answer scores, and which methods do not beat it."""
    said = []
    for index, trivial in enumerate(results_in(_first(figures))):
        subject = f"For {trivial.subject}, " if len(_first(figures)["labels"]) > 1 else "Here "
        methods = {name: scores for name, scores in figures["methods"].items() if name != "always"}
        losing = [name for name, scores in methods.items() if not results_in(scores)[index].beats_trivial]
        if losing or len(trivial.labels) > 1 or len(_first(figures)["labels"]) == 1:
            said.append(
                f"{subject}{trivial.trivial_name} has {trivial.measure_name} {trivial.trivial:.3f}."
                + f" These methods do no better: {', '.join(losing)}." * bool(losing)
            )
    if "temporal" in figures["methods"] and not figures["pictures"]:
        said.append("The temporal method learned from motion alone.")
    return said


def long_rows(figures: Figures) -> list[list[Any]]:
    """Under LONG_HEADER: each method's figures overall, by fold, as the paper's means, and by label."""
    rows = []
    for method, scores in _rows(figures).items():
        overall = "pooled" if "labels" in scores else "mean"
        lines = [(overall, "", scores, ""), ("standard deviation", "", scores.get("spread"), "")]
        folds = zip(figures["folds"], scores.get("folds", ()), strict=False)
        lines += [(overall, fold["name"], values, "") for fold, values in folds]
        lines += [("mean", "", scores.get("video_means"), "")]
        if len(scores.get("labels", ())) > 1:
            lines += [(overall, "", values, label) for label, values in scores["labels"].items()]
        rows += [
            [
                method,
                statistic,
                fold,
                *("" if values.get(key) is None else round(values[key], 4) for key in _KEYS),
                label,
            ]
            for statistic, fold, values, label in lines
            if values
        ]
    return rows


def plots(figures: Figures) -> dict[str, Plot]:
    """The plots, by their file names without extension."""

    def curves(name: str, x: str, y: str) -> dict[str, Any]:
        return {
            method: (scores["curves"][name][x], scores["curves"][name][y])
            for method, scores in figures["methods"].items()
        }

    frame, boundary = (curves(level, "recall", "precision") for level in ("frame", "boundary"))
    onset = curves("onset", "tolerance_s", "f1")
    return {
        "frame-precision-recall": Plot("Marked time", "Recall", "Precision", frame),
        "interval-precision-recall": Plot("Whole marks", "Recall", "Precision", boundary),
        "onset-f1": Plot("Onsets", "Tolerance (s)", "F1", onset, x_range=None),
    }


def _rows(figures: Figures) -> dict[str, Figures]:
    return figures["methods"] | ({PEOPLE: figures["annotators"]} if figures["annotators"] else {})


def _first(figures: Figures) -> Figures:
    """The first method's scores. All methods were tested on the same data, so any of them can describe it."""
    return next(iter(figures["methods"].values()))


def _f1(scores: Figures) -> float | None:
    return scores.get("event_f1", scores.get("frame_f1"))


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
