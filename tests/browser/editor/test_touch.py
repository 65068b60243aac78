"""Phones and tablets, with no keyboard or mouse."""

import pytest
from playwright.sync_api import expect

from annotator.work.models import Assignment
from tests.support.browser import PHONE, TABLET
from tests.support.editor import EditorPage

on_both_sizes = pytest.mark.parametrize("device", [PHONE, TABLET], ids=["phone", "tablet"])


def swipe(page, *fingers):
    """Each finger is the three places that it passes through."""
    touch = page.context.new_cdp_session(page)
    for kind, step in [("touchStart", 0), ("touchMove", 1), ("touchMove", 2)]:
        points = [dict(zip("xy", path[step], strict=True), id=n) for n, path in enumerate(fingers)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@on_both_sizes
def test_intervals_are_marked_dragged_and_zoomed(new_page, link, device):
    page = new_page(**device)
    editor = EditorPage(page).begin(link)
    for time_ms, button in [(9030, "Start"), (11_970, "End"), (12_300, "Start"), (15_970, "End")]:
        page.touchscreen.tap(*editor.point(time_ms))
        editor.button(button).tap()
    for name in ("Start", "End") if device is PHONE else ("Start", "Delete", "Submit"):
        expect(editor.button(name)).to_be_in_viewport(ratio=0.99)

    # The first interval's end is within a finger's reach too, but the second's start is nearer.
    swipe(page, map_points(editor, 12_240, 13_000, 13_970))
    assert editor.stored() == [(9000, 12_000), (14_000, 16_000)]
    swipe(page, map_points(editor, 15_000, 14_500, 14_000), map_points(editor, 16_000, 16_500, 17_000))
    editor.ready()
    page.touchscreen.tap(*editor.point(8100))
    assert editor.frame > 180  # zoomed in, the left end is no longer the clip's beginning

    page.get_by_label("Subtle").tap()
    editor.saved()
    assert Assignment.objects.get().marks[1]["answers"] == {"clarity": "Subtle"}


def map_points(editor, *times_ms, lane=None):
    return [editor.point(ms, lane=lane) for ms in times_ms]


@on_both_sizes
def test_a_scheme_is_coded_on_the_palette(scheme, new_page, link, device):
    page = new_page(**device)
    editor = EditorPage(page).begin(link)
    for time_ms, button in [
        (9030, "walking"),
        (12_030, "handling"),
        (15_970, "handling"),
        (17_030, "glance"),
    ]:
        page.touchscreen.tap(*editor.point(time_ms))
        expect(editor.button(button)).to_be_in_viewport(ratio=1)
        editor.button(button).tap()
    swipe(page, map_points(editor, 11_980, 13_000, 13_980, lane=0))
    page.touchscreen.tap(*editor.point(15_000, lane=0))
    page.get_by_label("Left").tap()
    editor.button("Submit").tap()
    expect(editor.button("Next chunk")).to_be_visible()
    assert editor.coded() == [("walking", 9, 14), ("handling", 14, 16), ("glance", 17, 17)]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_start_and_end_stay_side_by_side_and_in_place_at_any_width(new_page, link):
    editor = EditorPage(new_page(**TABLET)).begin(link)

    def places():
        return [editor.button(name).bounding_box() for name in ("Play", "Start", "End")]

    for width, height in [(360, 720), (744, 1133), (844, 390), (1024, 768), (1180, 820), (1280, 800)]:
        editor.page.set_viewport_size({"width": width, "height": height})
        editor.ready().seek(120)
        before = places()
        assert len({box["y"] for box in before}) == 1, width
        editor.seek(265)
        editor.press("e", "s")
        assert places() == before, width
        editor.press("Escape")
