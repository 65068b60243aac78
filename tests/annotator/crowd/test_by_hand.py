"""Paying the people who came by a link."""

import pytest
from django.urls import reverse

from annotator.crowd.budget import spending
from annotator.crowd.models import Entry
from tests.support.crowd import (
    Visitor,
    age,
    give_bonus,
    judge,
    page,
    pay_by_hand,
    recruit,
    recruitment_form,
    resolve,
    sync,
    to_pay,
)
from tests.support.forms import form_on

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def link(owner, study):
    return recruit(owner, study, "link", fee_percent=25)


def approved(owner, link, name):
    visitor = Visitor(name, link).work()
    judge(owner, visitor, "approve")
    return visitor


def paid():
    return [entry.submission.participation.participant_id for entry in Entry.objects.filter(state="done")]


def test_a_list_never_holds_an_amount_twice(owner, study, link):
    ann = approved(owner, link, "ann")
    judge(owner, Visitor("bob", link).work(), "reject", ground="no work", message="=1+1")
    to_pay(owner, link)
    give_bonus(owner, ann)
    first, second = pay_by_hand(owner, link)
    assert (first["participant_id"], first["reward_owed"], first["bonus_owed"]) == ("ann", "3.00", "0.00")
    assert (second["decision"], second["reason"], second["reward"]) == ("rejected", "'=1+1", "0.00")
    (left,) = to_pay(owner, link)
    assert (left["paid"], left["reward_owed"], left["bonus_owed"]) == ("3.00", "0.00", "0.50")
    assert (spending(study).paid_cents, spending(study).owed_cents) == (375, 63)


@pytest.mark.parametrize("reloads", [True, False])
def test_the_button_closes_exactly_the_rows_of_the_download(owner, link, reloads):
    approved(owner, link, "ann")
    button = recruitment_form(owner, link, "I have paid these")
    to_pay(owner, link)
    approved(owner, link, "bob")
    (recruitment_form(owner, link, "I have paid these") if reloads else button).send()
    assert paid() == ["ann"]
    assert [row["participant_id"] for row in to_pay(owner, link)] == ["bob"]


def test_the_button_closes_nothing_before_a_download_and_never_a_later_list(owner, link):
    approved(owner, link, "ann")
    early, stale = (recruitment_form(owner, link, "I have paid these") for _ in range(2))
    assert "Download the list first" in early.send(follow=True).text
    pay_by_hand(owner, link)
    approved(owner, link, "bob")
    to_pay(owner, link)
    assert "What is owed has changed" in stale.send(follow=True).text
    assert paid() == ["ann"]


def test_a_decision_on_a_downloaded_list_is_undone_only_after_withdrawing_the_list(owner, link):
    ann = approved(owner, link, "ann")
    to_pay(owner, link)
    assert "may have been paid" in judge(owner, ann, "undo").text
    recruitment_form(owner, link, "Withdraw").send()
    judge(owner, ann, "undo")
    assert ann.submission.decision == "pending"


def test_a_payment_that_was_marked_by_mistake_can_be_listed_again(owner, link):
    approved(owner, link, "ann")
    pay_by_hand(owner, link)
    resolve(owner, Entry.objects.get(), "reopen")
    assert to_pay(owner, link)[0]["reward_owed"] == "3.00"


def test_undoing_a_rejection_whose_place_was_retaken_needs_budget(owner, study):
    link = recruit(owner, study, "link", places=1, cap="3")
    ann = Visitor("ann", link).work()
    judge(owner, ann, "reject", ground="no work", message="No")
    Visitor("bob", link).work()
    assert "Raise the budget" in judge(owner, ann, "undo").text
    assert (ann.submission.decision, Entry.objects.get().state) == ("rejected", "due")


@pytest.mark.parametrize("place_retaken", [True, False])
def test_a_late_finisher_is_approved_with_the_rest_only_if_a_place_is_left(owner, study, place_retaken):
    link = recruit(owner, study, "link", places=1, cap="3")
    late = Visitor("late", link).begin()
    age(hours=5)
    sync(link)
    if place_retaken:
        Visitor("bob", link).work()
    assert link.completion_code in late.mark_clip().farewell().text
    form_on(owner, reverse("crowd:approve_unflagged", args=[study.pk]), "Approve 1 and pay $3.00").send()
    assert (spending(study).owed_cents, spending(study).left_cents) == (300, 0)
    if place_retaken:
        assert "may deserve $3.00" in page(owner, study, "review")
        assert "Raise the budget" in judge(owner, late, "share", amount="3").text


def test_an_overdrawn_budget_pays_no_reward_beyond_it(owner, study, link):
    Visitor("ann", link).work(), Visitor("bob", link).work()
    study.budget.cap_cents = 500
    study.budget.save()
    form = form_on(owner, reverse("crowd:approve_unflagged", args=[study.pk]), "Approve 2")
    assert "Raise the budget" in form.send(follow=True).text
    assert not Entry.objects.exists()
