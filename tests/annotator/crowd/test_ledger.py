import random
from collections import Counter
from contextlib import suppress

import pytest
from django.urls import reverse

from annotator.crowd.budget import spending
from annotator.crowd.deletions import refuse_erasure
from annotator.crowd.ledger import doubt_open_payments
from annotator.crowd.models import Entry
from annotator.crowd.platforms.prolific import Prolific
from annotator.crowd.queue import waiting_count
from annotator.crowd.sync import sync as run_sync
from annotator.work.models import Assignment
from engine.errors import InputError
from tests.support.cast import run_jobs
from tests.support.crowd import (
    LONG_REASON,
    Visitor,
    age,
    give_bonus,
    judge,
    page,
    recruit,
    resolve,
    sync,
    table,
    to_pay,
)
from tests.support.fake_platform import DROPPED, LOST, Paid

PAYING = "/pay/|SendBonus"
APPROVING = r"submissions/\w+/transition|ApproveAssignment"
only_prolific = pytest.mark.parametrize("platform", ["prolific"])


class Crash(BaseException):
    pass


@pytest.fixture
def ann(owner, study, platform, fake):
    visitor = Visitor("ann", recruit(owner, study, platform), fake).work().hand_in()
    sync(visitor.recruitment)
    return visitor


def test_a_payment_is_written_down_first_and_can_be_undone_until_it_is_sent(owner, study, fake, ann):
    judge(owner, ann, "approve")
    run_jobs()
    assert (Entry.objects.get().state, fake.ledger) == ("due", [])
    judge(owner, ann, "undo")
    sync(ann.recruitment)
    assert (fake.ledger, waiting_count(study)) == ([], 1)
    judge(owner, ann, "approve")
    sync(ann.recruitment)
    assert fake.ledger == [Paid("ann", "reward", 300)]
    assert "cannot be taken back" in judge(owner, ann, "undo").text
    assert spending(study).paid_cents == ann.recruitment.place_cents


@pytest.mark.parametrize("fault", [LOST, 429])
def test_an_approval_gets_through_faults_once(owner, fake, ann, fault):
    judge(owner, ann, "approve")
    fake.fail(APPROVING, fault)
    sync(sync(ann.recruitment))
    assert (fake.ledger, Entry.objects.get().state) == ([Paid("ann", "reward", 300)], "done")


def test_an_approval_waits_for_the_hand_in(owner, study, prolific):
    ann = Visitor("ann", recruit(owner, study, "prolific"), prolific).work()
    judge(owner, ann, "approve")
    sync(ann.recruitment)
    assert (Entry.objects.get().state, prolific.count(APPROVING)) == ("due", 0)
    sync(ann.hand_in().recruitment)
    assert prolific.ledger == [Paid("ann", "reward", 300)]


def test_a_rejection_pays_nothing_and_takes_the_marks_out(owner, study, ann, fake):
    judge(owner, ann, "reject", ground="low effort", message=LONG_REASON)
    sync(ann.recruitment)
    assert (ann.submission.status, Assignment.objects.get().review, fake.ledger) == (
        "rejected",
        "rejected",
        [],
    )
    assert "already been rejected" in judge(owner, ann, "approve").text


@only_prolific
def test_a_rejection_needs_a_real_ground_and_a_full_reason(owner, ann):
    assert "100 characters" in judge(owner, ann, "reject", ground="low effort", message="Bad").text
    assert "Ground: " in judge(owner, ann, "reject", ground="disagrees", message=LONG_REASON).text
    assert ann.submission.decision == "pending"


def test_automatic_approval_is_announced_and_then_recorded(owner, study, ann, fake):
    assert "will approve it on" in page(owner, study, "review")
    fake.advance(days=22)
    sync(ann.recruitment)
    assert (Entry.objects.get().state, Assignment.objects.get().review) == ("done", "approved")
    judge(owner, ann, "approve")
    sync(ann.recruitment)
    assert len(fake.ledger) == Entry.objects.count() == 1


@only_prolific
@pytest.mark.parametrize(
    ("remedy", "review"), [("undo", "approved"), ("cancel", "approved"), ("keep_out", "rejected")]
)
def test_a_rejection_that_comes_too_late_is_put_before_the_researcher(
    owner, study, ann, fake, remedy, review
):
    judge(owner, ann, "reject", ground="too fast", message=LONG_REASON)
    fake.approve(ann.remote_id)
    sync(ann.recruitment)
    assert (spending(study).troubled, spending(study).paid_cents) == (1, 400)
    judge(owner, ann, "undo") if remedy == "undo" else resolve(owner, Entry.objects.first(), remedy)
    sync(ann.recruitment)
    assert (spending(study).troubled, Assignment.objects.get().review) == (0, review)
    judge(owner, ann, "undo")
    assert (Assignment.objects.get().review, len(fake.ledger)) == ("approved", 1)


@only_prolific
def test_work_approved_here_and_rejected_there_follows_the_platform_and_its_second_thoughts(
    owner, study, ann, fake
):
    judge(owner, ann, "approve")
    fake.submissions[ann.remote_id]["status"] = "REJECTED"
    sync(ann.recruitment)
    assert (Assignment.objects.get().review, spending(study).owed_cents) == ("rejected", 0)
    assert "had rejected this before it was sent" in page(owner, study, "ledger")
    fake.approve(ann.remote_id)
    sync(ann.recruitment)
    assert (Assignment.objects.get().review, spending(study).paid_cents) == ("approved", 400)


def test_an_approval_that_keeps_failing_holds_up_no_other_and_is_pointed_out(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific", places=5)
    people = [Visitor(f"p{number}", recruitment, prolific).hand_in() for number in range(5)]
    sync(recruitment)
    for visitor in people:
        judge(owner, visitor, "approve")
    for visitor in people[:4]:
        prolific.fail(f"{visitor.remote_id}/transition", 500, times=100)
    sync(sync(sync(recruitment)))
    assert prolific.ledger == [Paid("p4", "reward", 300)]
    assert page(owner, study, "ledger").count("Not getting through") == spending(study).troubled == 4
    assert "Open the ledger" in owner.get(reverse("overview", args=[study.pk])).text
    study.recruitments.update(trouble="Prolific does not answer.")
    assert "Prolific does not answer." in owner.get(reverse("overview", args=[study.pk])).text
    judge(owner, people[0], "undo")
    assert (people[0].submission.decision, spending(study).troubled) == ("pending", 3)


@only_prolific
def test_payments_that_wait_through_an_outage_are_pointed_out_until_they_go(owner, study, ann, fake):
    judge(owner, ann, "approve")
    fake.fail("GET studies", 503, times=6)
    assert [sync(ann.recruitment) and spending(study).troubled for _ in range(3)] == [0, 1, 0]
    assert len(fake.ledger) == 1


def test_a_bonus_waits_for_the_hand_in_as_a_reward_does(owner, study, platform, fake):
    ann = Visitor("ann", recruit(owner, study, platform), fake).work()
    give_bonus(owner, ann)
    sync(ann.recruitment)
    assert (Entry.objects.get().state, fake.count(PAYING)) == ("due", 0)
    sync(ann.hand_in().recruitment)
    assert fake.ledger == [Paid("ann", "bonus", 50)]


def test_a_bonus_that_may_not_have_gone_is_resent_only_by_hand_and_after_a_wait(owner, study, ann, fake):
    give_bonus(owner, ann)
    fake.fail(PAYING, DROPPED)
    sync(sync(ann.recruitment))
    assert (Entry.objects.get().state, fake.count(PAYING)) == ("unclear", 1)
    assert "Unclear" in page(owner, study, "ledger")
    assert "Wait an hour" in resolve(owner, Entry.objects.get(), "again").text
    age(hours=2)
    resolve(owner, Entry.objects.get(), "again")
    sync(ann.recruitment)
    assert (fake.ledger, Entry.objects.get().state) == ([Paid("ann", "bonus", 50)], "done")


@only_prolific
def test_a_late_first_payment_stops_the_second_try(owner, ann, fake):
    fake.pays_bonuses_at_once = False
    give_bonus(owner, ann)
    fake.fail(PAYING, LOST)
    sync(ann.recruitment)
    age(hours=2)
    resolve(owner, Entry.objects.get(), "again")
    fake.advance(hours=2)
    sync(ann.recruitment)
    assert (fake.count(PAYING), Entry.objects.get().state) == (1, "done")


@only_prolific
def test_equal_bonuses_are_told_apart(owner, ann, fake):
    fake.pays_bonuses_at_once = False
    for key in ("a" * 32, "b" * 32):
        give_bonus(owner, ann, key=key)
    for states in (["sent", "due"], ["done", "sent"], ["done", "done"]):
        sync(ann.recruitment)
        assert [entry.state for entry in Entry.objects.all()] == states
        fake.advance(minutes=5)
    assert len(fake.ledger) == 2


@only_prolific
@pytest.mark.parametrize(("was_paid", "state"), [(True, "done"), (False, "unclear")])
def test_a_crash_while_paying_is_reconciled_and_never_resent(owner, ann, fake, monkeypatch, was_paid, state):
    def send_and_crash(*arguments, send=Prolific.send_bonus):
        if was_paid:
            send(*arguments)
        raise Crash

    give_bonus(owner, ann)
    Entry.objects.update(due_at=ann.recruitment.launched_at)
    with monkeypatch.context() as patch, suppress(Crash):
        patch.setattr(Prolific, "send_bonus", send_and_crash)
        run_sync(None, ann.recruitment.pk)
    sync(ann.recruitment)
    assert (Entry.objects.get().state, len(fake.ledger)) == (state, was_paid)


def test_a_refused_bonus_says_why_and_can_be_tried_again(owner, study, ann, fake):
    give_bonus(owner, ann)
    fake.balance_cents = 0
    sync(ann.recruitment)
    assert "Insufficient funds" in page(owner, study, "ledger")
    with pytest.raises(InputError):
        refuse_erasure(ann.submission.ticket.annotator)
    fake.balance_cents = 100
    resolve(owner, Entry.objects.get(), "again")
    sync(ann.recruitment)
    assert fake.ledger == [Paid("ann", "bonus", 50)]


@only_prolific
def test_after_a_restore_waiting_bonuses_are_reconciled_and_not_sent(owner, ann, fake):
    for key in "ab":
        give_bonus(owner, ann, key=key * 32)
    Prolific().send_bonus(ann.recruitment.offer, ann.submission.participation, 50, "", "")  # after the backup
    judge(owner, ann, "approve")
    doubt_open_payments()
    sync(sync(ann.recruitment))
    assert [entry.state for entry in Entry.objects.all()] == ["done", "unclear", "done"]
    assert fake.ledger == [Paid("ann", "bonus", 50), Paid("ann", "reward", 300)]


def test_after_a_restore_a_link_does_not_list_again_what_may_have_been_paid(owner, study):
    recruitment = recruit(owner, study, "link")
    judge(owner, Visitor("ann", recruitment).work(), "approve")
    doubt_open_payments()
    assert "To pay by hand" not in page(owner, study, "recruitment", recruitment.pk)
    assert spending(study).troubled == 1
    resolve(owner, Entry.objects.get(), "again")
    assert to_pay(owner, recruitment)[0]["reward_owed"] == "3.00"


@only_prolific
def test_a_bonus_like_one_that_the_ledger_lacks_is_put_before_the_researcher(owner, study, ann, fake):
    Prolific().send_bonus(ann.recruitment.offer, ann.submission.participation, 50, "", "")
    give_bonus(owner, ann)
    sync(ann.recruitment)
    assert (len(fake.ledger), spending(study).troubled) == (1, 1)
    resolve(owner, Entry.objects.get(), "again")
    sync(ann.recruitment)
    assert (len(fake.ledger), Entry.objects.get().state) == (2, "done")


def test_a_bonus_and_its_fee_must_fit_the_budget(owner, study, prolific):
    ann = Visitor("ann", recruit(owner, study, "prolific", cap="16"), prolific).work()
    assert "Raise the budget" in give_bonus(owner, ann, "3.01").text
    give_bonus(owner, ann, "3.00")
    assert (Entry.objects.get().cents, spending(study).left_cents) == (300, 0)


def test_under_random_faults_nobody_is_paid_twice_or_left_out_unnoticed(owner, study, prolific):
    recruitment, dice = recruit(owner, study, "prolific", places=8), random.Random(7)
    for number in range(8):
        visitor = Visitor(f"p{number}", recruitment, prolific).hand_in()
        judge(owner, visitor, "approve")
        give_bonus(owner, visitor, key=f"{number:032}")
    for _ in range(25):
        call = dice.choice([PAYING, APPROVING, "bonus-payments/$", r"GET submissions/\w"])
        prolific.fail(call, dice.choice([LOST, DROPPED, 429, 500]))
    for _ in range(12):
        sync(recruitment)
    assert max(Counter(prolific.ledger).values()) == 1
    for entry in Entry.objects.all():
        was_paid = (
            Paid(entry.submission.participation.participant_id, entry.kind, entry.cents) in prolific.ledger
        )
        assert entry.state in (["done"] if was_paid else Entry.TROUBLED)
    assert Entry.objects.filter(kind="reward", state="done").count() == 8


def test_the_table_names_people_by_pseudonym_unless_asked(owner, study):
    Visitor("5f3aa9", recruit(owner, study, "link")).work()
    url = reverse("crowd:decisions", args=[study.pk])
    assert "5f3aa9" not in owner.get(url).text
    assert table(owner.get(url, {"ids": "on"}))[0]["participant_id"] == "5f3aa9"
