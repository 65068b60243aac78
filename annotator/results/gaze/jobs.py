"""Asking for gaze, and what makes it out of date."""

from typing import TYPE_CHECKING

from django.db import transaction

from annotator.jobs.models import Job, Lane
from annotator.jobs.queue import JobKind, Unloaded, cancel
from annotator.results.gaze.models import GazeRun, GazeSecond
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from engine.errors import InputError
from engine.saliency.methods import DEFAULT_METHOD

if TYPE_CHECKING:
    from annotator.results.gaze import predicting
else:
    predicting = Unloaded("annotator.results.gaze.predicting")

PREDICT = JobKind(predicting.predict, "Predicting gaze", Lane.LONG)
READ_TRUTH = JobKind(predicting.read_truth, "Reading true gaze", Lane.LONG)


def require_ready(video: Video) -> None:
    if video.state != Video.State.READY:
        raise InputError(f"{video.name} is still being prepared. Try again once it is ready.")


def method_to_repeat(run: GazeRun | None) -> str:
    return run.method if run and not run.stood_in else DEFAULT_METHOD


@transaction.atomic
def request_gaze(video: Video, method: str | None = None) -> Job:
    """Start afresh, by default with the method of last time. What is shown stays until the new run ends."""
    lock_study(video.study_id)  # two requests at once must not leave two runs
    method = method or method_to_repeat(video.gaze_runs.last())
    cancel(PREDICT.jobs(video_id=video.pk))
    video.gaze_runs.filter(finished=False).delete()
    video.gaze_runs.create(method=method)
    return PREDICT.request(video.study_id, subject=video.name, video_id=video.pk)


def on_private_changed(video: Video) -> None:
    if not video.gaze_runs.exists():
        return
    request_gaze(video)  # first, so that a running job can store nothing more
    video.gaze_runs.update(scores={})
    for start_ms, end_ms in video.private:
        # A map also draws on the frames around it, so the seconds on either side go too.
        seconds = (start_ms // 1000 - 1, end_ms // 1000)
        GazeSecond.objects.filter(run__video=video, second__range=seconds).delete()
