import json
import signal
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

from playwright.sync_api import expect

from annotator.storage import URL_LIFETIME_S, folder
from annotator.studies.videos.private import change_private
from annotator.work import seats
from annotator.work.models import Assignment
from engine.intervals import Interval
from tests.support.browser import in_both_browsers
from tests.support.cast import run_jobs
from tests.support.editor import ANSWERS, EditorPage, Tab, let_time_pass, mark
from tests.support.installation import Installation
from tests.support.schemes import change_label


def lose_responses(page, action):
    """The server does as it is asked, but the browser never hears of it."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(f"**/{action}", lose)


def expect_offline(editor):
    expect(editor.part("save-state")).to_contain_text("Kept in this browser", timeout=15_000)


@in_both_browsers
def test_a_reload_keeps_even_what_never_reached_the_server(editor):
    editor.mark(9, 11)
    editor.saved()
    editor.page.route("**/save", lambda route: route.abort())
    editor.mark(12, 14)
    editor.seek(240)
    editor.press("s")
    expect_offline(editor)

    editor.page.on("dialog", lambda warning: warning.accept())
    editor.page.reload()
    editor.page.unroute("**/save")
    assert editor.stored() == [(9000, 11_000), (12_000, 14_000)]
    expect(editor.part("open")).to_contain_text("0:16.00")
    assert editor.pictured == 240
    assert Assignment.objects.get().marks[1]["answers"] == ANSWERS


def test_work_and_a_submission_made_offline_arrive_when_the_network_returns(editor):
    editor.page.context.set_offline(True)
    editor.mark(9, 11)
    editor.button("Submit").click()
    expect_offline(editor)

    editor.page.context.set_offline(False)
    expect(editor.button("Next chunk")).to_be_visible()
    assert editor.stored() == [(9000, 11_000)]


def test_lost_responses_and_a_double_click_submit_once(video, editor):
    lose_responses(editor.page, "save")
    editor.mark(9, 11)
    editor.mark(12, 14)
    expect_offline(editor)
    editor.press("Delete")  # must not come back from the server's copy
    editor.page.unroute_all(behavior="wait")
    assert editor.stored() == [(9000, 11_000)]

    lose_responses(editor.page, "submit")
    editor.button("Submit").dblclick()
    expect_offline(editor)
    editor.page.unroute_all(behavior="wait")
    expect(editor.button("Next chunk")).to_be_visible(timeout=15_000)
    assert list(video.chunks.values_list("taken", "submitted")) == [(1, 0), (1, 1)]


@in_both_browsers
def test_two_devices_keep_each_others_work_and_only_one_submits(editor, new_page):
    editor.mark(9, 10)
    editor.mark(11, 12, answer=False)
    editor.saved()
    editor.page.route("**/save", lambda route: route.abort())
    second = EditorPage(new_page())
    second.page.goto(editor.page.url)
    second.ready().cards.first.click()
    second.press("Delete", "n", "2")
    second.mark(13, 15)
    second.saved()

    editor.press("k", "5")
    editor.mark(14, 16)
    editor.page.unroute("**/save")
    expect(editor.part("notice")).to_contain_text("another tab", timeout=15_000)
    assert editor.stored() == [(11_000, 12_067), (13_000, 16_000)]
    assert Assignment.objects.get().marks[0]["answers"] == {"touched": "No", "clarity": "Subtle"}

    editor.cards.first.click()
    editor.answer()
    editor.submit()
    second.seek(260)
    second.press("s")
    expect(second.part("too-late")).to_be_visible()
    expect(second.part("save-state")).to_contain_text("Not saved")
    assert len(Assignment.objects.get(state="submitted").marks) == 2


def test_a_tab_takes_up_what_a_closed_one_never_sent_and_undo_leaves_it(editor):
    other = EditorPage(editor.page.context.new_page())
    other.page.route("**/save", lambda route: route.abort())
    other.page.goto(editor.page.url)
    other.ready().mark(9, 11)
    expect_offline(other)
    other.page.close()

    editor.seek(200)
    editor.press("s")
    expect(editor.cards).to_have_count(1)
    editor.press("Control+z", "Control+z")
    assert editor.submit()
    assert editor.stored() == [(9000, 11_000)]


def test_a_draft_that_linger_0_1_0_left_in_the_browser_opens_whole(new_page, link):
    tab = Tab(urlsplit(link).path)
    kept, deleted, added = mark(9000, 10_000), mark(11_000, 12_000), mark(13_000, 15_000, touched="No")
    base = tab.draft([kept, deleted], open_ms=None)
    tab.post("save", base)
    watched = [{"start_ms": 8000, "end_ms": 17_000}]
    latest = {"marks": [kept, added], "open_ms": 16_000, "watched": watched, "active_ms": 1000}
    shelved = {"base": base, "latest": latest | {"writer": "closed", "sequence": 7}}

    editor = EditorPage(new_page())
    editor.page.goto(link.replace(urlsplit(link).path, "/static/icon.svg"))
    key = f"linger {tab.task['key']} closed"
    editor.page.evaluate("entry => localStorage.setItem(...entry)", [key, json.dumps(shelved)])
    editor.page.goto(link)
    editor.saved()
    stored = tab.assignment
    assert stored.marks == [each | {"label": "engaged"} for each in (kept, added)]
    assert (stored.open, stored.watched_time.total_ms) == ({"engaged": 16_000}, 9000)
    assert editor.page.evaluate("key => localStorage.getItem(key)", key) is None


def test_an_open_editor_stops_showing_what_has_become_private(video, editor):
    editor.mark(15, 17)
    editor.seek(150)
    assert editor.pictured == 150
    change_private(video, add=[Interval(9000, 11_000)])
    expect(editor.part("withdrawn")).to_be_visible(timeout=15_000)
    expect(editor.part("video")).to_have_js_property("videoWidth", 0)

    run_jobs()
    editor.page.locator("html").dispatch_event("visibilitychange")  # coming back to the tab asks at once
    expect(editor.part("withdrawn")).to_be_hidden(timeout=15_000)
    assert (editor.frame, editor.pictured) == (150, 0)  # black reads as 0
    assert editor.stored() == [(15_000, 17_000)]


def test_edited_questions_and_an_expired_seat_spoil_nothing(study, video, editor):
    editor.mark(9, 11)
    editor.saved()
    mood = {"key": "mood", "text": "Their mood?", "choices": ["Calm", "Rushed"], "optional": False}
    change_label(study, "engaged", questions=[mood])
    let_time_pass(minutes=31)
    seats.free_idle(study.pk)
    video.chunks.filter(start_ms=8000).update(wanted=0)

    editor.page.reload()
    assert editor.ready().submit()
    assert Assignment.objects.get(state="submitted").marks[0]["answers"] == ANSWERS
    editor.mark(1, 2, answer=False)
    expect(editor.part("questions")).to_have_text("Their mood?Calm1Rushed2")


def test_an_expired_address_is_renewed_without_losing_the_place(new_page, link, monkeypatch):
    page, refused = new_page(), []
    page.on("response", lambda response: response.status == 403 and refused.append(response.url))

    def send_half_and_expire(route):
        film = route.fetch().body()
        later = SimpleNamespace(time=lambda: time.time() + 2 * URL_LIFETIME_S)
        monkeypatch.setattr(folder, "time", later)
        half = len(film) // 2
        headers = {"Content-Range": f"bytes 0-{half - 1}/{len(film)}", "Accept-Ranges": "bytes"}
        route.fulfill(status=206, headers=headers, body=film[:half], content_type="video/mp4")

    page.route("**/*.mp4", send_half_and_expire, times=1)
    editor = EditorPage(page).begin(link)
    editor.seek(250)

    assert editor.pictured == 250
    assert refused
    expect(editor.part("trouble")).to_be_hidden()


def test_a_server_killed_in_mid_save_loses_nothing(tmp_path, numbered_film, new_page):
    invite = (
        "from annotator.work import people, tokens;"
        "print(tokens.ticket_path(people.admit(Study.objects.get())))"
    )
    with Installation(tmp_path) as linger:
        linger.run("ingest", "Walks", numbered_film, "--release")
        link = linger.url + linger.run("manage", "shell", "-c", invite).stdout.split()[-1]
        server = linger.start().services["web"]
        editor = EditorPage(new_page()).begin(link)
        editor.mark(1, 3)
        editor.saved()

        server.process.send_signal(signal.SIGSTOP)
        with editor.page.expect_request("**/save"):
            editor.mark(5, 7)
        server.kill()
        expect_offline(editor)
        server.start().wait_until_ready()
        editor.saved()

        elsewhere = EditorPage(new_page())
        elsewhere.page.goto(link)
        expect(elsewhere.cards).to_have_text(["0:01.00 – 0:03.00", "0:05.00 – 0:07.00"])
