"""The gaze jobs. Only a worker's child process imports this."""

import logging

from django.utils.text import capfirst

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job
from annotator.results.gaze.adapting import public_gaze, readout_for, updated_adaptation
from annotator.results.gaze.jobs import PREDICT, request_gaze
from annotator.results.gaze.models import GazeRun, GazeSecond, TrueGaze
from annotator.results.gaze.uploads import true_gaze_in_use
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Video
from annotator.studies.videos.files import fetched_source
from annotator.studies.videos.jobs import preparing_jobs
from engine.errors import InputError
from engine.formats.input_file import InputFile
from engine.formats.notices import Notice
from engine.gaze.analysis import analyse
from engine.gaze.digest import Digest, Digester
from engine.gaze.film import GazeFilm
from engine.gaze.scene import read_gaze_of
from engine.gaze.truth import write_at_steady_rate
from engine.intervals import Interval
from engine.pictures.weights import DINOV2, NoWeightsError
from engine.progress import part_of
from engine.saliency.learned import Learned
from engine.saliency.methods import DEFAULT_METHOD, STAND_IN, Saliency, make_method

SECONDS_AT_ONCE = 60
WAIT_S = 5
DOWNLOADED, ADAPTED = 0.05, 0.15
"""The job's progress after the download, and after the adaptation."""

log = logging.getLogger(__name__)


def read_truth(attempt: Attempt, video_id: int, truth_id: int) -> None:
    truth = TrueGaze.objects.select_related("video").filter(pk=truth_id, video_id=video_id).first()
    if truth is None:
        return
    video, key = truth.video, f"{truth.key}-in-proxy-frames.csv"
    with media.fetched(truth.key) as path:
        upload = InputFile(truth.name, path.read_bytes())
    with fetched_source(video) as source, scratch_folder() as folder:
        gaze = read_gaze_of(source, upload)
        points = write_at_steady_rate(gaze, source, video.name, video.fps, folder / "gaze.csv")
        media.put(folder / "gaze.csv", key)
    with commit_in_turn(attempt, video.study_id):
        read = {"rows": gaze.rows, "points": points, "notes": list(map(_sentence, gaze.warnings))}
        if TrueGaze.objects.filter(pk=truth_id).update(proxy_frames_key=key, **read):
            request_gaze(video)


def _sentence(notice: Notice) -> str:
    """The warning without the file's name, which the page already shows and which may name a person."""
    return capfirst(notice.worded().removeprefix(f"{notice.file}: "))


def predict(attempt: Attempt, video_id: int) -> None:
    run = GazeRun.objects.select_related("video").filter(video_id=video_id, finished=False).last()
    if run is None:
        return
    if preparing := preparing_jobs([run.video]).get(video_id):
        _wait_for(preparing, run.video, attempt)
        return
    run.video.refresh_from_db()  # the proxy may have been made again just now
    _fill(run, attempt)


def _fill(run: GazeRun, attempt: Attempt) -> None:
    video, private = run.video, run.video.private
    waiting: list[Digest] = []
    with attempt.commit():
        run.seconds.all().delete()  # left by an attempt that died

    def store() -> None:
        with attempt.commit():
            GazeSecond.objects.bulk_create(GazeSecond(run=run, **vars(digest)) for digest in waiting)
        waiting.clear()

    def keep(digest: Digest) -> None:
        if not any(private.overlapping(Interval(1000 * digest.second, 1000 * (digest.second + 1)))):
            waiting.append(digest)
        if len(waiting) == SECONDS_AT_ONCE:
            store()

    method, truth = _prepared_method(run, attempt), true_gaze_in_use(video)
    methods = {run.method: method} | {"centre": make_method("centre")}
    with media.fetched(video.proxy_key) as path, Digester(keep) as watch:
        film, gaze = GazeFilm(path, hidden=private), public_gaze(truth) if truth else None
        analysis = analyse(film, methods, gaze, watch=watch, progress=part_of(attempt.progress, ADAPTED, 1))
    store()
    with attempt.commit():
        video.gaze_runs.exclude(pk=run.pk).delete()
        run.finished, run.scores = (
            True,
            {name: each.as_dict() for name, each in analysis.scores.items() if each},
        )
        run.save(force_update=True)


def _prepared_method(run: GazeRun, attempt: Attempt) -> Saliency:
    """Load the method, and record on the run any fallback or adaptation that was used."""
    if run.method != DEFAULT_METHOD:
        return make_method(run.method)
    try:
        DINOV2.fetch(part_of(attempt.progress, 0, DOWNLOADED))
    except NoWeightsError as error:
        log.warning("%s", error)
        run.method, run.stood_in = STAND_IN, True
        return make_method(STAND_IN)
    adaptation = updated_adaptation(
        run.video.study_id, attempt, part_of(attempt.progress, DOWNLOADED, ADAPTED)
    )
    if not adaptation or not adaptation.kept:
        return Learned()
    run.adapted_to = adaptation.basis
    return Learned(readout_for(run.video, adaptation))


def _wait_for(preparing: Job, video: Video, attempt: Attempt) -> None:
    """Put the job off while the proxy is being made again after a change of private time."""
    if preparing.state not in Job.UNFINISHED:
        raise InputError(f"Preparing {video.name} did not finish. Retry that on the Videos page, then this.")
    with attempt.commit():
        PREDICT.request(video.study_id, subject=video.name, delay_s=WAIT_S, video_id=video.pk)
