"""Adding and removing files of true gaze."""

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.jobs.models import Job
from annotator.results.gaze.jobs import READ_TRUTH, request_gaze
from annotator.results.gaze.models import TrueGaze
from annotator.results.uploads import stored_upload
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.studies.videos.files import discard


def add_true_gaze(video: Video, upload: UploadedFile) -> Job:
    """Keep the file beside any earlier ones. A job reads it, and then scores the prediction against it."""
    with stored_upload(upload, f"{video.folder}/gaze") as key:
        truth = video.true_gaze.create(name=upload.name or "", key=key)
        return READ_TRUTH.request(video.study_id, subject=video.name, **truth.job_arguments)


@transaction.atomic
def remove_true_gaze(truth: TrueGaze) -> None:
    lock_study(truth.video.study_id)
    was_in_use = truth == true_gaze_in_use(truth.video)
    READ_TRUTH.jobs(**truth.job_arguments).delete()  # or a failed one would go on asking for attention
    discard(truth.key)
    truth.delete()
    if was_in_use:
        truth.video.gaze_runs.update(scores={})
        request_gaze(truth.video)


def true_gaze_in_use(video: Video) -> TrueGaze | None:
    return video.true_gaze.exclude(proxy_frames_key="").last()
