"""What a player is given. Addresses expire, so ask again rather than keep them."""

from hashlib import sha256
from typing import Any

from annotator.storage import media
from annotator.studies.models import Chunk, Video
from annotator.studies.videos.files import sheets
from engine.intervals import Interval, Intervals

Clip = dict[str, Any]


def video_clip(video: Video) -> Clip | None:
    """None while the video is being prepared, or a private stretch is being blacked out."""
    if video.state != Video.State.READY or video.withdrawn_key:
        return None
    return _clip(video.proxy_key, video.fps, Interval(0, video.duration_ms), video, video.private)


def chunk_clip(chunk: Chunk) -> Clip | None:
    """None if the chunk is withdrawn."""
    if chunk.withdrawn:
        return None
    return _clip(chunk.media_key, chunk.video.fps, chunk.interval, chunk, chunk.video.private)


def _clip(key: str, fps: int, shown: Interval, film: Video | Chunk, private: Intervals) -> Clip:
    urls = [media.signed_url(sheet) for sheet in sheets(film)]
    thumbnails = film.thumbnails | {"sheets": urls} if urls else None
    return {
        "url": media.signed_url(key),
        "film": sha256(key.encode()).hexdigest()[:16],  # new pictures get a new key
        "fps": fps,
        **shown._asdict(),
        "thumbnails": thumbnails,
        "private": [stretch._asdict() for stretch in private & Intervals([shown])],
    }
