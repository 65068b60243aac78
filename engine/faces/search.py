"""Searching a video for faces, piece by piece, so that memory stays level and a crash loses little."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.faces.reel import Reel
from engine.faces.tracking import LOOK_BACK_S, Tracker
from engine.faces.tracks import BoxTrack
from engine.faces.yunet import FaceDetector
from engine.intervals import Interval, frame_to_ms, ms_to_frame
from engine.progress import Progress, silent
from engine.threads import one_thread

PIECE_S = 30


@dataclass(frozen=True)
class SearchedPiece:
    stretch: Interval
    tracks: list[BoxTrack]


def search(reel: Reel, stretch: Interval, progress: Progress = silent) -> Iterator[SearchedPiece]:
    """The pieces of `stretch` in order. To resume, search from the end of the last one that was stored.

    It reads a little to either side, to learn of faces that are clear only there.
    """
    fps, detector = reel.fps, FaceDetector()
    first, end = (ms_to_frame(time_ms, fps) for time_ms in stretch)
    margin, length = LOOK_BACK_S * fps, PIECE_S * fps
    read = range(max(0, first - margin), end + margin)
    tracker, frames = Tracker(detector, fps, read.start), reel.frames(read)
    for start in range(first, end, length):
        stop = min(start + length, end)
        with one_thread():
            for number, picture in frames:
                tracker.add(picture)
                progress(min(1, (number - read.start) / (end - read.start)))
                if tracker.next_frame == stop + margin:
                    break
        end_ms = stretch.end_ms if stop == end else frame_to_ms(stop, fps)
        yield SearchedPiece(Interval(frame_to_ms(start, fps), end_ms), tracker.take(range(start, stop)))
