"""A chunk has a seat for each person who should mark it. This module says who holds one, and frees them.

`Chunk.taken` and `Chunk.submitted` are counters derived from the assignments, so that handing out need read
only the chunks with a free seat. Someone whose imported marks cover a chunk holds a seat in it too, as does a
coder who has submitted it. A chunk that was given to coders has no seats for the crowd.

Callers hold the study's lock.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.storage.prepared import RowUpdate, prepared, prepared_update
from annotator.studies import events
from annotator.studies.models import Chunk, Study, Video
from annotator.work.counting import counted, voting
from annotator.work.models import Annotator, Assignment, Duty, Purpose
from engine.intervals import Intervals

State = Assignment.State
IDLE = timedelta(minutes=30)
UNSEEN_SLACK_MS = 1000  # other tools round a video's length, so their marks may stop just short of its end
FEW_VIDEOS = 5  # above this, updating the whole study is cheaper than updating each video


def available_chunks(study_id: int) -> QuerySet[Chunk]:
    """The chunks that annotators may see."""
    return Chunk.objects.filter(video__study=study_id, video__released=True, withdrawn=False)


@prepared_update
def claim(chunk_id: int) -> RowUpdate:
    """Take a seat in the chunk if one is free. Returns 1 if it did, and otherwise 0."""
    return Chunk.objects.filter(pk=chunk_id, taken__lt=F("wanted")), {"taken": F("taken") + 1}


@prepared_update
def count_submitted(chunk_id: int) -> RowUpdate:
    """Count one more submitted assignment, by someone who held a seat in the chunk."""
    return Chunk.objects.filter(pk=chunk_id), {"submitted": F("submitted") + 1}


def recount(chunk_ids: Iterable[int | None]) -> None:
    """Recompute the chunks' counters.

    Call this after any change that `claim` or `count_submitted` does not cover.
    """
    if ids := set(filter(None, chunk_ids)):
        recount_chunks(Chunk.objects.filter(pk__in=ids))


def recount_chunks(chunks: QuerySet[Chunk]) -> None:
    def count(*states: str) -> Coalesce:
        rows = counted(Assignment.objects.filter(chunk=OuterRef("pk"), state__in=states))
        return Coalesce(Subquery(rows.values("chunk").annotate(count=Count("pk")).values("count")), 0)

    chunks.update(taken=count(State.WORKING, State.SUBMITTED), submitted=count(State.SUBMITTED), coders=0)
    imported = imported_people(Assignment.objects.filter(video__in=chunks.values("video")), chunks)
    if imported:
        _count_imported(chunks, imported)
    _count_coders(chunks, imported)


def _count_imported(chunks: QuerySet[Chunk], imported: defaultdict[int, set[int]]) -> None:
    for chunk_id, annotator_id in voting(Assignment.objects.filter(chunk__in=chunks)).values_list(
        "chunk", "annotator"
    ):
        imported[chunk_id].discard(annotator_id)  # counted above
    by_count = defaultdict(list)
    for chunk_id, people in imported.items():
        by_count[len(people)].append(chunk_id)
    for more, ids in by_count.items():
        Chunk.objects.filter(pk__in=ids).update(taken=F("taken") + more, submitted=F("submitted") + more)


def _count_coders(chunks: QuerySet[Chunk], imported: defaultdict[int, set[int]]) -> None:
    """Count the coders of each chunk.

    Their work has no `chunk`, so they are in `imported` like imported people.
    """
    coders = Annotator.objects.filter(is_coder=True, excluded=False, study__in=chunks.values("video__study"))
    if not (ids := set(coders.exclude(study__coding_plan__crowd_too=True).values_list("pk", flat=True))):
        return
    duties = Duty.objects.filter(coder__in=ids, video__in=chunks.values("video"))
    unfinished = duties.exclude(assignments__state=State.SUBMITTED)
    awaited = Counter[tuple[int, int | None]](unfinished.values_list("video", "chunk"))
    by_count = defaultdict(list)
    for chunk_id, video_id in chunks.values_list("pk", "video"):
        more = awaited[video_id, None] + awaited[video_id, chunk_id]
        if more or imported[chunk_id] & ids:
            by_count[more].append(chunk_id)
    for more, chunk_ids in by_count.items():
        in_all = F("submitted") + more
        Chunk.objects.filter(pk__in=chunk_ids).update(coders=in_all, wanted=in_all)


def imported_people(assignments: QuerySet[Assignment], chunks: QuerySet[Chunk]) -> defaultdict[int, set[int]]:
    """By chunk id, the ids of the people whose imported work among `assignments` covers that chunk."""
    rows = voting(assignments.filter(chunk=None)).values_list("video", "annotator", "start_ms", "end_ms")
    stretches: dict[int, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for video_id, annotator_id, start_ms, end_ms in rows:
        stretches[video_id][annotator_id].append((start_ms, end_ms))
    people = defaultdict[int, set[int]](set)
    if not stretches:  # the usual case, on the way to every chunk that is handed out
        return people
    for chunk in chunks.filter(video__in=stretches).select_related("video"):
        visible = Intervals([chunk.interval]) - chunk.video.private
        for annotator_id, seen in stretches[chunk.video_id].items():
            if is_covered(visible, Intervals(seen)):
                people[chunk.pk].add(annotator_id)
    return people


def is_covered(visible: Intervals, seen: Intervals) -> bool:
    """Whether the time `seen` covers a chunk. `visible` is the part of the chunk that is not private."""
    seen_ms = (visible & seen).total_ms
    return seen_ms > 0 and visible.total_ms - seen_ms <= UNSEEN_SLACK_MS


def work_changed(study: Study, video_ids: Collection[int]) -> None:
    """Call this after importing, removing, rejecting or restoring work on these videos."""
    recount_chunks(Chunk.objects.filter(video__in=video_ids))
    if len(video_ids) > FEW_VIDEOS:
        events.STUDY_CHANGED.announce(study)
        return
    for video in Video.objects.filter(pk__in=video_ids):
        events.MARKS_CHANGED.announce(video)


def on_video_recut(video: Video) -> None:
    recount_chunks(video.chunks.all())


def free(assignments: QuerySet[Assignment]) -> None:
    """Free the seats of those assignments that are in progress. Their drafts are kept."""
    working = _holding_seats(assignments)
    if held := dict(working.values_list("pk", "chunk")):
        working.filter(pk__in=held).update(state=State.RELEASED)
        recount(held.values())


def free_idle(study_id: int) -> None:
    since = timezone.now() - IDLE
    if _first_idle(study_id, since):
        free(_idle(study_id, since))


def _holding_seats(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return assignments.filter(state=State.WORKING, chunk__isnull=False)


def _idle(study_id: int, since: datetime) -> QuerySet[Assignment]:
    return Assignment.objects.filter(annotator__study=study_id, touched_at__lt=since)


@prepared
def _first_idle(study_id: int, since: datetime) -> "QuerySet[Assignment, int]":
    return _holding_seats(_idle(study_id, since)).values_list("pk", flat=True)[:1]


def retake(assignment: Assignment) -> None:
    """Let a released assignment hold a seat again, if its chunk has one."""
    if assignment.state != State.RELEASED or assignment.annotator.excluded or assignment.chunk_id is None:
        return
    if assignment.purpose != Purpose.LABEL or claim(assignment.chunk_id):
        assignment.state, assignment.touched_at = State.WORKING, timezone.now()
        assignment.save(update_fields=["state", "touched_at"])
