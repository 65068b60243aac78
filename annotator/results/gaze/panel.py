"""What the gaze panel and the API show of a video."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from annotator.jobs.models import Job
from annotator.results.gaze.basis import current_adaptation
from annotator.results.gaze.jobs import PREDICT, READ_TRUTH, method_to_repeat
from annotator.results.gaze.models import GazeAdaptation, GazeRun, GazeSecond, TrueGaze
from annotator.studies.models import Video
from engine.intervals import Interval, frame_to_ms
from engine.saliency.methods import DEFAULT_METHOD, METHODS


@dataclass(frozen=True)
class UploadCard:
    truth: TrueGaze
    job: Job | None
    in_use: bool


@dataclass(frozen=True)
class Still:
    """An interval that gets a thumbnail. `tracked` if that follows true gaze, and not the prediction."""

    interval: Interval
    tracked: bool


@dataclass(frozen=True)
class GazePanel:
    video: Video
    run: GazeRun | None
    job: Job | None
    uploads: list[UploadCard]
    stills: list[Still]
    adaptation: GazeAdaptation | None
    methods = METHODS

    @property
    def method_to_repeat(self) -> str:
        return method_to_repeat(self.run)

    @property
    def predates_adaptation(self) -> bool:
        """Whether `learned` would now use another readout than it did."""
        basis = self.adaptation.basis if self.adaptation and self.adaptation.kept else []
        return bool(self.run and self.run.method == DEFAULT_METHOD and self.run.adapted_to != basis)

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
        [UploadCard(truth, jobs.get(key), truth is in_use) for key, truth in truths.items()],
        _stills(video, list(engaged)),
        current_adaptation(video.study_id),
    )


def shown_seconds(video: Video) -> QuerySet[GazeSecond]:
    return GazeSecond.objects.filter(run__video=video, run__finished=True).order_by("second")


def thumbnail_of(video: Video, interval: Interval) -> bytes | None:
    """What was looked at in the interval's steadiest second, of those with true gaze if any has it."""
    wanted = _seconds_of(interval)
    seconds = shown_seconds(video).filter(second__gte=wanted.start, second__lt=wanted.stop)
    jpeg = seconds.order_by("-tracked", "unsteadiness", "second").values_list("thumbnail", flat=True).first()
    return None if jpeg is None else bytes(jpeg)


def _stills(video: Video, intervals: list[Interval]) -> list[Still]:
    tracked = set(shown_seconds(video).filter(tracked=True).values_list("second", flat=True))
    return [Still(interval, not tracked.isdisjoint(_seconds_of(interval))) for interval in intervals]


def _seconds_of(interval: Interval) -> range:
    """The nearest whole seconds, and at least one."""
    first, end = ((time_ms + 500) // 1000 for time_ms in interval)
    end = max(end, 1)
    return range(min(first, end - 1), end)


def point_rows(video: Video) -> Iterator[tuple[float, float, float]]:
    """Each frame's time in seconds, and its predicted point."""
    for second, points in shown_seconds(video).values_list("second", "points").iterator():
        for frame, (x, y) in enumerate(points, second * video.fps):
            yield frame_to_ms(frame, video.fps) / 1000, x, y
