from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotator.work.models import Assignment, Problem, Reference
from annotator.work.people import admit
from annotator.work.tokens import open_link_path, ticket_path
from engine.intervals import frame_to_ms
from tests.support.browser import in_both_browsers
from tests.support.editor import ANSWERS, EditorPage, labelled
from tests.support.services import wait_for


def span(first, last):
    return frame_to_ms(first, 15), frame_to_ms(last + 1, 15)


@in_both_browsers
def test_the_frame_shown_is_the_frame_stored_after_stepping_seeking_and_dragging(editor):
    assert editor.pictured == editor.frame == 120
    for key, frame in [("v", 121), ("v", 122), ("ArrowRight", 123), ("c", 122), ("d", 197), ("f", 122)]:
        editor.press(key)
        assert editor.pictured == editor.frame == frame
    editor.press("s")
    for frame in (269, 134, 151, 209, 164):
        editor.seek(frame)
        assert editor.pictured == frame
    editor.press("e")
    assert editor.stored() == [span(122, 164)]

    mouse = editor.page.mouse
    mouse.move(*editor.point(11_000))
    mouse.down()
    mouse.move(*editor.point(14_530), steps=12)
    assert editor.pictured == 217
    mouse.up()
    assert editor.stored() == [span(122, 217)]

    editor.press("h")
    assert editor.pictured == 123
    editor.press("j")
    assert editor.pictured == 216
    assert editor.stored() == [span(123, 216)]
    expect(editor.part("frames")).to_contain_text("frames 123–216")

    mouse.click(*editor.point(16_030))
    assert editor.pictured == 240


@in_both_browsers
def test_the_frame_shown_is_the_frame_stored_after_pausing(editor):
    def play_on():
        before = editor.frame
        editor.press("t")
        expect(editor.part("frame")).not_to_have_text(str(before))
        editor.press("Space")
        assert editor.pictured == editor.frame
        return editor.frame

    first = [play_on() for _ in range(3)][-1]
    editor.press("s", "Shift+ArrowRight")
    last = [play_on() for _ in range(3)][-1]
    editor.press("e")
    assert editor.stored() == [span(first, last)]


def test_frames_that_a_busy_browser_reports_early_neither_lead_the_video_nor_turn_it_back(new_page, link):
    page = new_page()
    page.add_init_script(
        """const request = HTMLVideoElement.prototype.requestVideoFrameCallback;
        let count = 0;
        HTMLVideoElement.prototype.requestVideoFrameCallback = function (report) {
          const early_s = ++count % 3 ? 0 : 0.6;
          return request.call(this, (now, { mediaTime }) => report(now, { mediaTime: mediaTime + early_s }));
        };"""
    )
    editor = EditorPage(page).begin(link)
    editor.part("frame").evaluate(
        """readout => {
          window.shown = [];
          const video = document.querySelector("video");
          const note = () => shown.push([Number(readout.textContent), video.currentTime]);
          new MutationObserver(note).observe(readout, { childList: true });
        }"""
    )
    editor.press("Space")
    shown = wait_for(lambda: page.evaluate("shown.length > 6 && shown"))
    assert shown == sorted(shown, key=lambda each: each[0])
    assert max((frame - 120) / 15 - clock_s for frame, clock_s in shown) < 0.2


def test_rules_are_kept_where_they_would_be_broken_and_all_can_be_undone(editor):
    def refused(reason, frame, *keys):
        editor.seek(frame)
        editor.press(*keys)
        expect(editor.part("notice")).to_contain_text(reason)

    refused("Press Start first", 130, "e")
    editor.mark(12, 15)
    refused("mark 1 is in the way", 200, "s")
    refused("at least 1 s", 130, "s", "v", "e")
    refused("after the start", 125, "e")
    refused("mark 1 is in the way", 240, "e")
    editor.seek(160)
    editor.press("e")
    refused("mark 2 is in the way", 250, "Shift+e")
    refused("at least 1 s", 175, "Shift+s")
    assert editor.stored() == [(11_000, 12_000), (12_000, 15_000)]

    refused("at least 1 s", 185, "x")
    editor.seek(200)
    editor.press("x")
    assert editor.stored() == [(11_000, 12_000), (12_000, 13_333), (13_333, 15_000)]
    editor.press("p", "m")
    assert editor.stored() == [(11_000, 13_333), (13_333, 15_000)]
    assert [each["answers"] for each in Assignment.objects.get().marks] == [ANSWERS, ANSWERS]
    editor.press("Delete", "Control+z", "Control+z", "Control+z", "Control+Shift+z")
    assert editor.stored() == [(11_000, 12_000), (12_000, 13_333), (13_333, 15_000)]


def test_a_loop_stays_inside_its_interval_and_ends_with_it(editor):
    editor.mark(17, 18, answer=False)
    editor.press(".", ".", "l")
    frames = editor.part("frame").evaluate(
        """readout => new Promise((resolve, reject) => {
          const frames = [];
          setTimeout(() => reject(new Error(`The loop stopped after ${frames}`)), 30_000);
          new MutationObserver(() => {
            const frame = Number(readout.textContent);
            if (frame < frames.at(-1) && frames.includes(255)) resolve(frames);
            frames.push(frame);
          }).observe(readout, { childList: true });
        })"""
    )
    assert 255 == min(frames) < max(frames) <= 269
    editor.press("Delete")
    expect(editor.button("Play")).to_be_visible()


@in_both_browsers
def test_words_typed_after_picking_answers_are_an_answer_and_submit_from_the_field(editor):
    editor.mark(12, 14)
    editor.mark(9, 11, answer=False)
    for choice in ("Yes", "Subtle"):
        editor.part("questions").get_by_text(choice, exact=True).click()
    expect(editor.part("questions").get_by_role("textbox")).to_be_focused()
    editor.page.keyboard.type("milk")
    editor.press("Control+Enter")
    expect(editor.button("Next chunk")).to_be_visible()
    assert editor.stored() == [(9000, 11_000), (12_000, 14_000)]
    assert Assignment.objects.earliest("pk").marks[0]["answers"]["description"] == "milk"


def test_a_browser_without_the_colours_that_the_pages_use_is_told_so(new_page, link):
    page = new_page()
    page.add_init_script("CSS.supports = (_, value) => !value.includes('light-dark')")
    expect(EditorPage(page).begin(link).part("outdated")).to_contain_text("Safari 17.5")


def test_a_whole_task_by_keyboard_alone_marking_while_it_plays(study, new_page, link):
    study.must_watch = True
    study.save()
    editor = EditorPage(new_page())
    editor.page.goto(link)
    editor.press("Tab", "Tab", "Enter")  # past Help, to Begin
    editor.ready().press(".", ".", ".", ".", "t")
    expect(editor.part("watch")).to_contain_text("above 2× do not count")
    expect(editor.button("Play")).to_be_visible(timeout=30_000)
    editor.press("Control+Enter")
    expect(editor.part("notice")).to_contain_text("watch the whole video")

    editor.press("u", "s")
    editor.page.locator("video").evaluate(
        """async video => {
          while (video.currentTime < 2 || video.currentTime > 9) await new Promise(requestAnimationFrame);
        }"""
    )
    editor.press("e")
    expect(editor.button("Play")).to_be_visible(timeout=30_000)
    editor.press("Control+Enter")
    expect(editor.part("notice")).to_contain_text("Mark 1 needs an answer")
    editor.press("2", "5", "Enter")
    editor.page.keyboard.type("rest 12 vcx")  # all of these are shortcuts
    editor.press("Enter", "Control+Enter")
    expect(editor.button("Next chunk")).to_be_focused()
    assert editor.pictured == 0  # loaded already
    editor.press("Enter")
    expect(editor.part("title")).to_have_text("Chunk 2")

    done = Assignment.objects.get(state="submitted")
    [marked] = done.marks
    assert marked["answers"] == {"touched": "No", "clarity": "Subtle", "description": "rest 12 vcx"}
    assert done.watched_share > 0.9
    assert done.active_ms > 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_pages_pass_axe_and_the_editor_needs_no_scrolling(study, new_page, link, scheme):
    study.consent = "You may stop at any time."
    study.save()
    # What is left of a 1366 x 768 screen under the browser's own bars.
    page = new_page(color_scheme=scheme, viewport={"width": 1366, "height": 625}, reduced_motion="reduce")

    def require_accessible():
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()

    page.goto(link)
    require_accessible()
    editor = EditorPage(page).begin()
    for start_s in range(8, 18, 2):
        editor.mark(start_s, start_s + 1, answer=start_s == 8)
    editor.button("Submit").click()
    require_accessible()
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    for name in ("video", "canvas", "start", "submit", "undo"):
        expect(editor.part(name)).to_be_in_viewport(ratio=1)

    editor.part("slider").hover()
    expect(editor.part("sheet")).to_have_js_property("complete", True)
    expect(editor.part("tile")).to_be_visible()
    editor.press("?")
    expect(editor.part("keys")).to_contain_text("One frame forward")
    require_accessible()


def test_practice_feedback_then_a_skipped_clip_then_the_end(video, new_page, link):
    expected = {"labels": ["engaged"], "marks": [labelled("engaged", 1000, 3000)]}
    Reference.objects.create(chunk=video.chunks.first(), use="practice", **expected)
    editor = EditorPage(new_page()).begin(link)
    editor.mark(1, 3)
    submit = editor.button("Submit").bounding_box()
    for _ in range(2):  # a slow double click
        editor.page.mouse.click(submit["x"] + 9, submit["y"] + 9)
        expect(editor.part("feedback")).to_contain_text("agree 100%")
    editor.press("Space")
    expect(editor.button("Pause")).to_be_visible()
    editor.page.reload()
    expect(editor.part("feedback")).to_contain_text("agree 100%")
    expect(editor.cards).to_have_count(1)
    with editor.page.expect_navigation():
        editor.button("Go on").click()
    assert editor.pictured == 120

    editor.button("Submit").click()
    expect(editor.part("notice")).to_contain_text("Nothing to mark here")
    editor.button("Report a problem").click()
    editor.page.get_by_label("What is wrong?").fill("Only stripes")
    editor.page.get_by_label("I cannot do this chunk").check()
    editor.button("Send").click()
    expect(editor.page.get_by_role("heading", name="Nothing to mark")).to_be_visible()
    assert Problem.objects.get().assignment.state == "skipped"


@pytest.fixture
def other_site(tmp_path):
    """Serves `tmp_path`. To a browser, localhost and 127.0.0.1 are different sites."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://localhost:{server.server_port}/"
        server.shutdown()


def test_an_open_link_works_framed_and_with_no_storage(live, study, video, new_page, other_site, tmp_path):
    page = new_page()
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('no') } })")
    referers = []
    page.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    link = study.open_links.create(quota=1)
    framing = f'<iframe src="{live}{open_link_path(link)}" width="1300" height="700"></iframe>'
    (tmp_path / "index.html").write_text(framing)
    page.goto(other_site)

    editor = EditorPage(page.frames[1]).begin()
    editor.mark(9, 11)
    assert not editor.submit()
    assert Assignment.objects.get().state == "submitted"
    assert not page.context.cookies()
    assert not any("/a/" in referer or link.token in referer for referer in referers)


def test_a_recorder_hides_a_stretch_and_marks_the_whole_video(live, study, video, new_page):
    page = new_page()
    page.goto(live + ticket_path(admit(study, recorder="ann")))
    editor = EditorPage(page).begin()
    editor.mark(2, 17)
    assert not editor.submit()

    page.get_by_role("link", name="Private stretches").click()
    editor.ready().mark(4.2, 5.4)
    editor.button("Black out these stretches").click()
    expect(page.get_by_text("0:02 private")).to_be_visible()
    assert Assignment.objects.get(chunk=None).seen == (0, 18_000)
