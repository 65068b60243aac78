"""Videos' marks, merged. A study is gone through a few videos at a time, so that memory stays small."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from annotator.results.truth.viewings import rule_of, voting_viewings
from annotator.studies.models import Study, Video
from engine.labels.merging import Consensus, fit_reliabilities, merge
from engine.labels.reliability import Reliability
from engine.marks import Viewing

BATCH_MS = 10 * 3_600_000  # of video, for one label
MAX_BATCH_VIDEOS = 200

Reliabilities = Mapping[str, Reliability]


class StoredConsensus(TypedDict):
    """The consensus on one label in one video.

    The last two keys are added once a job has compared the people.
    """

    agreed: list[Any]  # `ConsensusMark`s, as lists
    seen: list[Any]  # [[start_ms, end_ms]]
    agreement: NotRequired[float | None]  # the mean F1 of each person against the others
    compared_ms: NotRequired[int]  # the time that two or more saw


def as_stored(consensus: Consensus) -> StoredConsensus:
    return StoredConsensus(agreed=consensus.agreed, seen=list(consensus.track.seen))


def prepared_videos(study: Study) -> list[Video]:
    """The ready videos, sorted by name in Python as the commands do. Databases each sort differently."""
    return sorted(study.videos.filter(duration_ms__gt=0), key=lambda video: video.name)


def batches(study: Study, videos: Sequence[Video]) -> Iterator[list[Video]]:
    batch: list[Video] = []
    total_ms = 0
    for video in videos:
        batch.append(video)
        total_ms += video.duration_ms * len(study.scheme)
        if total_ms >= BATCH_MS or len(batch) == MAX_BATCH_VIDEOS:
            yield batch
            batch, total_ms = [], 0
    if batch:
        yield batch


def fit_study(study: Study) -> dict[str, Reliability]:
    """How far each person can be trusted with each label, judged on all of the study's videos."""
    videos = prepared_videos(study)
    viewings = map(voting_viewings, batches(study, videos))
    return fit_reliabilities(viewings, durations_of(videos), rule_of(study))


def merge_videos(
    study: Study, videos: Sequence[Video], viewings: Sequence[Viewing], reliabilities: Reliabilities
) -> dict[Video, dict[str, Consensus]]:
    """For each video, the consensus on each label that the crowd looked for in it."""
    merged = merge(viewings, durations_of(videos), rule_of(study), reliabilities)
    return {video: merged.get(video.name, {}) for video in videos}


def durations_of(videos: Sequence[Video]) -> dict[str, int]:
    return {video.name: video.duration_ms for video in videos}
