"""How good a model is, in words. Importing this module loads no library."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from engine.marks import Group

MEASURES = {"accuracy": "accuracy", "frame_f1": "frame F1", "event_f1": "point F1"}
HELD_OUT = {
    "recorder": "recorders that it had not trained on",
    "video": "videos that it had not trained on",
    "time": "stretches of its own videos that it had not trained on",
}
UNFAMILIAR = (
    "is unlike all the video that the model trained on, so its marks and scores there may mean little"
)


class HeldOutResult(NamedTuple):
    """How a model did on one group or lone label, and how the best trivial answer did."""

    labels: Group
    measure: str
    score: float
    trivial: float

    @property
    def beats_trivial(self) -> bool:
        return round(self.score, 2) > round(self.trivial, 2)

    @property
    def measure_name(self) -> str:
        return MEASURES[self.measure]

    @property
    def trivial_name(self) -> str:
        return "always giving the commonest label" if self.measure == "accuracy" else "marking everything"

    @property
    def subject(self) -> str:
        return ", ".join(self.labels)

    @property
    def comparison(self) -> str:
        return f"{self.measure_name} {self.score:.2f}, against {self.trivial:.2f} for {self.trivial_name}"

    @property
    def warning(self) -> str:
        return f"This model does not beat the trivial answer: {self.comparison}."


def results_in(scores: Mapping[str, Any]) -> tuple[HeldOutResult, ...]:
    """From `pooled_scores`: a result for each group and each lone label of which the truth has any."""
    groups, labels = scores.get("groups", ()), scores.get("labels", {})
    grouped = {label for group in groups for label in group["labels"]}
    rows = [(tuple(group["labels"]), group) for group in groups]
    rows += [((label,), label_scores) for label, label_scores in labels.items() if label not in grouped]
    return tuple(
        HeldOutResult(names, measure, label_scores[measure], label_scores["trivial"])
        for names, label_scores in rows
        for measure in MEASURES
        if label_scores["events"] and measure in label_scores
    )


class Verdict(NamedTuple):
    """How a model did on training labels that were held out in turn. `split` is a key of HELD_OUT."""

    split: str
    results: tuple[HeldOutResult, ...]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Verdict:
        results = (HeldOutResult(**each | {"labels": tuple(each["labels"])}) for each in stored["results"])
        return cls(stored["split"], tuple(results))

    def as_json(self) -> dict[str, Any]:
        return {"split": self.split, "results": [each._asdict() for each in self.results]}

    def renamed(self, new: Mapping[str, str]) -> Verdict:
        """Labels without a new name are left out."""
        renamed = (
            each._replace(labels=tuple(new[n] for n in each.labels if n in new)) for each in self.results
        )
        return Verdict(self.split, tuple(each for each in renamed if each.labels))

    @property
    def held_out(self) -> str:
        return HELD_OUT[self.split]

    @property
    def warning(self) -> str:
        """Empty if the model beats the trivial answer on every label."""
        losing = [each for each in self.results if not each.beats_trivial]
        if not losing:
            return ""
        if len(self.results) == 1:
            return losing[0].warning
        return (
            f"This model does not beat the trivial answer for {'; '.join(each.subject for each in losing)}."
        )
