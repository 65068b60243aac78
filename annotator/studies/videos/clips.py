"""What a player is given. Addresses expire, so ask again rather than keep them."""

from typing import Any

from annotator.storage import media
from annotator.studies.models import Chunk, Video
from annotator.studies.videos.files import sheets
from engine.intervals import Interval

Clip = dict[str, Any]


def video_clip(video: Video) -> Clip | None:
    """None while the video is being prepared, or a private stretch is being blacked out."""
    if video.state != Video.State.READY or video.withdrawn_key:
        return None
    return _clip(video.proxy_key, video.fps, Interval(0, video.duration_ms), video)


def chunk_clip(chunk: Chunk) -> Clip | None:
    """None if the chunk is withdrawn."""
    return None if chunk.withdrawn else _clip(chunk.media_key, chunk.video.fps, chunk.interval, chunk)


def _clip(key: str, fps: int, shown: Interval, film: Video | Chunk) -> Clip:
    urls = [media.signed_url(sheet) for sheet in sheets(film)]
    thumbnails = film.thumbnails | {"sheets": urls} if urls else None
    return {"url": media.signed_url(key), "fps": fps, **shown._asdict(), "thumbnails": thumbnails}
