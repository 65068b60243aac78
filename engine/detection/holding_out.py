"""Which of its own labels a model is tried on, so that it can tell how good it is."""

from collections.abc import Sequence

import numpy as np

from engine.detection.learner import Described, HeldOut
from engine.intervals import Intervals

MOST_FOLDS = 5
LARGEST_FOLD = 0.65
"""As a share of the labelled time. A larger fold would leave too little to learn from."""
STRETCHES = 4


def training_folds(videos: Sequence[Described]) -> tuple[str, list[HeldOut]]:
    """The hardest split that the labels allow, and its folds: by `recorder`, by `video`, or by `time`."""
    seen = {video.footage.name: video.seen for video in videos}
    total_ms = sum(time.total_ms for time in seen.values())
    for split in ("recorder", "video"):
        # Copies of one video stay together.
        owners = {
            video.footage.name: video.footage.recorder if split == "recorder" else video.footage.fingerprint()
            for video in videos
        }
        folds = _balanced(owners, seen)
        if all(owners.values()) and max(map(_total_ms, folds)) <= LARGEST_FOLD * total_ms:
            return split, list(folds)
    return "time", _stretches(seen, total_ms)


def _total_ms(fold: HeldOut) -> int:
    return sum(time.total_ms for time in fold.values())


def _balanced(owners: dict[str, str], seen: HeldOut) -> list[dict[str, Intervals]]:
    by_owner: dict[str, dict[str, Intervals]] = {}
    for name, owner in owners.items():
        by_owner.setdefault(owner, {})[name] = seen[name]
    folds: list[dict[str, Intervals]] = [{} for _ in range(min(MOST_FOLDS, len(by_owner)))]
    for owned in sorted(by_owner.values(), key=_total_ms, reverse=True):
        min(folds, key=_total_ms).update(owned)
    return folds


def _stretches(seen: HeldOut, total_ms: int) -> list[HeldOut]:
    """The seen time, end to end, in equal parts."""
    cuts_ms = np.linspace(0, total_ms, STRETCHES + 1).round().astype(int).tolist()
    folds: list[dict[str, Intervals]] = [{} for _ in range(STRETCHES)]
    before_ms = 0
    for name, time in seen.items():
        for part in time:
            shift_ms, before_ms = part.start_ms - before_ms, before_ms + part.length_ms
            for fold, start_ms, end_ms in zip(folds, cuts_ms, cuts_ms[1:], strict=False):
                if piece := Intervals([part]) & Intervals([(start_ms + shift_ms, end_ms + shift_ms)]):
                    fold[name] = fold.get(name, Intervals()) | piece
    return list(folds)
