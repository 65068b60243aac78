"""The job that brings a video's films up to date: at first, and when its private stretches change.

Files are stored first and named in one transaction afterwards, so a kill leaves the video as it was.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator.jobs.attempt import Attempt
from annotator.jobs.events import Event, announce
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Chunk, Video
from annotator.studies.videos.files import discard, fetched_proxy, provisional_folder, sheets
from annotator.studies.videos.library import recut
from engine.chunks import plan_chunks
from engine.intervals import Intervals
from engine.progress import Progress, part_of
from engine.video.cut import black_out, chunk_cutter
from engine.video.proxy import make_proxy
from engine.video.thumbnails import make_thumbnails

_MADE = [
    *("state", "duration_ms", "fps", "width", "height", "warnings", "blacked_out"),
    *("proxy_key", "withdrawn_key", "motion_key", "thumbnails"),
]


def prepare(attempt: Attempt, video_id: int) -> None:
    video = Video.objects.select_related("study").filter(pk=video_id).first()
    if video is None or _is_current(video):
        return
    is_new = video.state == Video.State.PREPARING
    decoding = part_of(attempt.progress, 0, 0.95)
    with scratch_folder() as scratch, provisional_folder(video.folder) as (folder, keep):
        proxy = scratch / "proxy.mp4"
        chunks = _first_films(video, proxy, folder, decoding) if is_new else _hide(video, proxy, decoding)
        replaced = [video.proxy_key, video.withdrawn_key, *sheets(video)]
        with chunk_cutter(proxy) as cut:
            for number, chunk in enumerate(chunks):
                replaced += [chunk.media_key, *sheets(chunk)]
                cut(chunk.interval, scratch / "chunk.mp4")
                chunk.media_key, chunk.thumbnails = _store(scratch / "chunk.mp4", f"{folder}/{number}")
                chunk.withdrawn = False
                attempt.progress(0.95 + 0.04 * number / len(chunks))
        video.proxy_key, video.thumbnails = _store(proxy, f"{folder}/whole")
        video.state, video.withdrawn_key, video.blacked_out = Video.State.READY, "", video.private_stretches
        with commit_in_turn(attempt, video.study_id):
            if _publish(video, chunks, is_new):
                discard(*replaced)
                keep()


def _is_current(video: Video) -> bool:
    has_proxy = bool(video.proxy_key) and video.blacked_out == video.private_stretches
    return has_proxy and not video.chunks.filter(withdrawn=True).exists()


def _first_films(video: Video, proxy: Path, folder: str, progress: Progress) -> list[Chunk]:
    study, motion = video.study, proxy.with_name("motion.npy")
    with media.fetched(video.source_key) as source:
        made = make_proxy(
            source,
            proxy,
            fps=study.proxy_fps,
            longest_side=study.proxy_longest_side,
            motion=motion,
            name=video.name,
            progress=progress,
        )
    video.duration_ms, video.fps, video.warnings = made.duration_ms, made.fps, list(made.warnings)
    video.width, video.height, video.motion_key = made.width, made.height, f"{folder}/motion/flow.npy"
    media.put(motion, video.motion_key)
    return [
        Chunk(video=video, start_ms=start_ms, end_ms=end_ms, wanted=study.annotators_per_chunk)
        for start_ms, end_ms in plan_chunks(video.duration_ms, study.chunk_s, study.overlap_s)
    ]


def _hide(video: Video, proxy: Path, progress: Progress) -> list[Chunk]:
    """Writes the proxy with the private time black, and returns the chunks to cut from it."""
    reopened = Intervals(map(tuple, video.blacked_out)) - video.private
    if reopened:  # only the source still has those pictures
        with media.fetched(video.source_key) as source:
            side = max(video.width, video.height)
            made = make_proxy(
                source, proxy, fps=video.fps, longest_side=side, name=video.name, progress=progress
            )
        video.width, video.height = made.width, made.height
        black_out(proxy, video.private, proxy)
    else:
        with fetched_proxy(video) as earlier:
            black_out(earlier, video.private, proxy)
    stale = (
        chunk for chunk in video.chunks.all() if chunk.withdrawn or any(reopened.overlapping(chunk.interval))
    )
    return [chunk for chunk in stale if Intervals([chunk.interval]) - video.private]


def _store(film: Path, folder: str) -> tuple[str, dict[str, Any]]:
    """The film's key, and its thumbnails."""
    thumbnails = make_thumbnails(film)
    keys = [f"{folder}/thumbnails/{sheet.name}" for sheet in thumbnails.sheets]
    for sheet, key in zip(thumbnails.sheets, keys, strict=True):
        media.put(sheet, key)
    media.put(film, f"{folder}/film/{film.name}")
    return f"{folder}/film/{film.name}", asdict(thumbnails) | {"sheets": keys}


def _publish(video: Video, chunks: list[Chunk], is_new: bool) -> bool:
    """False if the private stretches have changed meanwhile; that change has asked for another run."""
    current = Video.objects.filter(pk=video.pk).first()
    if current is None or current.private != video.private:
        return False
    video.save(update_fields=_MADE)
    if is_new:
        Chunk.objects.bulk_create(chunks)
        video.study.refresh_from_db()  # people often change the settings while their videos are prepared
        recut(video, video.study)
        if current.duration_ms:  # its marks came before it
            announce(Event.LENGTH_CHANGED, video)
        announce(Event.VIDEO_READY, video)
    else:
        Chunk.objects.bulk_update(chunks, ["media_key", "thumbnails", "withdrawn"])
        if current.blacked_out != video.blacked_out:
            announce(Event.BLACKED_OUT, video)
    return True
