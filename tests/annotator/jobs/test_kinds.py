"""Job rows store their function's path, so every path must lead to a function."""

import sys
from importlib import import_module
from pkgutil import resolve_name
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.queue import JobKind, Unloaded
from annotator.results.highlights.jobs import MAKE_FILM

# Rows with these paths may be waiting in a data folder or a backup of release 0.1.0.
RELEASED = [
    "annotator.crowd.sync:poll",
    "annotator.crowd.sync:sync",
    "annotator.dashboard.motion:measure",
    "annotator.dashboard.search:index_study",
    "annotator.dashboard.search:index_video",
    "annotator.jobs.upkeep:delete_files",
    "annotator.jobs.upkeep:tidy",
    "annotator.results.detection.evaluating:run_evaluation",
    "annotator.results.detection.priority:rank_chunks",
    "annotator.results.detection.training:complete_model",
    "annotator.results.gaze.predicting:predict",
    "annotator.results.gaze.predicting:read_truth",
    "annotator.results.truth.updating:update_study",
    "annotator.results.truth.updating:update_video",
    "annotator.studies.videos.files:withdraw",
    "annotator.studies.videos.preparing:prepare",
    "annotator.studies.videos.uploads:expire",
    "annotator.studies.videos.uploads:join",
]


def test_every_kind_leads_to_a_function_and_released_paths_are_kept():
    for name in ("annotator.pipeline", "annotator.urls", "annotator.demo.building"):
        import_module(name)
    modules = [module for name, module in sys.modules.items() if name.startswith("annotator.")]
    paths = {
        value.path for module in modules for value in vars(module).values() if isinstance(value, JobKind)
    }
    assert paths >= set(RELEASED)
    assert all(callable(resolve_name(path)) for path in paths)


def test_an_unloaded_function_has_a_path_and_cannot_be_called():
    kind = JobKind(Unloaded("no.such.module").work, "Working")
    assert kind.path == "no.such.module:work"
    with pytest.raises(TypeError, match="not loaded"):
        kind.function(None)


def test_a_film_that_release_0_1_0_asked_for_is_still_made(db):
    path = "annotator.results.highlights.making:make_film"
    Job.objects.create(function=path, key=f'{path} {{"video_id": 7}}', due_at=timezone.now())
    migration = import_module("annotator.results.highlights.migrations.0004_film_cutting")
    migration.move_jobs(apps, SimpleNamespace(connection=connection))
    assert MAKE_FILM.jobs(video_id=7).get().function == MAKE_FILM.path
