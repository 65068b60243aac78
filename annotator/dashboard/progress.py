"""The progress of a study's marking, by video and by chunk, and who is working now."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from django.db.models import QuerySet, Sum
from django.db.models.functions import Least
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from annotator.studies.models import Chunk, Study, Video
from annotator.web.tags import clock
from annotator.work.models import Assignment
from engine.agreement.tables import Figures

AT_WORK = timedelta(minutes=5)
"""The editor saves as people watch, so someone who has been silent for longer has stepped away."""
BOX = 94  # a chunk's width, in hundredths of its slot
FEWEST_SLOTS = 6  # so that short videos look short


class Viewings(NamedTuple):
    """Counts of viewings, each of which is one person's work on one chunk. Surplus ones are not counted."""

    done: int = 0
    wanted: int = 0

    @property
    def left(self) -> int:
        return self.wanted - self.done

    @property
    def share(self) -> float | None:
        """Rounded down to a whole percent, so that only what is finished reads 100%."""
        return 100 * self.done // self.wanted / 100 if self.wanted else None


class ChunkCell(NamedTuple):
    start_ms: int
    end_ms: int
    wanted: int
    submitted: int
    taken: int


class VideoProgress(NamedTuple):
    video: Video
    viewings: Viewings
    cells: SafeString


def by_video(study: Study, released_only: bool = False) -> dict[int, Viewings]:
    """The counts for each video that is released or has marks."""
    chunks = Chunk.objects.filter(video__study=study).order_by()
    sums = chunks.values_list("video", "video__released").annotate(
        done=Sum(Least("submitted", "wanted")), all=Sum("wanted")
    )
    return {
        video_id: Viewings(done, wanted)
        for video_id, released, done, wanted in sums
        if released or (done and not released_only)
    }


def total(viewings: Iterable[Viewings]) -> Viewings:
    return Viewings(*map(sum, zip(*viewings, strict=True)))


def mark_count(figures: Figures) -> int:
    """The number of marks in one label's consensus."""
    return figures["statistics"]["intervals"] + figures["statistics"]["points"]


def with_chunks(videos: Iterable[Video], viewings: dict[int, Viewings]) -> list[VideoProgress]:
    cells = defaultdict(list)
    chunks = Chunk.objects.filter(video__in=videos)
    for video_id, *cell in chunks.values_list("video", *ChunkCell._fields):
        cells[video_id].append(ChunkCell(*cell))
    return [
        VideoProgress(video, viewings.get(video.pk, Viewings()), _drawn(cells[video.pk])) for video in videos
    ]


def _drawn(cells: list[ChunkCell]) -> SafeString:
    """A box for each chunk, filled from the left. A template would be slow over thousands of them."""
    slots = max(len(cells), FEWEST_SLOTS)
    boxes = submitted = taken = ""
    for index, cell in enumerate(cells):
        left = 100 * index
        state = f"{cell.submitted} of {cell.wanted} submitted" if cell.wanted else "needs no annotators"
        title = f"{clock(cell.start_ms)}–{clock(cell.end_ms)}: {state}"
        boxes += f'<rect x="{left}" width="{BOX}" height="1"><title>{title}</title></rect>'
        submitted += _fill(left, cell.submitted, cell.wanted)
        taken += _fill(left, cell.taken, cell.wanted)
    return mark_safe(
        f'<svg class="cells" viewBox="0 0 {100 * slots} 1" preserveAspectRatio="none" aria-hidden="true">'
        f'{boxes}<path class="taken" d="{taken}"/>'
        f'<path class="submitted" d="{submitted}"/></svg>'
    )


def _fill(left: int, people: int, wanted: int) -> str:
    return f"M{left} 0h{BOX * people // wanted if people < wanted else BOX}v1H{left}z"


def at_work(study: Study) -> QuerySet[Assignment]:
    recent = Assignment.objects.filter(
        state=Assignment.State.WORKING, touched_at__gt=timezone.now() - AT_WORK
    )
    return recent.filter(video__study=study).select_related("annotator", "video").order_by("created_at")
