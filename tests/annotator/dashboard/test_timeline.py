import numpy as np
import pytest
from django.urls import reverse

from annotator.dashboard.serializers import TimelineSerializer
from annotator.results.detection.models import Choice
from annotator.results.truth.editing import save_correction
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import spans, submit
from tests.support.results import KETTLE, mark_up, predict
from tests.support.videos import write_video


def timeline(client, video):
    return client.get(reverse("api_timeline", args=[video.study_id, video.pk])).json()


def layers(client, video):
    return {layer["name"]: layer for layer in timeline(client, video)["layers"]}


def seconds(marks):
    return [(mark["start_ms"] / 1000, mark["end_ms"] / 1000) for mark in marks]


@pytest.fixture
def video(study):
    return mark_up(video_rows(study, duration_ms=60_000))


def test_the_timeline_holds_every_layer_in_the_documented_shape(viewer, video):
    predict(video, (10, 20))
    data = timeline(viewer, video)
    kinds = [layer["kind"] for layer in data["layers"]]
    assert kinds == ["consensus", "model", "recorder", "annotator", "annotator", "annotator"]
    assert data["layers"][0]["marks"][0] == {**spans((10, 20))[0], "score": 1, "answers": KETTLE}
    assert data["layers"][1]["scores"][9:11] == [0, 1]
    described = TimelineSerializer(data=data)
    assert described.is_valid(), described.errors
    assert described.data == data


def test_votes_count_the_crowd_alone(owner, video):
    assert timeline(owner, video)["votes"] == {
        "edges_ms": [0, 10_000, 20_000, 30_000, 40_000, 50_000, 55_000, 60_000],
        "marked": [0, 3, 0, 3, 0, 1, 0],
        "seen": [3] * 7,
    }


def test_a_model_is_compared_with_the_consensus(owner, video):
    title = predict(video, (15, 25), (30, 40)).model.title
    comparison = layers(owner, video)[title]["comparison"]
    assert (comparison["frame_f1"], comparison["trivial_f1"]) == (0.75, 0.5)
    assert seconds(comparison["misses"]) == [(10, 15)]
    assert seconds(comparison["false_alarms"]) == [(20, 25)]


def test_a_correction_becomes_the_truth(owner, video):
    title = predict(video, (10, 20)).model.title
    save_correction(video, stretches=spans((25, 45)), marks=[])
    found = layers(owner, video)
    assert seconds(found["Corrected"]["marks"]) == [(10, 20)]
    assert seconds(found["Consensus"]["marks"]) == [(10, 20), (30, 40)]
    assert found[title]["comparison"]["frame_f1"] == 1


def test_time_that_nobody_saw_is_no_false_alarm(owner, study):
    video = video_rows(study, duration_ms=300_000)
    submit(video.chunks.first(), "ann", (10, 20))
    run_jobs()
    title = predict(video, (10, 20), (250, 260)).model.title
    found = layers(owner, video)
    assert seconds(found["ann"]["seen"]) == [(0, 160)]
    assert found[title]["comparison"]["false_alarms"] == []


def test_a_prediction_from_training_data_says_so(owner, video):
    title = predict(video, (10, 20), basis="trained_on").model.title
    layer = layers(owner, video)[title]
    assert layer["held_out"] is False
    assert "trained on this video" in layer["note"]


def test_a_link_keeps_its_model_when_newer_ones_are_chosen(owner, study, video):
    first = predict(video, (10, 20)).model
    for _ in range(6):
        Choice.objects.update(model=study.trained_models.create(method="context", ready=True))
        predict(video, (30, 40))
    assert first.title not in layers(owner, video)
    url = reverse("api_timeline", args=[study.pk, video.pk])
    models = [model["name"] for model in owner.get(url, {"model": first.pk}).json()["models"]]
    assert models[:2] == [first.title, Choice.objects.get().model.title]


def test_rejected_work_has_no_row(owner, video):
    submit(video.chunks.get(), "spam", (0, 60), review="rejected")
    assert "spam" not in layers(owner, video)


def test_overlapping_imported_marks_become_bars_side_by_side(owner, study):
    video = video_rows(study, duration_ms=60_000)
    submit(video, "imported", (0, 30), (5, 10), (20, 40))
    assert seconds(layers(owner, video)["imported"]["marks"]) == [(0, 30), (30, 40)]


def test_motion_follows_the_picture_and_is_hidden_in_private_time(owner, study, tmp_path):
    scene = np.kron(
        np.random.default_rng(0).integers(0, 255, (15, 60, 3), np.uint8), np.ones((8, 8, 1), np.uint8)
    )

    def still_then_panning(frame):
        left = 2 * max(0, frame - 30)
        return scene[:, left : left + 160]

    video, _ = add_video(study, write_video(tmp_path / "pan.mp4", 4, draw=still_then_panning))
    run_jobs()
    motion = timeline(owner, video)["motion"]
    assert motion == pytest.approx(
        [0, 0, 0.5, 0.5], abs=0.1
    )  # 2 of 160 pixels a frame is a quarter of full speed

    video.refresh_from_db()
    change_private(video, add=[(2000, 3000)])
    data = timeline(owner, video)
    assert data["motion"][2:] == [0, motion[3]]
    assert data["private"] == spans((2, 3))


def test_a_video_that_is_not_prepared_has_a_page_that_says_so(owner, study):
    video = study.videos.create(name="new", content_hash="new")
    assert "once the video is prepared" in owner.get(reverse("timeline", args=[study.pk, video.pk])).text
    assert timeline(owner, video)["layers"] == []
