from django.urls import reverse
from playwright.sync_api import expect

from annotator.results.truth.editing import save_correction
from annotator.storage import media
from annotator.studies.videos.library import add_video
from engine.intervals import Intervals
from tests.support.cast import run_jobs, video_rows
from tests.support.editor import EditorPage
from tests.support.videos import READ_NUMBER_JS, write_video

DROP_JS = """() => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File(["not a video"], "<b>notes.mp4"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_files_are_uploaded_through_a_lost_connection_and_a_reload(live, new_page, owner, study, tmp_path):
    file = write_video(tmp_path / "walk.mp4")
    with file.open("ab") as padding:  # to more than one piece
        padding.write((5 * 2**20).to_bytes(4) + b"free" + bytes(5 * 2**20 - 8))
    page, offsets = new_page(owner), []
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("request", lambda request: request.method == "PUT" and offsets.append(request.url.split("=")[1]))
    page.route("**/uploads/*?offset=4194304", lambda route: route.abort())
    page.goto(live + reverse("videos", args=[study.pk]))
    page.locator("[data-part=files]").set_input_files(file)
    expect(page.get_by_text("The connection is lost")).to_be_visible()

    page.reload()
    page.unroute_all()
    expect(page.get_by_text("4.0 MB of 5.0 MB have arrived")).to_be_visible()
    page.locator("[data-part=files]").set_input_files(file)
    expect(page.get_by_text("Checking the file")).to_have_count(1)
    assert offsets.count("0") == 1
    page.evaluate(DROP_JS)
    expect(page.get_by_text("Checking the file")).to_have_count(2)
    run_jobs()
    expect(page.get_by_text("<b>notes.mp4 is not a video")).to_be_visible()

    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_label("Recorder of walk.mp4").fill("Ann")
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Release", exact=True).click()
    expect(page.get_by_text("Released", exact=True)).to_be_visible()
    video = study.videos.get(recorder="Ann", released=True)
    with media.fetched(video.source_key) as source:
        assert source.read_bytes() == file.read_bytes()


def test_a_private_stretch_turns_black_in_the_browser(live, new_page, owner, study, tmp_path):
    video = add_video(study, write_video(tmp_path / "walk.mp4", 12)).video
    run_jobs()
    page = new_page(owner)
    page.goto(live + reverse("video_private", args=[study.pk, video.pk]))
    forward = page.get_by_label("5 seconds forward")
    forward.click()
    page.keyboard.press("s")
    page.get_by_label("One frame forward").click()
    page.keyboard.press("e")
    page.get_by_role("button", name="Save and black out").click()
    expect(page.get_by_text("making the video again")).to_be_visible()
    run_jobs()
    video.refresh_from_db()
    assert video.private == Intervals([(5000, 6000)])

    EditorPage(page).ready()
    for number in (0, 150):  # black reads as 0
        forward.click()
        page.wait_for_function(
            f"() => {{ const v = document.querySelector('video');"
            f" return v.currentTime > 5 && !v.seeking && ({READ_NUMBER_JS})(v) === {number} }}"
        )


def test_highlights_are_made_and_played_on_the_timeline_page(live, new_page, owner, study, tmp_path):
    video = add_video(study, write_video(tmp_path / "walk.mp4", 6)).video
    run_jobs()
    video.refresh_from_db()
    marks = [{"start_ms": 2000, "end_ms": 5000, "answers": {}}]
    save_correction(video, [{"start_ms": 0, "end_ms": 6000}], marks)
    page = new_page(owner)
    page.goto(live + reverse("timeline", args=[study.pk, video.pk]))
    panel = page.locator("#highlights")
    panel.get_by_label("seconds").fill("2")
    panel.get_by_role("button", name="Make the film").click()
    expect(panel.get_by_text("Waiting")).to_be_visible()
    run_jobs()
    expect(panel.get_by_text("0:02, 1 stretch")).to_be_visible()
    expect(panel.locator("video")).to_have_js_property("duration", 2)


def test_a_name_typed_offline_is_marked_as_unsaved_until_it_is_saved(live, new_page, owner, study):
    for name in ("first", "second"):
        video_rows(study, name)
    page = new_page(owner)
    page.goto(live + reverse("videos", args=[study.pk]))
    name, warning = page.get_by_label("Recorder of first"), page.get_by_text("Recorder of first is not saved")
    page.route(
        "**/api/**",
        lambda route: route.abort() if "recorder" in route.request.post_data else route.continue_(),
    )
    name.fill("Ann")
    name.press("Enter")
    expect(warning).to_be_visible()

    page.get_by_role("button", name="Hold back").last.click()  # which succeeds, and draws the list afresh
    expect(page.get_by_text("Not released")).to_be_visible()
    expect(warning).to_be_visible()
    expect(name).to_have_value("Ann")
    page.unroute_all()
    expect(warning).to_be_hidden(timeout=10_000)
    assert study.videos.get(name="first").recorder == "Ann"
