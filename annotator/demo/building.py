"""Building the demo's studies. Each stage does only what is missing, so a killed build carries on."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from filelock import FileLock

from annotator.accounts.models import User
from annotator.demo import coders, plan
from annotator.demo.copying import copy_video
from annotator.demo.entrance import open_entrance
from annotator.demo.marking import code_walks, mark_walks
from annotator.jobs import queue
from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job, Lane
from annotator.jobs.queue import Unloaded
from annotator.jobs.worker import background_worker
from annotator.results.detection.library import request_evaluation, request_training
from annotator.results.gaze.jobs import request_gaze
from annotator.studies.lifecycle import create_study
from annotator.studies.models import Study
from annotator.work.tokens import open_link_path
from engine.errors import InputError
from engine.progress import Progress

if TYPE_CHECKING:
    from annotator.demo import filming
else:
    filming = Unloaded("annotator.demo.filming")

EMAIL = "demo@linger.invalid"
FILM = queue.JobKind(filming.film_shot, "Filming", Lane.LONG)
VISITORS = 100

StageReporter = Callable[[str], AbstractContextManager[Progress]]
"""Shows a stage's title and progress for the length of a block."""


class Demo(NamedTuple):
    engagement: Study
    scheme: Study


def fill(demo: Demo, stage: StageReporter) -> None:
    with FileLock(settings.DATA_DIR / "demo.lock"):
        if not all(map(is_built, demo)):
            _build(demo, stage)
        for study in demo:
            if not study.open_links.filter(revoked_at=None).exists():
                study.open_links.create(cap=VISITORS)


def is_built(study: Study) -> bool:
    return study.open_links.exists()  # the links are made last


def researcher_path(study: Study) -> str:
    return open_entrance(User.objects.get(email=EMAIL), lambda: _landing(study))


def _landing(study: Study) -> str:
    """The first walk's timeline or, until that is ready, the page on which the study fills in."""
    if is_built(study) and (video := study.videos.filter(name=plan.SHOTS[0].walk.name).first()):
        return f"{reverse('timeline', args=[study.pk, video.pk])}?t={plan.LANDING_S}"
    return reverse("overview", args=[study.pk])


def annotator_path(study: Study) -> str:
    return open_link_path(study.open_links.filter(revoked_at=None).earliest("pk"))


@transaction.atomic
def demo_studies() -> Demo:
    """Find or create the demo's studies. New ones are empty until `fill` runs."""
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
    studies = Study.objects.filter(simulated=True).order_by("pk")
    engagement = studies.exclude(name=plan.SCHEME_NAME).first() or create_study(
        plan.NAME, user, **plan.DESIGN
    )
    scheme = studies.exclude(pk=engagement.pk).first() or create_study(
        plan.SCHEME_NAME, user, coders.LABELS, instructions=coders.INSTRUCTIONS, **plan.SCHEME_DESIGN
    )
    return Demo(engagement, scheme)


def _build(demo: Demo, stage: StageReporter) -> None:
    for study in demo:
        _take_up_earlier_jobs(study)
    with background_worker():
        with stage("Filming and preparing simulated walks") as progress:
            _film(demo.engagement)
            _wait([demo.engagement], progress, long_jobs=2 * len(plan.SHOTS))
        with stage("Marking them, and training detectors") as progress:
            _mark_and_train(demo.engagement)
            _code_and_train(demo)
            _wait(demo, progress, long_jobs=6)


def _take_up_earlier_jobs(study: Study) -> None:
    """Requeue the jobs of an interrupted build now, instead of waiting for their heartbeats to time out."""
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
    # Predict gaze for only one walk, as it is slow, and use the method that needs no download.
    request_gaze(study.videos.earliest("duration_ms", "-width"), "fused")
    request_training(study, plan.COMPARED[0], pictures=False)
    request_evaluation(study, methods=plan.COMPARED, pictures=False)


@transaction.atomic
def _code_and_train(demo: Demo) -> None:
    if demo.scheme.videos.exists():
        return
    names = [shot.walk.name for shot in plan.SHOTS]
    for video in demo.engagement.videos.filter(name__in=names, private_stretches=[], blacked_out=[]):
        copy_video(video, demo.scheme)
    code_walks(demo.scheme)
    if demo.scheme.videos.exists():  # a visitor may have deleted the walks before this study was made
        request_training(demo.scheme, pictures=False)


def _wait(studies: Sequence[Study], progress: Progress, long_jobs: int) -> None:
    """Wait until no jobs are left. `long_jobs` is how many to expect, and only scales the progress bar."""
    jobs = Job.objects.filter(study_id__in=[study.pk for study in studies])
    since = min(jobs.filter(state__in=Job.UNFINISHED).values_list("pk", flat=True), default=0)
    while left := [job for study in studies for job in queue.needing_attention(study.pk)]:
        if failed := [job for job in left if job.state == Job.State.FAILED]:
            raise InputError(f"{failed[0].title} failed: {failed[0].error} Run `linger demo` again to go on.")
        shares = jobs.filter(lane=Lane.LONG, pk__gte=since).values_list("progress", flat=True)
        progress(min(0.99, sum(shares) / long_jobs))
        time.sleep(0.2)
