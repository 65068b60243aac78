import signal
import time
from types import SimpleNamespace

from playwright.sync_api import expect

from annotator.storage import URL_LIFETIME_S, folder
from annotator.work import places
from annotator.work.models import Assignment
from tests.support.editor import ANSWERS, EditorPage, let_time_pass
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
    assert Assignment.objects.get().marks[1]["answers"] == ANSWERS


def test_work_and_a_submission_made_offline_arrive_when_the_network_returns(editor):
    editor.page.context.set_offline(True)
    editor.mark(9, 11)
    editor.button("Submit").click()
    expect_offline(editor)

    editor.page.context.set_offline(False)
    expect(editor.button("Next clip")).to_be_visible()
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
    expect(editor.button("Next clip")).to_be_visible(timeout=15_000)
    assert list(video.chunks.values_list("taken", "submitted")) == [(1, 0), (1, 1)]


def test_two_tabs_keep_each_others_work_and_only_one_submits(editor):
    editor.mark(9, 10)
    editor.mark(11, 12, answer=False)
    editor.saved()
    editor.page.route("**/save", lambda route: route.abort())
    second = EditorPage(editor.page.context.new_page())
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
    expect(second.part("elsewhere")).to_be_visible()
    assert len(Assignment.objects.get(state="submitted").marks) == 2


def test_edited_questions_and_an_expired_place_spoil_nothing(study, video, editor):
    editor.mark(9, 11)
    editor.saved()
    mood = {"key": "mood", "text": "Their mood?", "choices": ["Calm", "Rushed"], "optional": False}
    change_label(study, "engaged", questions=[mood])
    let_time_pass(minutes=31)
    places.free_idle(study.pk)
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
