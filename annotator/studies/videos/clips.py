"""The addresses and details that a player needs. The addresses expire, so do not store them."""

from hashlib import sha256
from typing import Any

from annotator.storage import media
from annotator.studies.models import Audience, Chunk, Video
from annotator.studies.videos.films import film_for
from annotator.studies.videos.waveforms import waveform_url
from engine.intervals import Interval, Intervals
from engine.video import WAVEFORM_MS

Clip = dict[str, Any]


def video_clip(video: Video, audience: Audience) -> Clip | None:
    """The whole video for a player, or None while its film is being made."""
    return _clip(video, video.interval, audience)


def chunk_clip(chunk: Chunk, audience: Audience) -> Clip | None:
    """The chunk for a player, or None if it is withdrawn."""
    return None if chunk.withdrawn else _clip(chunk.video, chunk.interval, audience)


def _clip(video: Video, shown: Interval, audience: Audience) -> Clip | None:
    film = film_for(video, shown, audience)
    if film is None:
        return None
    urls = [media.signed_url(sheet) for sheet in film.sheets]
    waveform = {"url": waveform_url(film.waveform_key), "every_ms": WAVEFORM_MS}
    return {
        "url": media.signed_url(film.key),
        "film": sha256(film.key.encode()).hexdigest()[:16],  # new pictures get a new key
        "fps": video.fps,
        **shown._asdict(),
        "thumbnails": film.thumbnails | {"sheets": urls} if urls else None,
        "waveform": waveform if film.waveform_key else None,
        "private": [stretch._asdict() for stretch in video.private & Intervals([shown])],
    }
