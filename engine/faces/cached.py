"""Blurring a file for a command. The faces found are cached, so an interrupted run can resume."""

import json
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import numpy as np

from engine.faces.covering import Blur
from engine.faces.reel import Reel
from engine.faces.search import PIECE_S, search
from engine.faces.tracks import BoxTrack
from engine.files import written_whole
from engine.intervals import Interval
from engine.progress import Progress, part_of, silent
from engine.video.cache import cache_folder
from engine.video.decode import duration_ms
from engine.video.recording import as_chapters

_VERSION = 1  # raise it whenever the search would find other boxes
_PIECE_MS = 1000 * PIECE_S


def blur_for(reel: Reel, progress: Progress = silent) -> Blur:
    first, *later = map(cache_folder, as_chapters(reel.files))
    folder = first / f"faces-{_VERSION}-{reel.fps}-{reel.longest_side}"
    if later:
        folder /= sha256("".join(each.name for each in later).encode()).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)

    def file_of(start_ms: int) -> Path:
        return folder / f"{start_ms}.json"

    end_ms = (duration_ms(reel.files) // 1000 + 2) * 1000  # safely past the last frame
    starts_ms = range(0, end_ms, _PIECE_MS)
    done_ms = next((start_ms for start_ms in starts_ms if not file_of(start_ms).exists()), None)
    if done_ms is not None:
        for piece in search(reel, Interval(done_ms, end_ms), part_of(progress, done_ms / end_ms, 1)):
            faces = [
                (track.first_frame, track.rounded_boxes()) for track in piece.tracks if not track.doubtful
            ]
            with written_whole(file_of(piece.stretch.start_ms)) as aside:
                aside.write_text(json.dumps(faces))

    def tracks_in(stretch: Interval) -> Iterator[BoxTrack]:
        for start_ms in starts_ms:
            if stretch.overlap_ms(Interval(start_ms, start_ms + _PIECE_MS)):
                stored = json.loads(file_of(start_ms).read_text())
                yield from (BoxTrack(first_frame, np.array(boxes)) for first_frame, boxes in stored)

    return Blur(tracks_in, reel.fps)
