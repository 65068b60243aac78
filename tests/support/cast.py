"""One study, and the people around it: each has a signed-in client, with the account as `.user`."""

import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from annotator.accounts.models import User
from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job
from annotator.storage import media
from annotator.studies.lifecycle import create_study
from annotator.studies.models import Audience, Member, Video
from annotator.studies.videos.films import film_for
from annotator.studies.videos.recipes import orders
from engine.chunks import plan_chunks
from tests.support.installation import PASSWORD


def signed_in(email, **fields):
    user = User(email=email, **fields)
    user.set_password(PASSWORD)
    user.save()
    client = APIClient()
    client.default_format = "multipart"  # as pages post; give format="json" for the API
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    client.user = user
    return client


@pytest.fixture
def owner(db):
    yield signed_in("owner@example.org", is_admin=True)
    media.delete_folder("")
    cache.clear()


@pytest.fixture
def study(owner):
    return create_study("Walks", owner.user, blur_faces=False)


@pytest.fixture
def viewer(study):
    client = signed_in("viewer@example.org")
    study.members.create(user=client.user, role=Member.Role.VIEWER)
    return client


@pytest.fixture
def outsider(db):
    """The owner of another study."""
    client = signed_in("outsider@example.org")
    create_study("Elsewhere", client.user)
    return client


def run_jobs():
    """Run every pending job here and now, and those that follow. An unexpected error fails the test."""
    while job := Job.objects.filter(state=Job.State.PENDING).order_by("due_at").first():
        Attempt.start(job.pk).run()
        if retried := Job.objects.filter(pk=job.pk, state=Job.State.PENDING).first():
            pytest.fail(f"{retried.title}: {retried.error}")


def video_rows(study, name="walk", duration_ms=300_000, **fields):
    """A released video and its chunks, as rows with no files behind them."""
    defaults = {"state": Video.State.READY, "released": True, "width": 640, "height": 480}
    video = study.videos.create(name=name, content_hash=name, duration_ms=duration_ms, **defaults | fields)
    for start_ms, end_ms in plan_chunks(duration_ms, study.chunk_s, study.overlap_s):
        video.chunks.create(start_ms=start_ms, end_ms=end_ms, wanted=study.annotators_per_chunk)
    film_rows(video)
    return video


def film_rows(video):
    """Gives the video the films that it should have as it is stored now, with no files behind them."""
    video = Video.objects.get(pk=video.pk)
    video.films.all().delete()
    for number, (stretch, recipe, audience) in enumerate(orders(video)):
        key = f"{video.folder}/{number}/film.mp4"
        video.films.create(**stretch._asdict(), audience=audience, made_by=recipe.as_json(), key=key)


def film_key(part, audience=Audience.CROWD):
    """The storage key of a chunk's or an example's film."""
    return film_for(Video.objects.get(pk=part.video_id), part.interval, audience).key
