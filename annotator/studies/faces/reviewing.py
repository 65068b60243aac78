"""An owner's changes to what is blurred. Each withdraws the blurred films, and has them made again."""

from typing import Any

from django.db import transaction
from django.db.models import F

from annotator.studies.locking import lock_study
from annotator.studies.models import DrawnBox, FaceSearch, FoundBox, Video
from annotator.studies.videos import films
from annotator.web.shown import ChangedError
from engine.errors import InputError
from engine.faces.tracks import through_keyframes
from engine.intervals import frame_to_ms, ms_to_frame

MAX_DRAWN = 500
MAX_DRAWN_MINUTES = 10


def note_change(video_id: int, blurs_anew: bool = True) -> None:
    """Record a change to the boxes, under the study's lock.

    Without `blurs_anew`, existing films stay valid.
    """
    search, _ = FaceSearch.objects.get_or_create(video_id=video_id)
    search.is_following = DrawnBox.objects.filter(video=video_id, path__isnull=True).exists()
    search.version += blurs_anew
    search.save()
    films.refresh(Video.objects.select_related("study").get(pk=video_id), awaited=blurs_anew)


@transaction.atomic
def set_blurred(box: FoundBox, blurred: bool) -> None:
    lock_study(box.video.study_id)
    box.blurred = blurred
    if FoundBox.objects.filter(pk=box.pk).exclude(blurred=blurred).update(blurred=blurred):
        note_change(box.video_id)


@transaction.atomic
def add_drawn(video: Video, **drawing: Any) -> DrawnBox:
    """Add a drawn box. Sending the same drawing twice adds it once."""
    lock_study(video.study_id)
    if video.state != Video.State.READY or not video.study.blur_faces:
        raise InputError("Boxes can be drawn once the video is ready and the study's settings blur faces.")
    fields = _checked(video, **drawing)
    others = video.drawn_boxes.defer("path")
    for other in others.filter(
        start_ms=fields["start_ms"], end_ms=fields["end_ms"], follows=fields["follows"]
    ):
        if other.keyframes == fields["keyframes"]:
            return other
    if others.count() >= MAX_DRAWN:
        raise InputError(f"A video can have {MAX_DRAWN} drawn boxes. Make a crowded stretch private instead.")
    box = video.drawn_boxes.create(**fields)
    _lay_path(box)
    return box


@transaction.atomic
def redraw(box: DrawnBox, version: int | None = None, **drawing: Any) -> None:
    lock_study(box.video.study_id)
    stored = DrawnBox.objects.filter(pk=box.pk).values_list("version", flat=True).first()
    if stored is None or version not in (None, stored):
        raise ChangedError("This box has been changed since you opened it. Open it again.")
    vars(box).update(_checked(box.video, **drawing), version=stored + 1)
    _lay_path(box)


@transaction.atomic
def delete_drawn(box: DrawnBox) -> None:
    lock_study(box.video.study_id)
    if box.delete()[0]:
        note_change(box.video_id)


def follow_again(video: Video) -> None:
    """Follow the drawn boxes again after private time has changed, as following gets lost in black frames."""
    if video.drawn_boxes.filter(follows=True).update(path=None, version=F("version") + 1):
        note_change(video.pk)


def _lay_path(box: DrawnBox) -> None:
    """Work out the box's path. Following the picture needs the video's frames, so that is left to the job."""
    fps = box.video.fps
    box.path = (
        None if box.follows else through_keyframes(box.frames(fps), box.boxes_by_frame(fps)).rounded_boxes()
    )
    box.save()
    note_change(box.video_id)


def _checked(
    video: Video, start_ms: int, end_ms: int, keyframes: list[dict[str, Any]], follows: bool
) -> dict[str, Any]:
    """Validate a drawing, and return its fields with every time moved to the start of its frame."""

    def snapped(time_ms: int) -> int:
        return frame_to_ms(ms_to_frame(time_ms, video.fps), video.fps)

    start_ms, end_ms = snapped(start_ms), snapped(min(end_ms, video.duration_ms))
    if start_ms >= end_ms:
        raise InputError(f"A box must end after it starts, and start within {video.name}.")
    if end_ms - start_ms > MAX_DRAWN_MINUTES * 60_000:
        raise InputError(f"A box can last {MAX_DRAWN_MINUTES} minutes. Go on with a second one.")
    boxes = {snapped(each["time_ms"]): each["box"] for each in keyframes}
    if not all(start_ms <= time_ms < end_ms for time_ms in boxes):
        raise InputError("Each keyframe must lie between the box's start and its end.")
    if not all(left < right and top < bottom for left, top, right, bottom in boxes.values()):
        raise InputError(
            "A box is its left, top, right and bottom edges, and must have a width and a height."
        )
    keyframes = [{"time_ms": time_ms, "box": box} for time_ms, box in sorted(boxes.items())]
    return {"start_ms": start_ms, "end_ms": end_ms, "keyframes": keyframes, "follows": follows}
