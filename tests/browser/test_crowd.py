"""Each route in a browser, from arrival to payment. The platforms are fakes on the loopback interface."""

import csv

import pytest
from playwright.sync_api import expect

from annotator.crowd.models import Recruitment
from annotator.studies.videos.library import add_video
from annotator.work.models import Assignment
from tests.support.cast import run_jobs
from tests.support.crowd import PUBLIC_URL, Visitor, allow_spending, local, recruit, sync
from tests.support.editor import EditorPage
from tests.support.fake_platform import Paid
from tests.support.fake_prolific import PROJECT
from tests.support.platforms import mturk, prolific  # noqa: F401
from tests.support.videos import write_video


@pytest.fixture
def study(live, study, settings, tmp_path):
    settings.PUBLIC_URL = PUBLIC_URL
    study.must_watch = False
    study.save()
    add_video(study, write_video(tmp_path / "walk.mp4", 6), released=True)
    run_jobs()
    return study


@pytest.fixture
def researcher(new_page, owner):
    page = new_page(owner)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def annotate(page):
    editor = EditorPage(page).begin()
    editor.mark(1, 3)
    editor.button("Submit").click()


def press(page, key):
    """A key that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def open_first(researcher, live, study):
    researcher.goto(f"{live}/studies/{study.pk}/review/")
    press(researcher, "n")
    return EditorPage(researcher).ready()


def test_prolific_from_the_form_to_reward_and_bonus(live, study, owner, researcher, new_page, request):
    fake = request.getfixturevalue("prolific")
    allow_spending(owner)
    researcher.goto(f"{live}/studies/{study.pk}/recruit/")
    researcher.get_by_role("link", name="Prolific Linger publishes").click()
    researcher.get_by_label("Project id").fill(PROJECT)
    researcher.get_by_role("button", name="Show the cost").click()
    researcher.get_by_role("button", name="Publish and commit $5.35").click()
    expect(researcher.get_by_text("Opening…")).to_be_visible()
    run_jobs()
    expect(researcher.get_by_role("button", name="Pause")).to_be_visible(timeout=15_000)

    participant = new_page()
    participant.goto(live + local(fake.accept("ann")[1]))
    annotate(participant)
    participant.get_by_text("Submission received").wait_for()
    recruitment = sync(Recruitment.objects.get())

    open_first(researcher, live, study)
    researcher.keyboard.press("b")
    researcher.keyboard.type("0.25")
    press(researcher, "Enter")
    press(researcher, "a")
    sync(recruitment)
    assert fake.ledger == [Paid("ann", "bonus", 25), Paid("ann", "reward", 80)]


def test_mturk_hands_back_from_a_cross_site_frame_without_cookies(
    live, study, owner, researcher, new_page, request
):
    fake = request.getfixturevalue("mturk")
    recruitment, worker = recruit(owner, study, "mturk"), new_page()
    blocking = (
        "enableThirdPartyCookieRestriction",
        "disableThirdPartyCookieMetadata",
        "disableThirdPartyCookieHeuristics",
    )
    worker.context.new_cdp_session(worker).send("Network.setCookieControls", dict.fromkeys(blocking, True))

    def framed(url):
        fake.framed_url = live.replace("127.0.0.1", "localhost") + local(url)  # another site than the fake's
        worker.goto(fake.origin)
        return worker.frames[1]

    preview = framed(fake.preview_url())
    expect(preview.get_by_role("heading").first).to_be_visible()
    expect(preview.get_by_role("button", name="Begin")).to_have_count(0)
    _, url = fake.accept("ann")
    annotate(frame := framed(url))
    fake.fail("externalSubmit", 500)
    frame.get_by_role("button", name="Hand in your work").click()
    frame.wait_for_url("**/externalSubmit")
    assert sync(recruitment).submissions.get().status == "working"
    (frame := framed(url)).get_by_role("button", name="Hand in your work").click()
    expect(frame.get_by_text("HIT submitted")).to_be_visible()
    assert worker.context.cookies() == []
    sync(recruitment)

    open_first(researcher, live, study)
    press(researcher, "a")
    sync(recruitment)
    assert fake.ledger == [Paid("ann", "reward", 300)]


def test_a_link_ends_in_a_code_and_a_table_to_pay_from(live, study, owner, researcher, new_page):
    recruitment, participant = recruit(owner, study, "link", code="C0FFEE"), new_page()
    participant.goto(f"{live}{local(recruitment.entry_url)}participantId=ann")
    annotate(participant)
    participant.get_by_text("C0FFEE").wait_for()

    open_first(researcher, live, study)
    press(researcher, "a")
    researcher.goto(f"{live}/studies/{study.pk}/recruit/{recruitment.pk}/")
    with researcher.expect_download() as download:
        researcher.get_by_role("button", name="Download them").click()
    (row,) = csv.DictReader(download.value.path().read_text().splitlines())
    assert (row["participant_id"], row["decision"], row["reward_owed"]) == ("ann", "approved", "3.00")
    with researcher.expect_navigation():
        researcher.get_by_role("button", name="I have paid these").click()
    assert recruitment.submissions.get().entries.get().state == "done"


def test_the_queue_is_worked_by_keys_alone(live, study, owner, researcher):
    recruitment = recruit(owner, study, "link")
    for name in ("ann", "bob"):
        Visitor(name, recruitment).work()
    player = open_first(researcher, live, study)
    player.press("v", "v")
    assert player.pictured == 2
    for key in ("a", "u", "n", "e"):
        press(researcher, key)
    player.press("x", "ArrowDown", "Tab", "Tab")
    press(researcher, "Enter")
    ann, bob = Assignment.objects.order_by("pk")
    assert (ann.review, bob.review, bob.annotator.excluded) == ("pending", "rejected", True)
    assert "faster than the video" in bob.review_reason
