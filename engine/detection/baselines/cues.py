"""Every baseline's cue from one decoding of a video, kept for the next time."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from engine.detection.baselines.cue import Cue
from engine.detection.baselines.second import FPS, PICTURE_SIZE, Second
from engine.files import written_whole
from engine.progress import Progress, silent
from engine.video.decode import read_frames

CUES = {
    "gbvs": "gbvs:GbvsCue",
    "self-resemblance": "self_resemblance:SelfResemblanceCue",
    "surprise": "surprise:SurpriseCue",
    "salient-object": "salient_object:SalientObjectCue",
    "video-attention": "video_attention:VideoAttentionCue",
    "video-saliency": "video_saliency:CandidatesCue",
    "appearance": "appearance:AppearanceCue",
    "important-regions": "important_regions:RegionsCue",
}


def cached_cues(
    path: Path, names: Collection[str], folder: Path, progress: Progress = silent
) -> dict[str, np.ndarray]:
    """Each named cue, with a row for each second. `folder` is this video's own."""
    cues: dict[str, Cue] = {name: resolve_name(f"{__package__}.{CUES[name]}")() for name in names}
    files = {name: folder / f"{name}-{cue.version}.npy" for name, cue in cues.items()}
    if missing := {name: cue for name, cue in cues.items() if not files[name].exists()}:
        for name, rows in _computed(path, missing, progress).items():
            with written_whole(files[name]) as aside:
                np.save(aside, np.array(rows, np.float32))
    return {name: np.load(file) for name, file in files.items()}


def _computed(path: Path, cues: dict[str, Cue], progress: Progress) -> dict[str, list[np.ndarray]]:
    rows: dict[str, list[np.ndarray]] = {name: [] for name in cues}
    frames = read_frames(path, fps=FPS, size=PICTURE_SIZE, progress=progress)
    while pictures := list(islice(frames, FPS)):
        second = Second(pictures)
        for name, cue in cues.items():
            rows[name].append(cue(second))
    return rows
