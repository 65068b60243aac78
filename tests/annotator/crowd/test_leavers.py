"""Paying people who lost their place, or whose work was deleted."""

import pytest
from django.urls import reverse

from annotator.crowd.budget import spending
from annotator.crowd.models import Entry
from annotator.crowd.queue import waiting_count
from annotator.studies.videos.library import delete_video
from annotator.work.models import Assignment
from tests.support.cast import video_rows
from tests.support.crowd import Visitor, age, give_bonus, judge, page, recruit, resolve, sync, table
from tests.support.fake_platform import LOST, Paid
from tests.support.forms import form_on


@pytest.fixture(params=["RETURNED", "TIMED-OUT"])
def leaver(request, owner, study, prolific):
    """Someone who did one chunk of two, and then lost their place."""
    ann = Visitor("ann", recruit(owner, study, "prolific", clips=2, reward="5"), prolific).begin().mark_clip()
    prolific.give_back(ann.remote_id) if request.param == "RETURNED" else prolific.advance(hours=3)
    sync(ann.recruitment)
    assert prolific.submissions[ann.remote_id]["status"] == request.param
    return ann


def review_url(visitor):
    return reverse("crowd:judge", args=[visitor.recruitment.study_id, visitor.submission.key])


def test_a_leaver_is_paid_by_one_bonus_that_arrives_later(owner, study, prolific, leaver):
    prolific.pays_bonuses_at_once = False
    prolific.fail("/pay/", LOST)
    form = form_on(owner, review_url(leaver), "Pay this")
    form.send(), form.send()
    sync(sync(leaver.recruitment))
    assert (Entry.objects.get().state, prolific.ledger) == ("unclear", [])
    prolific.advance(minutes=5)
    sync(leaver.recruitment)
    assert (prolific.ledger, prolific.count("/pay/")) == ([Paid("ann", "bonus", 250)], 1)
    assert prolific.count(r"submissions/\w+/transition") == waiting_count(study) == 0
    assert spending(study).paid_cents == 334
    assert Assignment.objects.get(state="submitted").review == "approved"


def test_a_leaver_can_get_a_bonus_beside_their_pay(owner, prolific, leaver):
    judge(owner, leaver, "share", amount="2")
    give_bonus(owner, leaver, "2")
    sync(sync(leaver.recruitment))
    assert prolific.ledger == [Paid("ann", "bonus", 200)] * 2


def test_a_leaver_who_was_approved_on_prolific_meanwhile_is_not_paid_twice(owner, study, prolific, leaver):
    judge(owner, leaver, "share", amount="2")
    prolific.approve(leaver.remote_id)
    sync(leaver.recruitment)
    resolve(owner, Entry.objects.get(state="failed"), "cancel")
    sync(leaver.recruitment)
    assert prolific.ledger == [Paid("ann", "reward", 500)]
    assert (leaver.submission.decision, spending(study).owed_cents) == ("approved", 0)


def test_deleting_a_video_leaves_what_a_leaver_has_earned(owner, study, leaver):
    delete_video(study.videos.get())
    assert "may deserve $2.50" in page(owner, study, "review")


def test_deleting_a_video_leaves_peoples_chunks_counted(owner, study):
    link, first = recruit(owner, study, "link", clips=2), study.videos.get()
    finisher, halfway = Visitor("ann", link).work(), Visitor("bob", link).begin().mark_clip()
    unreturned = Visitor("cy", link).begin().mark_clip().mark_clip()
    video_rows(study, "other.mp4")
    delete_video(first)
    assert "2 chunks" in page(owner, study, "review")
    for visitor in (finisher, unreturned):
        assert link.completion_code in visitor.begin().tab.page.text
    assert halfway.begin().mark_clip().tab.task is None
    assert [row["clips"] for row in table(owner.get(reverse("crowd:decisions", args=[study.pk])))] == [
        "2"
    ] * 3


def test_mturk_offers_no_pay_that_it_cannot_send_and_asks_again_if_they_hand_in(owner, study, mturk):
    ann = Visitor("ann", recruit(owner, study, "mturk", clips=2), mturk).begin().mark_clip()
    age(hours=5)
    sync(ann.recruitment)
    assert "may deserve" not in page(owner, study, "review")
    assert "cannot pay" in give_bonus(owner, ann).text
    form_on(owner, review_url(ann), "Keep the marks").send()
    assert (ann.submission.decision, Entry.objects.count()) == ("approved", 0)
    sync(ann.hand_in().recruitment)
    assert waiting_count(study) == 1
