"""Coding several labels at once."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from annotator.results.truth.queries import current_truth
from annotator.work.models import Assignment
from engine.scheme import LabelSpec
from tests.support.browser import in_both_browsers
from tests.support.editor import EditorPage
from tests.support.schemes import set_scheme


@in_both_browsers
def test_keys_code_a_scheme_while_the_video_plays(coder):
    def play_on():
        expect(coder.part("frame")).not_to_have_text(str(coder.frame))

    coder.press("w", "t", "Space")
    play_on()
    coder.press("e")
    expect(coder.button("handling")).to_have_attribute("aria-pressed", "true")
    expect(coder.button("walking")).to_have_attribute("aria-pressed", "false")
    play_on()
    coder.press("g", "Space", "Control+Enter")
    expect(coder.part("notice")).to_contain_text("“talking” has a start but no end")
    coder.press("Shift+Enter", "Control+Enter")
    expect(coder.part("notice")).to_contain_text("needs an answer: Which hand?")
    coder.press("2", "Control+Enter")
    expect(coder.button("Next chunk")).to_be_visible()

    times = {label: (start_s, end_s) for label, start_s, end_s in coder.coded()}
    (start, switch), (glance, same), end = times["walking"], times["glance"], times["talking"][1]
    assert 8 == start == times["talking"][0] < switch < glance == same < end
    assert times["handling"] == (switch, end)
    marks = Assignment.objects.earliest("pk").marks
    assert [each["answers"] for each in marks if each["answers"]] == [{"hand": "Right"}]


@in_both_browsers
def test_boundaries_and_points_are_dragged_and_labels_changed(coder):
    coder.code((9, "w"), (12, "s"), (15, "s"), (10, "g"))
    coder.drag(coder.point(12_000, lane=0), coder.point(13_000, lane=0))
    coder.drag(coder.point(10_000, lane=2), coder.point(16_000, lane=2))
    assert coder.coded() == [("walking", 9, 13), ("waiting", 13, 15.07), ("glance", 16, 16)]

    coder.page.mouse.click(*coder.point(10_000, lane=0))
    coder.press("Shift+k")
    coder.page.get_by_label("Move the neighbour’s edge too").uncheck()
    coder.press("Shift+j")
    coder.part("relabel").select_option("talking")
    coder.press("ArrowDown", "F2", "g")
    expect(coder.part("notice")).to_contain_text("“glance” is a point")
    coder.press("F2", "e")
    assert coder.coded() == [("talking", 9, 13), ("handling", 13.07, 15.07), ("glance", 16, 16)]
    coder.press(*["Control+z"] * 6)
    assert coder.coded() == [("walking", 9, 12), ("glance", 10, 10), ("waiting", 12, 15.07)]


@pytest.mark.parametrize("height", [768, 625])  # the screen, and what a browser's own bars leave of it
def test_twelve_labels_fit_a_laptop(study, new_page, link, height):
    set_scheme(study, *(f"behaviour {n}" for n in range(12)))
    page = new_page(viewport={"width": 1366, "height": height}, reduced_motion="reduce")
    editor = EditorPage(page).begin(link)
    for time_s, name in [(9, "behaviour 11"), (11, "behaviour 11"), (12, "behaviour 3")]:
        editor.seek(15 * time_s)
        editor.button(name).click()

    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    expect(editor.part("legend")).to_be_empty()  # no lane is scrolled out of sight
    for control in (*map(editor.part, ["video", "canvas", "submit"]), editor.button("behaviour 11")):
        expect(control).to_be_in_viewport(ratio=0.99)
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()


def test_one_of_a_hundred_labels_is_found_by_name_and_its_lane_comes_into_view(study, new_page, link):
    set_scheme(study, *(LabelSpec(f"call {n}") for n in range(100)))
    editor = EditorPage(new_page()).begin(link)
    for time_s in (9, 11):
        editor.code((time_s, "/"))
        editor.page.keyboard.type("ll 87\n")
    assert editor.coded() == [("call_87", 9, 11.07)]
    expect(editor.part("legend")).to_contain_text("to 88 of 100")


def test_a_scheme_is_corrected_and_going_back_shows_the_correction(live, new_page, owner, scheme, video):
    editor = EditorPage(new_page(owner))
    editor.page.goto(live + reverse("correct", args=[video.study_id, video.pk]))
    editor.ready().code((1, "w"), (3, "s"), (5, "s"), (4, "g"))
    editor.saved()
    editor.page.get_by_role("link", name="Its timeline").click()
    editor.page.go_back()
    expect(editor.cards).to_have_count(3)
    editor.ready().code((8, "g"))
    editor.saved()

    tracks = {key: result.track for key, result in current_truth([video])[video.pk].items()}
    assert list(tracks["walking"].marked) == [(1000, 3000)]
    assert list(tracks["glance"].points_ms) == [4000, 8000]
    assert list(tracks["handling"].seen) == [(1000, 5067)]  # the whole group is decided there
    assert "talking" not in tracks


def test_a_reference_and_the_preview_take_the_whole_scheme(live, new_page, owner, scheme, video):
    chunk, editor = video.chunks.first(), EditorPage(new_page(owner))
    for route, ids in [("preview_design", []), ("reference", [chunk.pk])]:
        editor.page.goto(live + reverse(route, args=[video.study_id, *ids]))
        editor.ready().code((1, "t"), (2, "g"), (3, "t"))
        expect(editor.cards).to_have_text(["0:01.00 – 0:03.06", "0:02.00"])
    with editor.page.expect_navigation():
        editor.button("Save").click()
    assert [each["label"] for each in chunk.reference.marks] == ["talking", "glance"]
    assert len(chunk.reference.labels) == 5
