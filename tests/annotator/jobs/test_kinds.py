"""Job rows store their function's path, so every path must lead to a function."""

import sys
from importlib import import_module
from pkgutil import resolve_name

import pytest

from annotator.jobs.queue import Kind, Unloaded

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
    paths = {value.path for module in modules for value in vars(module).values() if isinstance(value, Kind)}
    assert paths >= set(RELEASED)
    assert all(callable(resolve_name(path)) for path in paths)


def test_an_unloaded_function_has_a_path_and_cannot_be_called():
    kind = Kind(Unloaded("no.such.module").work, "Working")
    assert kind.path == "no.such.module:work"
    with pytest.raises(TypeError, match="not loaded"):
        kind.function(None)
