"""Several methods' scores on several videos: overall, by video, person and action, and over sparsity."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.gaze.scoring import GazeScores
from engine.intervals import Intervals
from engine.plots import Plot
from engine.saliency.methods import MAX_SPARSITY

SWEEP = {f"gpsc {sparsity}": sparsity for sparsity in range(1, MAX_SPARSITY + 1)}
"""The names under which the sweep's runs of gpsc are scored."""

ByMethod = Mapping[str, GazeScores]


@dataclass(frozen=True)
class ScoredVideo:
    name: str
    scores: ByMethod
    person: str = ""
    actions: Mapping[str, Intervals] = field(default_factory=dict)


class GazeComparison:
    """Every true gaze point counts once, in each group that it belongs to."""

    def __init__(self, videos: Sequence[ScoredVideo]) -> None:
        everything = _pooled([video.scores for video in videos])
        self.sweep = {SWEEP[name]: scores.auc for name, scores in everything.items() if name in SWEEP}
        self.overall = {name: scores for name, scores in everything.items() if name not in SWEEP}
        by_video = [(video, {name: video.scores[name] for name in self.overall}) for video in videos]
        self.groups = {
            "video": _grouped((video.name, scores) for video, scores in by_video),
            "person": _grouped((video.person, scores) for video, scores in by_video if video.person),
            "action": _grouped(
                (action, {name: each.during(*interval) for name, each in scores.items()})
                for video, scores in by_video
                for action, intervals in video.actions.items()
                for interval in intervals
            ),
        }

    def as_dict(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"methods": _figures(self.overall)}
        for kind, groups in self.groups.items():
            figures[f"by_{kind}"] = {group: _figures(scores) for group, scores in groups.items()}
        return figures | {"auc_by_sparsity": self.sweep}

    def plots(self) -> dict[str, Plot]:
        """The plots, by file name. A grouping with several members gets a plot for each method."""
        plots = {"roc": roc_plot("All gaze", self.overall)}
        for kind, groups in self.groups.items():
            for method in self.overall if len(groups) > 1 else ():
                curves = {group: scores[method] for group, scores in groups.items()}
                plots[f"roc-{method}-by-{kind}"] = roc_plot(f"{method} by {kind}", curves)
        if self.sweep:
            curve = {"gpsc": (list(self.sweep), list(self.sweep.values()))}
            plots["sparsity"] = Plot("AUC over sparsity", "Most atoms in a code", "AUC", curve, None, None)
        return plots


def roc_plot(title: str, scores: Mapping[str, GazeScores]) -> Plot:
    curves = {f"{name} ({each.auc:.3f})": each.roc() for name, each in scores.items()}
    return Plot(title, "Share of the frame, most salient first", "Share of true gaze in it", curves)


def _pooled(parts: Sequence[ByMethod]) -> ByMethod:
    return {method: GazeScores.pooled(part[method] for part in parts) for method in parts[0]}


def _grouped(parts: Iterable[tuple[str, ByMethod]]) -> dict[str, ByMethod]:
    """Leaves out the groups that have no true gaze."""
    groups = defaultdict(list)
    for group, scores in parts:
        if all(scores.values()):
            groups[group].append(scores)
    return {group: _pooled(members) for group, members in groups.items()}


def _figures(scores: ByMethod) -> dict[str, dict[str, float]]:
    return {method: each.as_dict() for method, each in scores.items()}
