"""Which videos train and which test, in each round of an evaluation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from engine.detection.registry import SPLITS
from engine.errors import InputError
from engine.formats.values import name_key, quoted
from engine.marks import VideoInfo

if TYPE_CHECKING:
    from engine.detection.footage import Footage

MAX_FOLDS = 10  # with more groups than this, several are left out at a time


class Fold(NamedTuple):
    name: str
    train: frozenset[str]
    test: frozenset[str]


def folds_for(videos: Sequence[Footage | VideoInfo], split: str, most: int = MAX_FOLDS) -> list[Fold]:
    """Each video is tested once. With `both`, it shares neither recorder nor scenario with training."""
    require_split(videos, split)
    if split != "both":
        return _leave_out(videos, split, most)
    by_recorder, by_scenario = _leave_out(videos, "recorder", most), _leave_out(videos, "scenario", most)
    folds = [
        Fold(
            fold_name([video for video in videos if video.name in a.test & b.test], split),
            a.train & b.train,
            a.test & b.test,
        )
        for a in by_recorder
        for b in by_scenario
        if a.test & b.test
    ]
    if not any(fold.train for fold in folds):
        raise InputError("No two marked videos differ in both recorder and scenario. Add one that does.")
    return folds


def fold_between(training: Sequence[Footage], testing: Sequence[Footage]) -> Fold:
    """From one corpus to another. A video that is in both, under whatever name, is only tested."""
    tested = {video.fingerprint() for video in testing}
    train = frozenset(video.name for video in training if video.fingerprint() not in tested)
    if not train:
        raise InputError("Every training video is also a test video. Test on other videos, or use a split.")
    return Fold(fold_name(testing, "test"), train, frozenset(video.name for video in testing))


def fold_name(tested: Sequence[Footage | VideoInfo], split: str) -> str:
    if split == "test":
        return "test set"
    kinds = ("recorder", "scenario") if split == "both" else (split,)
    return " / ".join(", ".join(sorted({_group(video, kind) for video in tested})) for kind in kinds)


def _group(video: Footage | VideoInfo, kind: str) -> str:
    """`kind` is `video`, `recorder`, `scenario`, or a further column of the table in any letter case."""
    further = {name_key(column): text for column, text in video.columns.items()}
    built_in = {"video": video.name, "recorder": video.recorder, "scenario": video.scenario}
    return (further | built_in).get(name_key(kind), "")


def require_split(videos: Sequence[Footage | VideoInfo], split: str) -> None:
    known = dict.fromkeys([*SPLITS, *(column for video in videos for column in video.columns)])
    if split != "both" and name_key(split) not in map(name_key, known.keys() - {"both"}):
        raise InputError(f"The videos have no column {quoted(split)}. Split by one of: {', '.join(known)}.")


def _leave_out(videos: Sequence[Footage | VideoInfo], kind: str, most: int) -> list[Fold]:
    group_of = {video.name: _group(video, kind) for video in videos}
    kinds = f"{kind}s" if kind in SPLITS else f"values of {quoted(kind)}"
    if blank := [name for name, group in group_of.items() if not group]:
        raise InputError(
            f"Testing across {kinds} needs every marked video's {kind}, and it is missing for "
            f"{len(blank)} of {len(videos)}. Fill it in, or test across videos."
        )
    groups = sorted(set(group_of.values()))
    if len(groups) < 2:
        raise InputError(
            f"Testing across {kinds} needs labels for at least two {kinds}, and there are labels for "
            f"{'only one' if groups else 'none'}. Add labels for another {kind}."
        )
    folds = []
    for first in range(min(most, len(groups))):
        left_out = groups[first::most]
        test = frozenset(name for name, group in group_of.items() if group in left_out)
        folds.append(
            Fold(
                fold_name([video for video in videos if video.name in test], kind),
                frozenset(group_of) - test,
                test,
            )
        )
    return folds
