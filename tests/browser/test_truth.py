import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.results.truth.queries import current_truth
from annotator.studies.videos.library import add_video
from tests.support.cast import run_jobs
from tests.support.editor import EditorPage
from tests.support.marking import spans, submit
from tests.support.videos import write_video
from tests.support.viewings import seconds


@pytest.fixture
def video(live, study, tmp_path):
    video, _ = add_video(study, write_video(tmp_path / "walk.mp4", 24), released=True)
    run_jobs()
    video.refresh_from_db()
    submit(video.chunks.get(), "ana", (1, 3), (18, 20))
    run_jobs()
    return video


def truth(video):
    return seconds(current_truth([video])[video.pk]["engaged"].track.marked)


def test_a_correction_holds_while_the_rest_follows_the_crowd(live, new_page, owner, study, video):
    page = new_page(owner)
    page.goto(live + reverse("correct", args=[study.pk, video.pk]))
    editor = EditorPage(page).ready()
    editor.cards.first.click()
    editor.button("Delete").click()
    editor.saved()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/correction/", lose_the_answer, times=1)
    editor.mark(4, 6, answer=False)
    editor.cards.first.click()
    editor.answer()
    editor.saved()

    for name in ("ben", "cy"):
        submit(video.chunks.get(), name, (1, 7), (17, 22))
    run_jobs()
    assert truth(video) == [(4, 6), (17, 22)]
    assert video.correction.marks[0]["answers"]["touched"] == "Yes"

    page.reload()
    editor.ready().seek(75)
    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation(url="**t=5*"):
        editor.button("Use the consensus here").click()
    expect(editor.cards.first).to_contain_text("0:01")
    assert truth(video) == [(1, 7), (17, 22)]


def test_a_reference_starts_as_the_consensus(live, new_page, owner, study, video):
    page = new_page(owner)
    page.goto(live + reverse("references", args=[study.pk]))
    page.get_by_role("link", name="marked by 1").click()
    editor = EditorPage(page).ready()
    editor.mark(8, 10, answer=False)
    editor.part("use").select_option("test")
    editor.button("Save").click()

    expect(page.get_by_role("cell", name="Entry test")).to_be_visible()
    assert video.chunks.get().reference.marks == [
        span | {"label": "engaged", "answers": {}} for span in spans((1, 3), (8, 10), (18, 20))
    ]
