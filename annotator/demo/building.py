"""Building the demo study. Each stage does only what is missing, so a killed build carries on."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from filelock import FileLock

from annotator.accounts.models import User
from annotator.demo import plan
from annotator.demo.entrance import open_entrance
from annotator.demo.marking import mark_walks
from annotator.jobs import queue
from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job, Lane
from annotator.jobs.worker import background_worker
from annotator.results.detection.library import request_evaluation, request_training
from annotator.results.gaze.jobs import request_gaze
from annotator.studies.lifecycle import create_study
from annotator.studies.models import Study
from annotator.work.tokens import open_link_path
from engine.errors import InputError
from engine.progress import Progress

EMAIL = "demo@linger.invalid"
FILM = queue.Kind("annotator.demo.filming:film_shot", "Filming", Lane.LONG)
VISITORS = 100

Stage = Callable[[str], AbstractContextManager[Progress]]
"""Shows a stage's title and progress for the length of a block."""


def demo_study(stage: Stage) -> Study:
    with FileLock(settings.DATA_DIR / "demo.lock"):
        study = _study()
        if not study.open_links.exists():  # the link is made last
            _build(study, stage)
        if not study.open_links.filter(revoked_at=None).exists():
            study.open_links.create(cap=VISITORS)
    return study


def visitor_paths(study: Study) -> tuple[str, str]:
    """The researcher's way in, and the annotator's."""
    video = study.videos.filter(name=plan.SHOTS[0].walk.name).first()
    landing = reverse("overview", args=[study.pk])
    if video:
        landing = f"{reverse('timeline', args=[study.pk, video.pk])}?t={plan.LANDING_S}"
    link = study.open_links.filter(revoked_at=None).earliest("pk")
    return open_entrance(User.objects.get(email=EMAIL), landing), open_link_path(link)


@transaction.atomic
def _study() -> Study:
    if User.objects.exclude(email=EMAIL).exists():
        raise InputError(
            f"{settings.DATA_DIR} holds a real installation: other people have accounts there. "
            "Start it with `linger serve`, and give the demo a folder of its own with --data."
        )
    user = User.objects.filter(email=EMAIL).first()
    if user is None:
        user = User(email=EMAIL, is_admin=True)
        user.set_unusable_password()
        user.save()
    return Study.objects.filter(simulated=True).first() or create_study(plan.NAME, user, **plan.DESIGN)


def _build(study: Study, stage: Stage) -> None:
    _take_up_earlier_jobs(study)
    with background_worker():
        with stage("Filming and preparing simulated walks") as progress:
            _film(study)
            _wait(study, progress, long_jobs=2 * len(plan.SHOTS))
        with stage("Marking them, and training a detector") as progress:
            _mark_and_train(study)
            _wait(study, progress, long_jobs=4)


def _take_up_earlier_jobs(study: Study) -> None:
    """Under the lock, no running job has a worker. Left alone, each would wait to be found orphaned."""
    for job in queue.needing_attention(study.pk):
        if job.claim:
            Attempt(job.claim).release()
        elif job.state == Job.State.FAILED:
            queue.retry(job)


def _film(study: Study) -> None:
    for shot in plan.SHOTS:
        if not study.videos.filter(name=shot.walk.name).exists():
            FILM.request(study.pk, subject=shot.walk.name, study=study.pk, **shot._asdict())


@transaction.atomic
def _mark_and_train(study: Study) -> None:
    if study.annotators.exists():
        return
    mark_walks(study)
    # Of one walk, as gaze takes longer than filming, and by the method that needs no download.
    request_gaze(study.videos.earliest("duration_ms", "-width"), "fused")
    request_training(study)
    request_evaluation(study)


def _wait(study: Study, progress: Progress, long_jobs: int) -> None:
    """Until the study has no work left. `long_jobs` is how many to expect, and only scales the progress."""
    jobs = Job.objects.filter(study_id=study.pk)
    since = min(jobs.filter(state__in=Job.UNFINISHED).values_list("pk", flat=True), default=0)
    while left := list(queue.needing_attention(study.pk)):
        if failed := [job for job in left if job.state == Job.State.FAILED]:
            raise InputError(f"{failed[0].title} failed: {failed[0].error} Run `linger demo` again to go on.")
        shares = jobs.filter(lane=Lane.LONG, pk__gte=since).values_list("progress", flat=True)
        progress(min(0.99, sum(shares) / long_jobs))
        time.sleep(0.2)
