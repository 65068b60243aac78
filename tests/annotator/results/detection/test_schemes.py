import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.results.detection.jobs import request_predictions
from annotator.results.detection.library import add_model_file, request_training
from annotator.results.detection.predictions import chosen_predictions
from annotator.storage import media
from annotator.studies.lifecycle import create_study
from annotator.work import people
from engine.scheme import Kind, LabelSpec
from tests.support.cast import run_jobs
from tests.support.flows import HALTS_S
from tests.support.marking import record
from tests.support.schemes import change_label, set_scheme

WALKS_S = [(0, 8.4), (17.6, 30.2), (36.8, 45.6), (53.4, 60)]
MARKS_S = {"halt": HALTS_S, "walk": WALKS_S, "stop": [(start_s, start_s) for start_s, _ in HALTS_S]}


@pytest.fixture
def labelled(study, add_walk):
    """Two walks, marked with two states and a point. Nobody has marked the fourth label."""
    set_scheme(study, LabelSpec("Halt"), LabelSpec("Walk"), LabelSpec("Stop", Kind.POINT), LabelSpec("Sing"))
    marks = [
        {"label": label, "start_ms": round(1000 * start_s), "end_ms": round(1000 * end_s), "answers": {}}
        for label, spans_s in MARKS_S.items()
        for start_s, end_s in spans_s
    ]
    videos, coder = [add_walk(name, labelled=False) for name in "ab"], people.admit(study).annotator
    for video in videos:
        record(coder, video, sorted(marks, key=lambda mark: mark["start_ms"]))
    return videos


def predicted(video):
    run_jobs()
    return chosen_predictions([video])[video.pk]


@pytest.mark.sqlite_only
def test_one_model_marks_a_group_and_a_point(owner, study, labelled, add_walk):
    for key in ("halt", "walk"):
        change_label(study, key, group="pace")
    new = add_walk("new", [(20, 40)], labelled=False)
    request_training(study, pictures=False)
    found = predicted(new)
    assert [mark.interval for mark in found["halt"].truth.marks] == [pytest.approx((20_000, 40_000), abs=400)]
    assert (found["halt"].track.marked | found["walk"].track.marked).total_ms == 60_000
    assert not found["halt"].track.marked & found["walk"].track.marked
    assert [point.time_ms for point in found["stop"].truth.points] == [pytest.approx(20_000, abs=500)]
    page = owner.get(f"/studies/{study.pk}/models/").text
    assert ("Halt, Walk</th>" in page, "Point F1" in page, "it marks Halt, Walk, Stop." in page) == (
        True,
    ) * 3


def test_predictions_follow_a_later_grouping_and_a_merge(owner, study, labelled, add_walk):
    model = request_training(study, "always")
    assert predicted(labelled[0])["halt"].track.marked & predicted(labelled[0])["walk"].track.marked
    for key in ("halt", "walk"):
        change_label(study, key, group="pace")
    assert not predicted(labelled[0])["halt"].track.marked & predicted(labelled[0])["walk"].track.marked
    change_label(study, "halt", merge_into="walk")
    new = add_walk("new", labelled=False)
    request_predictions(model)
    for video in (labelled[0], new):
        assert set(predicted(video)) == {"walk", "stop"}
        assert [mark.interval for mark in predicted(video)["walk"].truth.marks] == [(0, 60_000)]
    assert "Halt" not in owner.get(f"/studies/{study.pk}/models/").text


def test_an_uploaded_models_labels_are_matched_by_name(owner, study, labelled, add_walk):
    model = request_training(study, "stillness")
    run_jobs()
    model.refresh_from_db()
    with media.fetched(model.file_key) as path:
        content = path.read_bytes()
    alike = create_study("Alike", owner.user, labels=[LabelSpec("Other"), LabelSpec("HALT", key="h")])
    unlike = create_study("Unlike", owner.user)
    video = add_walk("there", labelled=False, to=alike)
    for each in (alike, unlike):
        add_model_file(each, SimpleUploadedFile("model", content))
    assert set(predicted(video)) == {alike.scheme.named("halt").key}
    assert "None of this model" in owner.get(f"/studies/{unlike.pk}/models/").text
