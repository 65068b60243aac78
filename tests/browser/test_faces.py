import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.studies.videos.library import add_video
from tests.support.cast import run_jobs
from tests.support.faces import SIZE, scene
from tests.support.videos import write_video

HAS_A_PICTURE = "canvas => canvas.getContext('2d').getImageData(80, 80, 1, 1).data[3] > 0"


def drag(page, start, end):
    """In fractions of the picture."""
    area = page.locator("[data-part=overlay]").bounding_box()
    for (x, y), press in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(area["x"] + x * area["width"], area["y"] + y * area["height"], steps=2)
        press()


@pytest.mark.usefixtures("face_weights")
def test_an_owner_unblurs_a_find_and_draws_a_box_with_keyframes(live, study, owner, new_page, tmp_path):
    study.blur_faces, study.proxy_fps = True, 5
    study.save()
    video, _ = add_video(study, write_video(tmp_path / "walk.mp4", 4, 5, SIZE, draw=lambda n: scene(20 + n)))
    run_jobs()
    page = new_page(owner)
    page.goto(live + reverse("videos", args=[study.pk]))
    page.get_by_role("link", name="Faces").click()
    expect(page.locator("main")).to_contain_text("No detector finds every face")
    expect(page.locator(".face-box")).to_have_count(1)
    page.wait_for_function(HAS_A_PICTURE, arg=page.locator(".faces-crop canvas").element_handle())

    page.get_by_role("button", name="Unblur the box").click()
    expect(page.locator(".face-box.is-clear")).to_have_count(1)
    assert not video.found_boxes.get().blurred

    drag(page, (0.5, 0.2), (0.7, 0.6))
    page.keyboard.press("Shift+ArrowRight")
    drag(page, (0.6, 0.4), (0.8, 0.5))
    page.keyboard.press("e")
    page.get_by_label("Follow what is in it").uncheck()
    page.get_by_role("button", name="Save and blur").click()
    expect(page.get_by_role("button", name="Yours (1)")).to_be_visible()
    drawn = video.drawn_boxes.get()
    assert (drawn.interval, [each["time_ms"] for each in drawn.keyframes]) == ((0, 1200), [0, 1000])
    assert drawn.path[-1] == pytest.approx([0.7, 0.3, 0.9, 0.7], abs=0.01)

    expect(page.locator("#blurring")).to_contain_text("cannot be released")
    run_jobs()
    expect(page.locator("#blurring")).to_contain_text("When you have checked it")
