"""What tests do inside an installation's own Django, by `Installation.call`. Results come back as JSON."""

import csv
import re
from pathlib import Path

from django.apps import apps
from django.contrib.sessions.models import Session
from django.test import Client

from annotator.accounts.models import User
from annotator.downloads.models import Download
from annotator.jobs.models import Job
from annotator.results.truth.queries import stored_truth
from annotator.results.truth.viewings import rule_of, truth_viewings
from annotator.storage import media
from annotator.studies.lifecycle import study_named
from annotator.studies.models import Study, Video
from annotator.studies.restored.suspension import resume
from annotator.studies.videos.films import lacking
from annotator.studies.videos.library import add_video
from annotator.web.models import Receipt
from annotator.work.models import Assignment, Ticket
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from engine.files import content_hash
from engine.labels.truth import true_tracks


def open_study(videos, people):
    """A study of short chunks, whose videos wait for a worker. Gives the annotators' links."""
    study = study_named("Walks")
    Study.objects.update(chunk_s=10, overlap_s=2, must_watch=False, annotators_per_chunk=people)
    study.refresh_from_db()
    add_videos(videos)
    return [ticket_path(admit(study)) for _ in range(people)]


def add_videos(videos):
    for video in videos:
        add_video(Study.objects.get(), Path(video), released=True)


def audit():
    """The installation's state. Jobs are read first: if all have ended, the rest will not change."""
    study = Study.objects.get()
    jobs = list(Job.objects.filter(study_id=study.pk).values("title", "state", "error", "attempts"))
    videos = list(study.videos.all())
    stored = {
        result.video.name: {key: result.track}
        for each in stored_truth(videos).values()
        for key, result in each.items()
    }
    durations = {video.name: video.duration_ms for video in videos}
    fresh = true_tracks(truth_viewings(videos), durations, rule_of(study))
    return {
        "submitted": list(Assignment.objects.filter(state="submitted").values_list("pk", "marks")),
        "jobs": jobs,
        "stale": [name for name, tracks in fresh.items() if stored.get(name) != tracks],
    }


def contents():
    """Every row and every file's hash, but for the jobs and downloads, which do not last."""
    ours = [
        model
        for model in apps.get_models()
        if model.__module__.startswith("annotator.") and model not in (Job, Receipt, Download)
    ]
    rows = {model._meta.label: list(model.objects.order_by("pk").values()) for model in ours}
    keys = set(media.keys()) - set(media.keys(Download.FOLDER))
    return {"rows": rows, "files": {key: _hash(key) for key in sorted(keys)}}


def _hash(key):
    with media.fetched(key) as path:
        return content_hash(path)


def films_to_make():
    return [order.stretch for video in Video.objects.filter(state="ready") for order in lacking(video)]


def resume_studies():
    for study in Study.objects.all():
        resume(study)


def furnish():
    from tests.support import furnished  # it is slow to import

    furnished.furnish()
    Session.objects.all().delete()


def as_users_see_it():
    """What must stay the same from release to release, read through the pages and the API."""
    study, client = Study.objects.get(), Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(is_admin=True), backend="django.contrib.auth.backends.ModelBackend")
    menu = re.findall(r'<a href="([^"]+)" aria-current', client.get(f"/studies/{study.pk}/").text)
    assert {client.get(page).status_code for page in menu} == {200}
    tables = ("exports/marks/", "exports/corrected/", "exports/predictions/", "exports/videos/")
    decisions = csv.DictReader(_text(client, f"/studies/{study.pk}/recruit/decisions.csv").splitlines())
    return {
        "tables": {table: _text(client, f"/api/studies/{study.pk}/{table}") for table in tables},
        # Leave out what is owed. A restore marks that as unclear, as it may have been paid since.
        "decisions": [
            [row[name] for name in ("annotator", "decision", "reward", "bonus")] for row in decisions
        ],
        "links": [client.get(ticket_path(ticket)).status_code for ticket in Ticket.objects.order_by("pk")],
        "files": contents()["files"],
    }


def _text(client, url):
    response = client.get(url)
    assert response.status_code == 200, url
    return response.text
