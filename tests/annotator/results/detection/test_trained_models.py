import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.results.detection import queries
from annotator.results.detection.corpus import footage_of
from annotator.results.detection.library import request_evaluation, request_training
from annotator.results.detection.predictions import chosen_predictions, predicted_viewings, video_predictions
from annotator.results.truth.editing import save_correction
from annotator.storage import media
from annotator.studies import events
from annotator.studies.lifecycle import create_study, delete_study
from annotator.studies.models import Chunk
from annotator.studies.videos.library import delete_video
from engine.detection import model_file
from tests.support.cast import run_jobs
from tests.support.flows import HALTS_S
from tests.support.marking import spans, submit

pytestmark = pytest.mark.sqlite_only


def trained(study, method="stillness"):
    model = request_training(study, method, trees=5)
    run_jobs()
    model.refresh_from_db()
    return model


def page(client, study):
    return client.get(f"/studies/{study.pk}/models/").text


def test_the_train_button_gives_a_scored_model_and_held_out_predictions(owner, study, add_walk, api):
    labelled, _ = add_walk("a", recorder="Ada"), add_walk("b", recorder="Bo")
    fresh = add_walk("c", [(20, 40)], labelled=False)
    for _ in range(2):  # a double click
        owner.post(f"/studies/{study.pk}/models/")
    run_jobs()

    (model,) = owner.get(f"{api}/models/").data["results"]
    assert (model["method"], model["chosen"], model["job"]) == ("temporal", True, None)
    assert (model["video_names"], model["labelled_ms"]) == (["a", "b"], 120_000)
    assert model["held_out"]["split"] == "recorder"
    (result,) = model["held_out"]["results"]
    assert (result["score"] > 0.9, model["warning"], model["pictures"]) == (True, "", False)
    assert '0.565 <small class="muted remark">by marking everything' in page(owner, study)
    assert "This model learned from motion alone" in page(owner, study)
    assert video_predictions(labelled)[0].row.basis == "held_out"
    (shown,) = owner.get(f"{api}/videos/{fresh.pk}/predictions/").data
    assert shown["held_out"]
    assert len(shown["scores"]) == 60
    assert [(i["start_ms"], i["end_ms"]) for i in shown["intervals"]] == [
        pytest.approx((20_000, 40_000), abs=400)
    ]
    assert owner.get(f"{api}/models/{model['id']}/predictions/").data["count"] == 3


def test_a_labelled_videos_prediction_owes_nothing_to_its_own_labels(study, add_walk):
    add_walk("teacher")
    contrary = add_walk("contrary", [(10, 30)], labelled=False)
    submit(contrary, "ann", (0, 10), (30, 60))
    trained(study, "paper-frame")
    (predicted,) = video_predictions(contrary)
    assert predicted.held_out
    assert predicted.track.marked[0] == pytest.approx((10_000, 30_000), abs=2000)


def test_with_one_labelled_video_its_stretches_are_held_out_in_turn(owner, study, add_walk):
    video = add_walk("only")
    assert trained(study).verdict.split == "time"
    (predicted,) = video_predictions(video)
    assert not predicted.held_out
    assert "trained on this video" in predicted.explanation
    assert "stretches of its own videos" in page(owner, study)


def test_training_without_labels_says_what_is_missing(owner, study, add_walk):
    add_walk("a", labelled=False)
    model = trained(study)
    assert "nobody has marked" in page(owner, study)
    assert owner.post(f"/studies/{study.pk}/models/{model.pk}/choose/").status_code == 400


@pytest.mark.parametrize("change", ["mark", "correct", "reject", "none"])
def test_a_model_knows_when_the_labels_have_changed(study, add_walk, change):
    video = add_walk("a")
    trained(study)
    match change:
        case "mark":
            submit(video, "bob", *HALTS_S)
        case "correct":
            save_correction(video, spans((0, 5)), spans((1, 4)))
        case "reject":
            video.assignments.update(review="rejected")
        case "none":
            video.assignments.update(review="approved")
    assert queries.chosen_card(study).newer_labels == (change != "none")


def test_the_chosen_model_predicts_videos_as_they_arrive(owner, study, add_walk, api):
    add_walk("a")
    first, other = trained(study), trained(study, "always")
    unusable = add_walk("blink", labelled=False, seconds=0.1)
    late = add_walk("late", labelled=False)
    events.VIDEO_READY.announce(late)
    run_jobs()
    assert [each.row.model for each in video_predictions(late)] == [first]
    assert f"{unusable.name} has a single frame" in page(owner, study)

    owner.patch(f"{api}/models/choice/", {"model_id": other.pk}, format="json")
    run_jobs()
    assert [each.row.model for each in video_predictions(late)] == [other, first]
    assert chosen_predictions([late])[late.pk]["engaged"].track.marked.total_ms == 60_000


def test_a_renewed_model_takes_over_unless_one_was_picked_by_hand(owner, study, add_walk):
    add_walk("a")
    first, second = trained(study), trained(study)
    assert queries.choice_of(study).model == second
    owner.post(f"/studies/{study.pk}/models/{first.pk}/choose/")
    trained(study)
    assert queries.choice_of(study).model == first


def test_private_time_shows_no_prediction(study, add_walk):
    video = add_walk("a")
    trained(study, "always")
    video.private_stretches = [[10_000, 20_000]]
    (predicted,) = video_predictions(video)
    assert [mark.interval for mark in predicted.truth.marks] == [(0, 10_000), (20_000, 60_000)]
    assert predicted.scores == bytes([255] * 10 + [0] * 10 + [255] * 40)


def test_a_downloaded_model_works_in_another_study_and_knows_its_videos(owner, viewer, study, add_walk, api):
    add_walk("a")
    model = trained(study)
    url = viewer.get(f"{api}/models/{model.pk}/file/").url
    path, name = media.granted(url.split("/")[2])

    other = create_study("Other", owner.user)
    same, new = add_walk("a", to=other), add_walk("new", to=other)
    owner.post(f"/studies/{other.pk}/models/upload/", {"file": SimpleUploadedFile(name, path.read_bytes())})
    run_jobs()
    predictions = {pk: by_label["engaged"] for pk, by_label in chosen_predictions([same, new]).items()}
    assert (predictions[same.pk].held_out, predictions[new.pk].held_out) == (False, True)
    assert len(predictions[new.pk].truth.marks) == 3


def test_a_wrong_file_is_refused_by_its_own_name(owner, study, api):
    owner.post(f"{api}/models/upload/", {"file": SimpleUploadedFile("notes.txt", b"hello")})
    run_jobs()
    assert "notes.txt is not a Linger model" in page(owner, study)
    assert queries.chosen_card(study) is None


def test_the_app_retrains_its_own_model_after_a_change_of_format(study, add_walk, monkeypatch):
    add_walk("a")
    model = trained(study)
    old_key = model.file_key
    monkeypatch.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
    late = add_walk("late", labelled=False)
    events.VIDEO_READY.announce(late)
    run_jobs()
    assert video_predictions(late)[0].row.model.file_key != old_key
    assert not media.exists(old_key)


def test_a_deleted_video_or_study_leaves_no_name_behind(owner, study, add_walk):
    secret, _, _ = (add_walk(name) for name in ("secret.mp4", "b", "c"))
    other = create_study("Covert", owner.user)
    add_walk("covert.mp4", to=other)
    request_evaluation(study, "video", ["stillness"])
    request_evaluation(study, methods=["stillness"], test_study=other)
    trained(study)

    delete_video(secret)
    delete_study(other)
    run_jobs()
    shown = [(each.title, queries.figures_of(each)) for each in study.evaluations.all()]
    kept = str(
        [*study.trained_models.values(), *study.evaluations.values(), shown, page(owner, study)]
    ).lower()
    assert ("secret" in kept, "covert" in kept, "a deleted video" in kept) == (False, False, True)
    assert not study.trained_models.filter(ready=False).exists()


def test_cues_are_kept_with_the_video_and_go_with_it(study, add_walk):
    video = add_walk("a")
    video.proxy_key = f"{video.folder}/film/proxy.mp4"
    video.save()
    with footage_of(video).cue_folder() as folder:
        (folder / "gbvs-1.npy").write_bytes(b"cue")
    run_jobs()
    with footage_of(video).cue_folder() as folder:
        assert (folder / "gbvs-1.npy").read_bytes() == b"cue"
    delete_video(video)
    run_jobs()
    assert not any(key.endswith("gbvs-1.npy") for key in media.keys(study.folder))


def test_deleting_a_model_takes_its_file_and_predictions(owner, study, add_walk, api):
    video = add_walk("a")
    model = trained(study)
    assert owner.delete(f"{api}/models/{model.pk}/").status_code == 204
    run_jobs()
    assert not media.exists(model.file_key)
    assert video_predictions(video) == []


def test_the_least_sure_chunks_go_first_while_that_is_asked_for(owner, study, add_walk):
    add_walk("sure")
    unsure = add_walk("unsure", labelled=False)
    trained(study, "always")
    unsure.predictions.update(scores=bytes([128] * 60))
    for setting, priorities in (("on", [0, 1]), ("", [0, 0])):
        owner.post(f"/studies/{study.pk}/models/order/", {"least_sure_first": setting})
        run_jobs()
        assert [chunk.priority for chunk in Chunk.objects.all()] == priorities


def test_more_models_cost_the_page_no_more_queries(owner, study, add_walk, django_assert_max_num_queries):
    add_walk("a")
    for _ in range(8):
        trained(study, "always")
    with django_assert_max_num_queries(14):
        page(owner, study)


def test_viewers_cannot_train_and_outsiders_find_nothing(viewer, outsider, study, add_walk, api):
    add_walk("a")
    model = trained(study)
    theirs = outsider.user.memberships.get().study_id
    assert viewer.post(f"{api}/models/").status_code == 403
    assert outsider.get(f"/api/studies/{theirs}/models/{model.pk}/file/").status_code == 404
    choice = outsider.patch(f"/api/studies/{theirs}/models/choice/", {"model_id": model.pk}, format="json")
    assert choice.status_code == 404


def test_a_model_that_does_not_beat_marking_everything_says_so_with_its_predictions(
    owner, study, add_walk, api
):
    video = add_walk("a")
    trained(study, "always")
    warning = "does not beat the trivial answer: frame F1 0.56, against 0.56 for marking everything"
    assert warning in page(owner, study)
    assert warning in owner.get(f"{api}/videos/{video.pk}/predictions/").data[0]["explanation"]
    assert warning in owner.get(f"{api}/videos/{video.pk}/timeline/").text


def test_the_export_holds_held_out_predictions_and_the_page_says_so(owner, study, add_walk):
    video, _ = add_walk("a"), add_walk("b")
    (viewing,) = predicted_viewings(trained(study), [video])
    (shown,) = video_predictions(video)
    assert (viewing.marks, shown.row.basis) == (tuple(shown.truth.marks), "held_out")
    assert "trained without that video" in owner.get(reverse("files", args=[study.pk])).text


def test_an_upload_does_not_take_over_but_another_model_follows_a_deleted_one(owner, study, add_walk, api):
    add_walk("a")
    first = trained(study)
    with media.fetched(first.file_key) as path:
        uploaded = owner.post(
            f"{api}/models/upload/", {"file": SimpleUploadedFile("m", path.read_bytes())}
        ).data
    run_jobs()
    assert queries.choice_of(study).model == first
    owner.delete(f"{api}/models/{first.pk}/")
    assert queries.choice_of(study).model_id == uploaded["id"]
