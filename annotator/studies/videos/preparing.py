"""The job that makes the films that a video lacks: at first, and whenever its recipes change.

Files are stored first, and their keys are saved in one transaction, so a crash leaves the video as it was.
"""

from dataclasses import asdict
from pathlib import Path

from annotator.jobs.attempt import Attempt
from annotator.storage import media
from annotator.studies import events
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Audience, Chunk, Film, Video
from annotator.studies.videos import films
from annotator.studies.videos.files import discard, fetched_proxy, provisional_folder
from annotator.studies.videos.library import recut
from annotator.studies.videos.recipes import FilmOrder, may_hear
from annotator.studies.videos.rendering import FilmRenderer, rendering
from engine.chunks import plan_chunks
from engine.intervals import Interval, Intervals
from engine.progress import Progress, part_of
from engine.video.cut import black_out
from engine.video.dubbing import waveform
from engine.video.proxy import make_proxy
from engine.video.sound import extract_sound
from engine.video.thumbnails import make_thumbnails

_MADE = [
    *("state", "duration_ms", "fps", "width", "height", "warnings", "private_stretches", "blacked_out"),
    *("proxy_key", "withdrawn_key", "motion_key", "has_sound", "sound_key"),
]


def prepare(attempt: Attempt, video_id: int) -> None:
    video = Video.objects.select_related("study").filter(pk=video_id).first()
    if video is None or not (films.lacks_proxy(video) or films.lacking(video)):
        return
    study, at_start, chunks = video.study, (video.private, video.proxy_key), None
    decoded = 0.9 if films.lacks_proxy(video) else 0
    with rendering(video) as renderer, provisional_folder(video.folder) as (folder, keep):
        if video.state == Video.State.PREPARING:
            _decode(renderer, folder, part_of(attempt.progress, 0, decoded))
            chunks = plan_chunks(video.duration_ms, study.chunk_s, study.overlap_s)
        elif films.lacks_proxy(video):
            _hide(renderer, part_of(attempt.progress, 0, decoded))
        if renderer.new_proxy:
            video.proxy_key, video.withdrawn_key = f"{folder}/proxy/proxy.mp4", ""
        if video.has_sound is None and may_hear(study, Audience.MEMBERS):
            _store_sound(renderer, folder, part_of(attempt.progress, decoded, decoded + 0.03))
        wanted = films.lacking(video, chunks)
        made = _make_all(renderer, wanted, folder, part_of(attempt.progress, decoded + 0.03, 1))
        if renderer.new_proxy:
            media.put(renderer.new_proxy, video.proxy_key)
        with commit_in_turn(attempt, video.study_id):
            current = Video.objects.filter(pk=video.pk).first()
            # If either has changed, another run has been requested, so this result can be dropped.
            if current and (current.private, current.proxy_key) == at_start:
                _publish(video, current, made, chunks)
                keep()


def _decode(renderer: FilmRenderer, folder: str, progress: Progress) -> None:
    video, motion = renderer.video, renderer.scratch / "motion.npy"
    renderer.new_proxy = renderer.scratch / "proxy.mp4"
    made = make_proxy(
        renderer.source,
        renderer.new_proxy,
        fps=video.study.proxy_fps,
        longest_side=video.study.proxy_longest_side,
        motion=motion,
        name=video.name,
        progress=progress,
    )
    video.duration_ms, video.fps, video.warnings = made.duration_ms, made.fps, list(made.warnings)
    video.width, video.height, video.motion_key = made.width, made.height, f"{folder}/motion/flow.npy"
    media.put(motion, video.motion_key)
    if private := video.private & Intervals([video.interval]):  # of the videos that it was joined from
        black_out(renderer.new_proxy, private, renderer.new_proxy)
    video.blacked_out = video.private_stretches = [list(stretch) for stretch in private]


def _hide(renderer: FilmRenderer, progress: Progress) -> None:
    """Writes the proxy with the private time black."""
    video = renderer.video
    renderer.new_proxy = proxy = renderer.scratch / "proxy.mp4"
    if video.black - video.private:  # only the source still has those pictures
        side = max(video.width, video.height)
        made = make_proxy(
            renderer.source, proxy, fps=video.fps, longest_side=side, name=video.name, progress=progress
        )
        video.width, video.height = made.width, made.height
        black_out(proxy, video.private, proxy)
    else:
        with fetched_proxy(video) as earlier:
            black_out(earlier, video.private, proxy)
    video.blacked_out = video.private_stretches


def _store_sound(renderer: FilmRenderer, folder: str, progress: Progress) -> None:
    """Store the soundtrack, so that later films need not read the source."""
    video, path = renderer.video, renderer.scratch / "sound.pcm"
    found = extract_sound(renderer.source, path, name=video.name, progress=progress)
    video.has_sound, video.warnings = found.has_sound, [*video.warnings, *found.warnings]
    video.sound_key = _stored(path, f"{folder}/sound") if found.has_sound else ""


def _make_all(renderer: FilmRenderer, wanted: list[FilmOrder], folder: str, progress: Progress) -> list[Film]:
    total_ms, done_ms, made = sum(order.stretch.length_ms for order in wanted), 0, []
    for number, order in enumerate(wanted):
        film_progress = part_of(
            progress, done_ms / total_ms, (done_ms := done_ms + order.stretch.length_ms) / total_ms
        )
        made.append(_make(renderer, order, f"{folder}/{number}", film_progress))
        film_progress(1)
    return made


def _make(renderer: FilmRenderer, order: FilmOrder, folder: str, progress: Progress) -> Film:
    video, (stretch, recipe, audience) = renderer.video, order
    film = Film(video=video, **stretch._asdict(), audience=audience, made_by=recipe.as_json())
    path = renderer.scratch / "film.mp4"
    renderer.render(recipe, Intervals([stretch]), path, progress)
    thumbnails = make_thumbnails(path)
    film.thumbnails = asdict(thumbnails) | {
        "sheets": [_stored(sheet, f"{folder}/thumbnails") for sheet in thumbnails.sheets]
    }
    if recipe.sound and renderer.soundtrack:
        peaks = path.with_name("waveform.bin")
        peaks.write_bytes(waveform(renderer.soundtrack, stretch, recipe.private))
        film.waveform_key = _stored(peaks, f"{folder}/film")
    is_the_proxy = stretch == video.interval and not recipe.faces and not recipe.sound
    film.key = video.proxy_key if is_the_proxy else _stored(path, f"{folder}/film")
    return film


def _stored(path: Path, folder: str) -> str:
    media.put(path, key := f"{folder}/{path.name}")
    return key


def _publish(video: Video, earlier: Video, made: list[Film], first_chunks: list[Interval] | None) -> None:
    """Record the new films.

    They are checked again, as the settings may have changed while they were being made.
    """
    video.state = Video.State.READY
    video.save(update_fields=_MADE)
    if video.proxy_key != earlier.proxy_key:
        discard(earlier.proxy_key, earlier.withdrawn_key)
    Film.objects.bulk_create(made)
    video = Video.objects.select_related("study").get(pk=video.pk)
    if first_chunks:
        wanted = video.study.annotators_per_chunk
        Chunk.objects.bulk_create(
            Chunk(video=video, **each._asdict(), wanted=wanted) for each in first_chunks
        )
        recut(video, video.study)
    films.remove_replaced(video)
    films.refresh(video)
    if first_chunks:
        if earlier.duration_ms:  # its marks were imported before its file
            events.LENGTH_CHANGED.announce(video)
        events.VIDEO_READY.announce(video)
    elif earlier.blacked_out != video.blacked_out:
        events.BLACKED_OUT.announce(video)
