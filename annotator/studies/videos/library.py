"""Adding videos to a study, and taking them out."""

import re
import shutil
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.jobs.models import Job
from annotator.jobs.upkeep import DELETE_FILES
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies import events
from annotator.studies.faces.guards import require_blurred
from annotator.studies.locking import lock_study
from annotator.studies.models import Chapter, Chunk, Study, Video
from annotator.studies.videos.columns import with_changes
from annotator.studies.videos.files import discard, provisional_folder
from annotator.studies.videos.jobs import request_preparing
from engine.chunks import plan_chunks
from engine.errors import InputError
from engine.files import content_hash
from engine.formats import match_names
from engine.formats.loading import END_TOLERANCE_MS
from engine.formats.values import name_key
from engine.intervals import Interval
from engine.video.chapters import Part

MAX_NAME = 240
MAX_CHAPTERS = 200
_ENDING_S = 5  # how long to wait for a deleted job to stop writing files


class PartlyKnownError(InputError):
    """Files cannot be added as one video, as the study has some of them."""


class Added(NamedTuple):
    video: Video
    is_new: bool


def add_video(
    study: Study, files: Path | Mapping[Path, str], name: str = "", *, move: bool = False, **fields: object
) -> Added:
    """Stores a copy of the file and has it prepared, unless the study has the same content already.

    Several files, each with its name, are the chapters of one recording.
    If marks were imported for a video of that name, it takes that video's place, with marks and details.
    `fields` are a new video's: recorder, scenario, released. With `move`, the file itself is taken.
    """
    from engine.video.decode import duration_ms  # the web process never loads a decoder

    named = {files: name} if isinstance(files, Path) else files
    check_chapter_count(len(named))
    parts = [read_part(path, tidy_name(given_name or path.name)) for path, given_name in named.items()]
    chapters = [
        Chapter(name=part.name, content_hash=content_hash(path))
        for path, part in zip(named, parts, strict=True)
    ]
    name, hashes = parts[0].name, [chapter.content_hash for chapter in chapters]
    length_ms = duration_ms(list(named)) if _awaited_as(study, name) else 0
    if twin := _video_with_files(study, hashes):
        return Added(twin, False)
    if later := next((part for part in parts[1:] if _awaited_as(study, part.name)), None):
        raise InputError(
            f"Marks were imported for {later.name} as a video of its own, and joining would leave them "
            "behind. Add the files separately, or undo that import, join them, and import the marks again."
        )
    with scratch_folder() as scratch, provisional_folder(f"{study.folder}/sources") as (folder, keep):
        for number, (path, chapter) in enumerate(zip(named, chapters, strict=True)):
            chapter.key = f"{folder}/source{number or ''}{suffix_of(chapter.name)}"
            media.put(path if move else Path(shutil.copyfile(path, scratch / "source")), chapter.key)
        with transaction.atomic():
            lock_study(study.pk)  # so that two uploads cannot take the same name or content
            if twin := _video_with_files(study, hashes):
                return Added(twin, False)
            fields["recorder"] = _known_spelling(study, str(fields.get("recorder", "")))
            fields |= {"content_hash": joined_hash(hashes), "source_key": chapters[0].key}
            fields["began_at"] = parts[0].began_at
            if awaited := _awaited_as(study, name):
                _keep_marks_in_their_chapter(awaited, parts)
                video = _fill_in(awaited, name, length_ms, fields)
            else:
                video = study.videos.create(name=free_name(study, name), **fields)
            if len(chapters) > 1:
                video.chapters.add(*chapters, bulk=False)
            request_preparing(video)
            keep()
    return Added(video, True)


def read_part(path: Path, name: str) -> Part:
    """Read the file's header. This refuses a file that is not a video, before gigabytes are copied."""
    from engine.video.source import Source

    with Source(path, name) as source:
        return source.as_part()


def check_chapter_count(count: int) -> None:
    if count > MAX_CHAPTERS:
        raise InputError(f"A video can be joined from {MAX_CHAPTERS} files, and these are {count}.")


def joined_hash(hashes: Sequence[str]) -> str:
    return hashes[0] if len(hashes) == 1 else sha256(" ".join(hashes).encode()).hexdigest()


def _video_with_files(study: Study, hashes: Sequence[str]) -> Video | None:
    """The video that already has all of these files, if any.

    It is an error if the study has only some of them.
    """
    holders = list(study.videos.filter(Q(content_hash__in=hashes) | Q(chapters__content_hash__in=hashes)))
    if holders and not {file.content_hash for file in holders[0].source_files} >= set(hashes):
        raise PartlyKnownError(
            f"Some of these files are in the study already, as {holders[0].name}. Add the others, and join "
            "them on the Videos page."
        )
    return next(iter(holders), None)


def _awaited_as(study: Study, name: str) -> Video | None:
    awaited = study.videos.filter(state=Video.State.AWAITED)
    return awaited.filter(name=match_names([name], awaited.values_list("name", flat=True))[name]).first()


def _keep_marks_in_their_chapter(awaited: Video, parts: Sequence[Part]) -> None:
    """Marks for a video as long as the first chapter say nothing of the other chapters."""
    if len(parts) > 1 and abs(awaited.duration_ms - 1000 * (parts[0].length_s or 0)) <= END_TOLERANCE_MS:
        awaited.assignments.update(ends_with_video=False)


def _fill_in(video: Video, name: str, length_ms: int, fields: dict[str, object]) -> Video:
    """Attach the file to a video that so far has only marks.

    `length_ms`, from its header, catches a wrong file.
    """
    name = name if name.casefold() == video.name.casefold() else free_name(video.study, name)
    given = {field: value for field, value in fields.items() if not getattr(video, field)}
    Video.objects.filter(pk=video.pk).update(name=name, state=Video.State.PREPARING, **given)
    video.refresh_from_db()
    set_length(video, length_ms or video.duration_ms)
    return video


def set_length(video: Video, length_ms: int) -> None:
    """Set the length of a video that has marks but no film yet. The caller holds the study's lock."""
    video.duration_ms = length_ms
    video.save(update_fields=["duration_ms"])
    events.LENGTH_CHANGED.announce(video)


def tidy_name(name: str) -> str:
    """The name, made printable and shortened. A long name keeps its end, which tells files apart."""
    composed = unicodedata.normalize("NFC", name)
    printable = "".join("_" if unicodedata.category(c) in ("Cc", "Cs") else c for c in composed)
    return printable[-MAX_NAME:].strip()


def suffix_of(name: str) -> str:
    """The file's extension. It is kept because FFmpeg needs it to recognise bare streams."""
    suffix = PurePosixPath(name).suffix.lower()
    return suffix if re.fullmatch(r"\.[a-z0-9]{1,5}", suffix) else ""


def free_name(study: Study, name: str) -> str:
    """A name that no other video has. Different cameras often give their files the same name."""
    stem, suffix = name[: len(name) - len(suffix_of(name))], name[len(name) - len(suffix_of(name)) :]
    candidates = (name if number == 1 else f"{stem} ({number}){suffix}" for number in count(1))
    return next(each for each in candidates if not study.videos.filter(name__iexact=each).exists())


@transaction.atomic
def edit_video(video: Video, columns: Mapping[str, str] | None = None, **changes: object) -> None:
    """Writes only the fields given, as a job may be storing the video's films at this moment."""
    lock_study(video.study_id)
    if changes.get("released") and not (stored := Video.objects.get(pk=video.pk)).released:
        require_blurred(stored)
    regrouped = changes.get("scenario", video.scenario) != video.scenario
    if columns:
        changes["columns"] = with_changes(video, columns)
    if "recorder" in changes:
        _name_recorder(video, str(changes.pop("recorder")))
    Video.objects.filter(pk=video.pk).update(**changes)
    video.refresh_from_db()
    if regrouped:
        events.STUDY_CHANGED.announce(video.study)


def _name_recorder(video: Video, name: str) -> None:
    """A change of letter case corrects the name on all of that person's videos."""
    videos = video.study.videos
    old = videos.values_list("recorder", flat=True).get(pk=video.pk)
    is_respelt = name_key(name) == name_key(old)
    video.recorder = name if is_respelt else _known_spelling(video.study, name)
    events.RENAMING_RECORDER.announce(video)
    videos.filter(Q(recorder=old) if is_respelt else Q(pk=video.pk)).update(recorder=video.recorder)


def _known_spelling(study: Study, recorder: str) -> str:
    """So that "ann" and "Ann" are one person, to links and to evaluations."""
    known = study.videos.order_by().values_list("recorder", flat=True).distinct()
    return next((name for name in known if name_key(name) == name_key(recorder)), recorder)


def miscut_videos(videos: QuerySet[Video], study: Study) -> list[Video]:
    """The videos whose chunks are not those that the study's settings give."""
    cuts = defaultdict(list)
    for video_id, *stretch in Chunk.objects.filter(video__in=videos).values_list(
        "video", "start_ms", "end_ms"
    ):
        cuts[video_id].append(Interval(*stretch))
    return [
        video
        for video in videos
        if cuts[video.pk] != plan_chunks(video.duration_ms, study.chunk_s, study.overlap_s)
    ]


def recut(video: Video, study: Study) -> bool:
    """Cut the video into chunks by the study's settings.

    Returns False, and changes nothing, if work on it has begun. The caller holds the study's lock, and calls
    `films.refresh` to get films for the new chunks.
    """
    plan = plan_chunks(video.duration_ms, study.chunk_s, study.overlap_s)
    if plan == [chunk.interval for chunk in video.chunks.all()]:
        return True
    if video.chunks.exclude(assignments=None, reference=None, duties=None).exists():
        return False
    Chunk.objects.filter(video=video).delete()
    Chunk.objects.bulk_create(
        Chunk(video=video, **interval._asdict(), wanted=study.annotators_per_chunk, withdrawn=True)
        for interval in plan
    )
    events.VIDEO_RECUT.announce(video)
    return True


@transaction.atomic
def delete_video(video: Video, keep_source: bool = False) -> None:
    """Deletes the video, all marks on it and every file made from it."""
    lock_study(video.study_id)
    events.DELETING_VIDEO.announce(video)
    upload_ids = list(video.uploads.values_list("pk", flat=True))
    about_it = Q(arguments__video_id=video.pk) | Q(arguments__upload_id__in=upload_ids)
    jobs = Job.objects.filter(about_it, study_id=video.study_id)
    busy = jobs.filter(state=Job.State.RUNNING).exists()
    jobs.delete()
    DELETE_FILES.request(None, delay_s=_ENDING_S if busy else 0, folder=video.folder)
    if not keep_source:
        discard(*(file.key for file in video.source_files))
    study = video.study
    video.delete()
    events.STUDY_CHANGED.announce(study)
