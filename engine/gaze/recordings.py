"""Films, each matched with its true gaze, its wearer and its labelled actions."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.formats import match_names, read_labels, read_videos
from engine.formats.gaze import Gaze
from engine.formats.loading import log_warnings
from engine.gaze.film import GazeFilm
from engine.gaze.scene import read_gaze_of
from engine.intervals import Intervals
from engine.marks import Role

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recording:
    film: GazeFilm
    truth: Gaze | None
    person: str
    actions: dict[str, Intervals]


def gaze_files(films: Sequence[GazeFilm], truths: Sequence[Path]) -> list[Path]:
    """`truths` is a file for each film, or one folder that has NAME.gaze.csv for each."""
    if len(truths) == 1 and truths[0].is_dir():
        truths = [truths[0] / f"{film.name}.gaze.csv" for film in films]
        if len(set(truths)) < len(truths):
            raise InputError("Two videos have the same name. Give --truth once for each, in their order.")
    if truths and len(truths) != len(films):
        raise InputError(
            f"There are {len(films)} videos and {len(truths)} files of true gaze. Give --truth once for "
            "each, in their order, or name a folder that has NAME.gaze.csv for each."
        )
    return list(truths)


def read_recordings(
    films: Sequence[GazeFilm], truths: Sequence[Path], videos: Path | None, actions: Path | None
) -> list[Recording]:
    """`videos` names the wearers. In `actions`, an interval's label is its action."""
    names = [str(film.path) for film in films]
    people = _people(videos, names) if videos else {}
    intervals = _actions(actions, names) if actions else {}
    gazes = (_gaze(film, path) for film, path in zip(films, truths, strict=False))
    return [
        Recording(film, next(gazes, None), people.get(name, ""), intervals.get(name, {}))
        for film, name in zip(films, names, strict=True)
    ]


def _gaze(film: GazeFilm, path: Path) -> Gaze:
    gaze = read_gaze_of(film.path, path)
    log_warnings(gaze.warnings)
    return gaze


def _people(path: Path, names: list[str]) -> dict[str, str]:
    recorders = {video.name: video.recorder for video in read_videos(path)}
    people = {name: recorders.get(listed, "") for name, listed in match_names(names, recorders).items()}
    _warn_of_missing(path, "recorder", [name for name in names if not people[name]])
    return people


def _actions(path: Path, names: list[str]) -> dict[str, dict[str, Intervals]]:
    viewings = [v for v in read_labels(path) if v.role not in (Role.PRACTICE, Role.REJECTED)]
    by_video: dict[str, dict[str, Intervals]] = defaultdict(lambda: defaultdict(Intervals))
    for viewing in viewings:
        by_video[viewing.video][viewing.label or "marked"] |= viewing.marked
    actions = {name: by_video[listed] for name, listed in match_names(names, by_video).items()}
    _warn_of_missing(path, "intervals", [name for name in names if not actions[name]])
    return actions


def _warn_of_missing(path: Path, what: str, names: list[str]) -> None:
    if names:
        log.warning("%s has no %s for %s.", path, what, ", ".join(names))
