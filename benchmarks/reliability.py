"""The reliability report's speed; kappa against scikit-learn's; whether 95% intervals hold."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from benchmarks.support.crowds import coded_scheme
from benchmarks.support.harness import LINGER, Figure, command_cost, cpu_seconds, outside_data
from engine.agreement.coders import WHOLE_VIDEO_MS
from engine.agreement.figures import coder_figures
from engine.agreement.kappa import kappa, state_sums
from engine.formats.reading import collector_paused
from engine.labels.merging import merge
from engine.labels.votes import collect_votes
from engine.marks import Viewing, by_label

FPS = 25
STUDIES = 200


def run() -> Iterator[Figure]:
    yield _report()
    yield from _kappa_at_scale()
    yield from _coverage()


def _report() -> Figure:
    title = "linger report on open_field"
    if not (data := outside_data()):
        return Figure.lacking(title, "LINGER_TEST_DATA")
    labels, videos = (data / "coders/open_field" / name for name in ("labels.csv", "videos.csv"))
    with tempfile.TemporaryDirectory() as folder:
        cost = command_cost(*LINGER, "report", labels, "--videos", videos, "-o", Path(folder, "report.html"))
    return Figure(title, cost.cpu_s, "CPU-s", at_most=2, beside=f"{cost.wall_s:.1f} s on the clock")


def _kappa_at_scale() -> Iterator[Figure]:
    """Ours starts from marks. scikit-learn is handed frames ready made, and its time is scaled up.

    It would need many gigabytes for one whole label, so it gets a tenth of one.
    """
    viewings, durations = coded_scheme(videos=2000, labels=20, people=2)
    labels = by_label(viewings)

    def ours(label_viewings: list[Viewing]) -> float:
        rows = (
            state_sums([votes], WHOLE_VIDEO_MS)[0]
            for of_video in collect_votes(label_viewings, durations).values()
            for votes in of_video.values()
        )
        return kappa(np.concatenate([row.sums for row in rows]).sum(axis=0, keepdims=True))[0]

    with collector_paused():
        ours_s = cpu_seconds(lambda: [ours(label_viewings) for label_viewings in labels.values()])
    tenth, theirs = labels["label00"][: len(labels["label00"]) // 10], []
    frames = [np.concatenate([_frames(viewing, durations) for viewing in tenth[side::2]]) for side in (0, 1)]
    theirs_s = 10 * len(labels) * cpu_seconds(lambda: theirs.append(cohen_kappa_score(*frames)), 2)
    title = "Times faster than scikit-learn's kappa on frames, 1,000 simulated hours and 20 labels"
    marks = sum(len(viewing.marks) for viewing in viewings)
    beside = f"{ours_s:.1f} CPU-s for {marks:,} marks, against {theirs_s:.0f} at {FPS} fps"
    yield Figure(title, theirs_s / ours_s, "x", at_least=10, beside=beside)
    yield Figure("Its difference from that kappa", abs(ours(tenth) - theirs[0]), at_most=0.001)


def _frames(viewing: Viewing, durations: dict[str, int]) -> np.ndarray:
    middles_ms = np.arange(500 / FPS, durations[viewing.video], 1000 / FPS)
    return np.searchsorted(np.ravel(list(viewing.marked)), middles_ms, "right") % 2 == 1


def _coverage() -> Iterator[Figure]:
    def measure(videos: int, seed: int) -> dict:
        viewings, durations = coded_scheme(videos, labels=20, people=2, seed=seed)
        merged = merge(by_label(viewings)["label00"], durations, reliabilities={})
        return coder_figures(merged.items())["labels"]["label00"]

    true = measure(1000, seed=STUDIES)
    for videos in (2, 12):
        studies = [measure(videos, seed) for seed in range(STUDIES)]
        shares = {
            key: np.mean(
                [
                    study[f"{key}_low"] <= true[key] <= study[f"{key}_high"]
                    for study in studies
                    if study[f"{key}_low"]
                ]
            )
            for key in ("kappa", "event_f1", "alpha")
        }
        beside = ", ".join(f"{key} {share:.2f}" for key, share in shares.items())
        title = f"Share of 95% intervals that hold the true figure, {videos} simulated videos"
        yield Figure(title, min(shares.values()), at_least=0.9, beside=beside)
