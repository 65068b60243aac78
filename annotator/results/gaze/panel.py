"""What the gaze panel and the API show of a video."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from annotator.jobs.models import Job
from annotator.results.gaze.jobs import PREDICT, READ_TRUTH
from annotator.results.gaze.models import GazeRun, GazeSecond, TrueGaze
from annotator.studies.models import Video
from engine.intervals import Interval, frame_to_ms
from engine.saliency.methods import METHODS


@dataclass(frozen=True)
class Upload:
    truth: TrueGaze
    job: Job | None
    in_use: bool


@dataclass(frozen=True)
class GazePanel:
    """`engaged` are the intervals that get a thumbnail."""

    video: Video
    run: GazeRun | None
    job: Job | None
    uploads: list[Upload]
    engaged: list[Interval]
    methods = METHODS

    @property
    def scores(self) -> dict[str, float] | None:
        return self.run.scores.get(self.run.method) if self.run else None


def gaze_panel(video: Video, engaged: Iterable[Interval] = ()) -> GazePanel:
    truths = {READ_TRUTH.key(**truth.job_arguments): truth for truth in video.true_gaze.reverse()}
    jobs = {job.key: job for job in Job.objects.filter(key__in=truths).order_by("pk")}
    in_use = next((truth for truth in truths.values() if truth.proxy_frames_key), None)
    return GazePanel(
        video,
        video.gaze_runs.filter(finished=True).first(),
        PREDICT.jobs(video_id=video.pk).first(),
        [Upload(truth, jobs.get(key), truth is in_use) for key, truth in truths.items()],
        list(engaged),
    )


def shown_seconds(video: Video) -> QuerySet[GazeSecond]:
    return GazeSecond.objects.filter(run__video=video, run__finished=True).order_by("second")


def thumbnail_of(video: Video, interval: Interval) -> bytes | None:
    """What was looked at in the interval's steadiest second."""
    first, end = ((time_ms + 500) // 1000 for time_ms in interval)
    first = min(first, end - 1) if end else 0
    seconds = shown_seconds(video).filter(second__gte=first, second__lt=max(end, 1))
    jpeg = seconds.order_by("unsteadiness", "second").values_list("thumbnail", flat=True).first()
    return None if jpeg is None else bytes(jpeg)


def point_rows(video: Video) -> Iterator[tuple[float, float, float]]:
    """Each frame's time in seconds, and its predicted point."""
    for second, points in shown_seconds(video).values_list("second", "points").iterator():
        for frame, (x, y) in enumerate(points, second * video.fps):
            yield frame_to_ms(frame, video.fps) / 1000, x, y
