"""Marks that are imported before their videos."""

import pytest
from django.urls import reverse

from annotator.jobs.attempt import Attempt
from annotator.results.detection.jobs import TRAIN
from annotator.results.detection.library import request_training
from annotator.results.exchange import imports
from annotator.results.exchange.uploads import as_upload
from annotator.results.truth.queries import current_truth, stored_agreement, stored_truth
from annotator.studies.videos.describing import apply_table
from annotator.studies.videos.library import add_video
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.formats.input_file import InputFile
from engine.marks import VideoInfo
from tests.support.cast import run_jobs, video_rows
from tests.support.routes import all_routes
from tests.support.videos import write_video

MARKS = InputFile("marks.csv", b"video,annotator,start,end\nwalk,ann,1,3\nwalk,ben,1,4\n")


def kappa(study):
    run_jobs()
    return stored_agreement(study)["labels"]["engaged"]["kappa"]


def film(tmp_path, seconds):
    return write_video(tmp_path / "Walk.mp4", seconds, 2, (80, 60))


def test_they_count_at_once_and_attach_to_the_video_when_it_arrives(study, tmp_path):
    imports.import_at_once(study, MARKS)
    assert kappa(study) == pytest.approx(0.5)
    apply_table(study, [VideoInfo("walk", duration_ms=6000, columns={"condition": "drug"})])
    assert kappa(study) == pytest.approx(2 / 3, abs=0.001)
    add_video(study, film(tmp_path, 8))
    assert kappa(study) == pytest.approx(5 / 7, abs=0.001)
    video = study.videos.get()
    assert (video.name, video.state, video.columns) == ("Walk.mp4", "ready", {"condition": "drug"})
    assert list(stored_truth([video])[video.pk]["engaged"].track.seen) == [(0, 8000)]


def test_a_later_import_can_show_that_the_video_is_longer_but_a_stated_stretch_stays(study):
    imports.import_at_once(study, MARKS)
    part = b"video,annotator,start,end,seen_start,seen_end\nwalk.mp4,cy,5,6,0,7\n"
    imports.import_at_once(study, InputFile("more.csv", part))
    apply_table(study, [VideoInfo("walk", duration_ms=9000)])
    assert sorted(Assignment.objects.values_list("end_ms", flat=True)) == [7000, 9000, 9000]


def test_a_video_that_is_too_short_for_them_is_refused_and_a_sliver_is_cut_off(study, tmp_path):
    imports.import_at_once(study, MARKS)
    with pytest.raises(InputError, match="reach 4 s"):
        add_video(study, film(tmp_path, 2))
    assert study.videos.values_list("name", "state", "duration_ms").get() == ("walk", "awaited", 4000)
    add_video(study, film(tmp_path, 3.5))
    run_jobs()
    assert sorted(assignment.marks[0]["end_ms"] for assignment in Assignment.objects.all()) == [3000, 3500]


def chained(*files):
    """BORIS played these files of 4 s in a row, and someone marked from 1 s to 1 s before their end."""
    header = "Observation id,Source,Media duration (s),Behavior,Behavior type,Start (s),Stop (s)"
    row = f"day,player #1:{';'.join(files)},{';'.join('4' * len(files))},engaged,STATE,1,{4 * len(files) - 1}"
    return InputFile("ann.csv", f"{header}\n{row}".encode())


def marked_and_seen(study):
    video = study.videos.get()
    track = current_truth([video])[video.pk]["engaged"].track
    return list(track.marked), list(track.seen)


def test_marks_on_chapters_take_their_place_in_the_joined_video(study):
    joined = video_rows(study, "a.mp4", 12_000)
    for name in "abc":
        joined.chapters.create(name=f"{name}.mp4")
    with pytest.raises(InputError, match="do not say how long each is"):
        imports.import_at_once(study, InputFile("ben.csv", b"video,start,end\na,1,2\nb,1,2\n"))
    imports.import_at_once(study, chained("C:/day/a.mp4", "C:/day/b.mp4"))
    assert marked_and_seen(study) == ([(1000, 7000)], [(0, 8000)])


def test_marks_that_came_before_their_chapters_are_not_stretched_over_the_others(study, tmp_path):
    names = ["a.mp4", "b.mp4"]
    chapters = {write_video(tmp_path / name, 4, 2, (80, 60), first=ord(name[0])): name for name in names}
    batch = imports.import_at_once(study, chained("a.mp4", "b.mp4"))
    with pytest.raises(InputError, match="joining would leave them behind"):
        add_video(study, chapters)
    imports.undo(batch)
    imports.import_at_once(study, chained("a.mp4"))
    add_video(study, chapters)
    assert marked_and_seen(study) == ([(1000, 3000)], [(0, 4000)])


def test_a_study_that_has_videos_is_asked_first_and_an_undo_leaves_no_trace(study):
    video_rows(study, "shop")
    assert imports.start_import(study, [as_upload(MARKS)], {}).preview["problems"]
    batch = imports.start_import(study, [as_upload(MARKS)], {"await_unknown_videos": True})
    imports.confirm(batch)
    assert kappa(study)
    imports.undo(batch)
    run_jobs()
    assert ([video.name for video in study.videos.all()], stored_agreement(study)) == (["shop"], None)


def test_training_says_that_it_needs_the_files(study):
    imports.import_at_once(study, MARKS)
    job = TRAIN.jobs(model_id=request_training(study).pk).get()
    Attempt.start(job.pk).run()
    job.refresh_from_db()
    assert "have no files yet" in job.error


def test_every_page_copes_with_a_video_that_has_only_marks(owner, study):
    imports.import_at_once(study, MARKS)
    run_jobs()
    ids = {"study_id": study.pk, "video_id": study.videos.get().pk, "what": "marks"}
    for route in all_routes():
        if "study_id" in route.parameters and set(route.parameters) <= set(ids):
            assert owner.get(route.path(ids)).status_code < 500
    assert owner.get(reverse("overview", args=[study.pk])).context["next_step"].title == "Download the report"
    assert "Marks only" in owner.get(reverse("videos", args=[study.pk])).text
    assert owner.post(reverse("api_preparation", args=[study.pk, ids["video_id"]])).status_code == 400
