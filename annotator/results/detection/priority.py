"""Handing out first the chunks that the chosen model is least sure of."""

from collections import defaultdict
from math import ceil
from statistics import fmean

from annotator.jobs.attempt import Attempt
from annotator.results.detection.models import Choice, Prediction
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Chunk
from engine.intervals import Intervals


def rank_chunks(attempt: Attempt, study: int) -> None:
    """A chunk's priority is that of its least sure label. With the setting off, or no prediction, it is 0."""
    guide = Choice.objects.filter(study=study, least_sure_first=True).values("model")
    scores = defaultdict(list)
    for video_id, label_scores in Prediction.objects.filter(model__in=guide).values_list("video", "scores"):
        scores[video_id].append(bytes(label_scores))
    changed = defaultdict(list)
    for chunk in Chunk.objects.filter(video__study=study).prefetch_related("video"):
        shown = Intervals([chunk.interval]) - chunk.video.private
        priority = round(
            max((_doubt(by_second, shown) for by_second in scores[chunk.video_id]), default=0), 2
        )
        if priority != chunk.priority:
            changed[priority].append(chunk.pk)
    with commit_in_turn(attempt, study):
        for priority, chunk_ids in changed.items():
            Chunk.objects.filter(pk__in=chunk_ids).update(priority=priority)


def _doubt(scores: bytes, time: Intervals) -> float:
    """How unsure the model is in this time: 1 if every second scores 0.5, and 0 if each scores 0 or 1."""
    levels = b"".join(scores[start_ms // 1000 : ceil(end_ms / 1000)] for start_ms, end_ms in time)
    return fmean(min(level, 255 - level) for level in levels) / 127 if levels else 0.0
