import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.support.cast import run_jobs
from tests.support.gaze import BLUE_PLACE, RED_PLACE, gaze_upload, two_discs
from tests.support.marking import submit

TRUE_PLACE = (0.85, 0.2)

COLOUR_AT = """([part, [x, y]]) => {
  const canvas = document.querySelector(`[data-part=${part}]`);
  return [...canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data];
}"""


@pytest.fixture
def page(live, study, owner, new_page, tmp_path):
    video = two_discs(study, tmp_path)
    submit(video.chunks.get(), "ann", (0, 1), (2.4, 4))
    run_jobs()
    page = new_page(owner)
    page.goto(live + reverse("timeline", args=[study.pk, video.pk]))
    return page


def wait_until_drawn(page, part, place, drawn=True):
    page.wait_for_function(f"at => (({COLOUR_AT})(at)[3] > 80) === {str(drawn).lower()}", arg=[part, place])


def test_predicted_and_true_gaze_appear_on_the_player(page):
    page.get_by_role("button", name="Predict gaze").click()
    expect(page.locator("#gaze-work")).to_contain_text("Waiting")
    run_jobs()
    wait_until_drawn(page, "gaze-heat", RED_PLACE)
    thumbnails = page.locator(".gaze-thumbnails img")
    expect(thumbnails).to_have_count(2)

    thumbnails.last.click()
    expect(thumbnails.last).to_have_js_property("naturalWidth", 112)
    wait_until_drawn(page, "gaze-heat", BLUE_PLACE)
    wait_until_drawn(page, "gaze-heat", RED_PLACE, drawn=False)

    file = {"name": "<b>eyes.csv", "mimeType": "text/csv", "buffer": gaze_upload([TRUE_PLACE] * 40).read()}
    page.get_by_label("A file of true gaze").set_input_files(file)
    page.get_by_role("button", name="Upload true gaze").click()
    expect(page.locator("#gaze-work")).to_contain_text("<b>eyes.csv")
    run_jobs()
    expect(page.locator("#gaze-results")).to_contain_text("Match with true gaze")
    wait_until_drawn(page, "gaze-marks", TRUE_PLACE)
    assert page.evaluate(COLOUR_AT, ["gaze-marks", TRUE_PLACE])[2] > 200

    page.get_by_label("Heat map").uncheck()
    wait_until_drawn(page, "gaze-heat", BLUE_PLACE, drawn=False)

    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#gaze-work").get_by_role("button", name="Delete").click()
    expect(page.locator("#gaze-results")).not_to_contain_text("Match with true gaze")
