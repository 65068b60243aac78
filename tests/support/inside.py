"""What tests do inside an installation's own Django, by `Installation.call`. Results come back as JSON."""

from pathlib import Path

from django.apps import apps

from annotator.jobs.models import Job
from annotator.results.truth.merging import merge_afresh
from annotator.results.truth.queries import stored_truth
from annotator.storage import media
from annotator.studies.lifecycle import study_named
from annotator.studies.models import Study
from annotator.studies.videos.library import add_video
from annotator.work.models import Assignment
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from engine.files import content_hash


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
    study = Study.objects.get()
    stored, (fresh, _) = stored_truth(study.videos.all()), merge_afresh(study)
    return {
        "submitted": list(Assignment.objects.filter(state="submitted").values_list("pk", "marks")),
        "jobs": list(Job.objects.filter(study_id=study.pk).values("title", "state", "error", "attempts")),
        "stale": [
            each.video.name for each in fresh if stored[each.video.pk].consensus != each.consensus.track
        ],
    }


def contents():
    """Every row but the jobs, and every file's hash."""
    ours = [
        model for model in apps.get_models() if model.__module__.startswith("annotator.") and model is not Job
    ]
    rows = {model._meta.label: list(model.objects.order_by("pk").values()) for model in ours}
    return {"rows": rows, "files": {key: _hash(key) for key in media.keys()}}  # noqa: SIM118


def _hash(key):
    with media.fetched(key) as path:
        return content_hash(path)
