"""Ten ways in which other tools have lost work or money, each reported in public by their users.

The one that needs a browser, the hand-back from inside a frame, is in tests/browser/test_crowd.py.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator.crowd.models import Entry
from annotator.crowd.queue import waiting_count
from annotator.crowd.sync import sync as run_sync
from annotator.studies.models import Chunk
from annotator.work.models import Assignment
from tests.support.crowd import Visitor, give_bonus, judge, page, recruit, resolve, sync
from tests.support.editor import Tab, mark
from tests.support.fake_platform import LOST, Paid

pytestmark = pytest.mark.sqlite_only


def twice_at_once(function):
    def run(_):
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(run, range(2)))


@pytest.mark.django_db(transaction=True)
def test_everything_happening_twice_at_once_with_a_lost_answer_pays_once(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    ann = Visitor("ann", recruitment, prolific).begin().mark_clip()
    twice_at_once(ann.farewell)
    ann.hand_in()
    twice_at_once(lambda: judge(owner, ann, "approve"))
    twice_at_once(lambda: give_bonus(owner, ann))
    prolific.fail("/pay/", LOST)
    Entry.objects.update(due_at=recruitment.launched_at)
    twice_at_once(lambda: run_sync(None, recruitment.pk))
    sync(recruitment)
    assert prolific.ledger == [Paid("ann", "reward", 300), Paid("ann", "bonus", 50)]
    assert [entry.state for entry in Entry.objects.all()] == ["done", "done"]


def test_work_finished_after_the_time_ran_out_is_kept_flagged_and_shown_unpaid(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    ann = Visitor("ann", recruitment, prolific).begin()
    prolific.advance(hours=3)
    sync(recruitment)
    assert "Your place ended" in ann.mark_clip().farewell().text
    assert Assignment.objects.get().state == "submitted"
    queue = page(owner, study, "review")
    assert "Ran out of time, but finished" in queue
    assert "Unpaid; may deserve $3.00" in queue
    judge(owner, ann, "share", amount="3.00")
    sync(recruitment)
    assert prolific.ledger == [Paid("ann", "bonus", 300)]


def test_an_approval_that_meets_a_timeout_is_not_recorded_as_paid(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    ann = Visitor("ann", recruitment, prolific).work()
    judge(owner, ann, "approve")
    prolific.advance(hours=3)
    sync(recruitment)
    assert (prolific.ledger, Entry.objects.get().state) == ([], "failed")
    assert "may not have gone through" in page(owner, study, "recruit")
    failed = Entry.objects.get()
    for _ in range(2):
        resolve(owner, failed, "as_bonus")
    sync(recruitment)
    assert prolific.ledger == [Paid("ann", "bonus", 300)]


def test_handing_in_with_no_code_and_no_work_reaches_the_queue(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    ann = Visitor("ann", recruitment, prolific).hand_in()
    prolific.complete(prolific.accept("never-came")[0])
    sync(recruitment)
    assert page(owner, study, "review").count("Handed in without finishing") == 2
    for _ in range(2):
        judge(owner, ann, "return", message="Nothing was marked.")
    sync(recruitment)
    assert prolific.count("request-return") == 1
    assert waiting_count(study) == 2
    prolific.give_back(ann.remote_id)
    sync(recruitment)
    assert waiting_count(study) == 1


@pytest.mark.parametrize(
    ("count", "links"),
    [(0, "true"), (21, "true"), (100, "true"), (100, "past the end"), (101, "true"), (100, ""), (101, "")],
)
def test_no_submission_is_missed_at_the_end_of_a_page(owner, study, prolific, count, links):
    recruitment = recruit(owner, study, "prolific", places=101)
    prolific.sends_links, prolific.links_past_the_end = bool(links), links == "past the end"
    for number in range(count):
        prolific.complete(prolific.accept(f"p{number}")[0])
    assert sync(recruitment).trouble == ""
    assert waiting_count(study) == count


def test_of_two_workers_with_one_assignment_id_only_the_one_who_submitted_is_paid(owner, study, mturk):
    recruitment = recruit(owner, study, "mturk")
    leaver = Visitor("A", recruitment, mturk).work()
    judge(owner, leaver, "approve")
    mturk.give_back(leaver.remote_id)
    heir = Visitor("B", recruitment, mturk).work().hand_in()
    assert heir.remote_id == leaver.remote_id
    give_bonus(owner, leaver, key="a" * 32)
    sync(recruitment)
    assert mturk.ledger == []
    judge(owner, heir, "approve")
    give_bonus(owner, heir)
    sync(recruitment)
    assert mturk.ledger == [Paid("B", "reward", 300), Paid("B", "bonus", 50)]
    assert {entry.state for entry in leaver.submission.entries.all()} == {"failed"}


def test_a_failed_hand_back_is_offered_again_until_the_platform_has_it(owner, study, mturk):
    recruitment = recruit(owner, study, "mturk")
    ann = Visitor("ann", recruitment, mturk).work()
    sync(recruitment)
    assert ann.submission.status == "working"
    assert "Finished, not yet handed in" in page(owner, study, "review")
    assert "/mturk/externalSubmit" in ann.open().text
    ann.hand_in()
    sync(recruitment)
    assert ann.submission.status == "submitted"
    assert "/mturk/externalSubmit" not in ann.open().text


def test_coming_in_again_midway_and_saving_from_the_stale_tab_loses_nothing(owner, study, prolific):
    ann = Visitor("ann", recruit(owner, study, "prolific"), prolific).begin()
    stale, first, second = ann.tab, mark(1000, 3000), mark(5000, 7000)
    stale.save([first])
    fresh = Tab(ann.open().request["PATH_INFO"], begin=False)
    assert fresh.task["draft"]["marks"] == [first]
    fresh.save([first, second])
    assert stale.save([]).json()["newer"]["marks"] == [first, second]
    assert Assignment.objects.get().marks == [first, second]


def test_the_last_place_returned_and_retaken_before_a_sync_gives_the_newcomer_work(
    owner, study, platform, fake
):
    Chunk.objects.last().delete()
    Chunk.objects.update(wanted=1)
    recruitment = recruit(owner, study, platform, places=1)
    leaver = Visitor("ann", recruitment, fake).begin()
    fake.give_back(leaver.remote_id)
    newcomer = Visitor("bob", recruitment, fake)
    assert newcomer.page.status_code == 200
    assert newcomer.begin().tab.task


def test_submitting_nothing_is_refused_and_reveals_no_code(owner, study):
    recruitment = recruit(owner, study, "link")
    ann = Visitor("ann", recruitment).begin()
    refusal = ann.tab.submit([], nothing_here=False)
    assert refusal.status_code == 400
    for response in (refusal, ann.tab.page, ann.farewell(), ann.open()):
        assert recruitment.completion_code not in response.text
    assert recruitment.completion_code in ann.mark_clip().farewell().text
