"""What the pages about videos do, and say, when things have moved on or gone wrong."""

from django.urls import reverse

from annotator.jobs.models import Job
from annotator.studies.models import Video
from annotator.studies.videos import views
from annotator.studies.videos.private import change_private
from annotator.studies.videos.uploads import add_piece, begin
from annotator.work import people
from annotator.work.tokens import ticket_path
from tests.support.cast import run_jobs, video_rows
from tests.support.editor import Tab
from tests.support.forms import form_on
from tests.support.videos import write_video


def test_release_all_releases_only_the_videos_that_it_showed(study, owner):
    for name in "ab":
        video_rows(study, name, released=False)
    video_rows(study, "late", released=False, state=Video.State.PREPARING)
    form = form_on(owner, reverse("videos", args=[study.pk]), "Release all 2")
    study.videos.update(state=Video.State.READY)

    form.send()
    assert study.videos.get(released=False).name == "late"


def test_a_long_list_comes_in_pages_with_new_videos_first_and_can_be_searched(study, owner, monkeypatch):
    monkeypatch.setattr(views, "VIDEOS_PER_PAGE", 2)
    for name in ("Mall", "market", "museum"):
        video_rows(study, name, released=False)
    video_rows(study, "new", released=False, state=Video.State.PREPARING)
    address = reverse("videos", args=[study.pk])

    def listed(**query):
        return [video.name for video in owner.get(address, query).context["page"]]

    assert [listed(), listed(page=2)] == [["new", "Mall"], ["market", "museum"]]
    assert listed(name="mA") == ["Mall", "market"]
    assert "No video fits" in owner.get(address, {"name": "park"}).text
    form_on(owner, address, "Release all 3").send()
    assert study.videos.filter(released=True).count() == 3


def test_a_video_is_not_deleted_with_work_that_the_page_did_not_mention(study, owner):
    page = reverse("video_delete", args=[study.pk, video_rows(study).pk])
    form = form_on(owner, page, "Delete the video")
    Tab(ticket_path(people.admit(study)))

    again = form.send(follow=True).text
    assert "Work on this video has changed" in again
    assert "1 piece of annotators" in again
    form_on(owner, page, "Delete the video").send()
    assert not study.videos.exists()


def test_a_cancelled_blackout_is_called_unfinished_on_every_page(study, owner):
    video = video_rows(study, proxy_key="some/film.mp4")
    pages = [reverse(name, args=[study.pk]) for name in ("overview", "videos")]
    pages.append(reverse("video_private", args=[study.pk, video.pk]))
    preparation = reverse("api_preparation", args=[study.pk, video.pk])

    def warned():
        return ["obody can watch" in owner.get(page).text for page in pages]

    change_private(video, add=[(1000, 2000)])
    owner.delete(preparation)
    assert warned() == [True] * 3
    assert "making the video again" not in owner.get(pages[-1]).text
    owner.post(preparation)
    assert warned() == [False] * 3


def test_an_upload_whose_check_fails_says_so_and_can_be_checked_again(study, owner, tmp_path):
    file = write_video(tmp_path / "walk.mp4", 1)
    upload = add_piece(begin(study, file.name, file.stat().st_size), file)
    url = reverse("api_upload", args=[study.pk, upload.pk])
    Job.objects.update(state=Job.State.FAILED, error="The server's disk is full.")

    assert "disk is full" in owner.get(url).json()["refusal"]
    assert "was not checked" in owner.get(reverse("videos", args=[study.pk])).text
    assert owner.post(f"{url}check/").json()["refusal"] == ""
    run_jobs()
    assert owner.get(url).json()["video"] == study.videos.get().pk
