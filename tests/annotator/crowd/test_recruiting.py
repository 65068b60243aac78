import pytest
from django.core import serializers
from django.urls import reverse

from annotator.crowd.budget import spending
from annotator.crowd.deletions import refuse_deletion
from annotator.crowd.jobs import POLL, SYNC
from annotator.crowd.models import Recruitment
from annotator.jobs.models import Job
from annotator.studies.models import Chunk
from annotator.work.people import admit
from engine.errors import InputError
from tests.support.cast import run_jobs
from tests.support.crowd import (
    LONG_REASON,
    Visitor,
    act,
    age,
    allow_spending,
    judge,
    page,
    propose,
    recruit,
    recruitment_form,
    sync,
)
from tests.support.fake_platform import DROPPED, LOST
from tests.support.fake_prolific import TOKEN
from tests.support.forms import form_on
from tests.support.marking import record

pytestmark = pytest.mark.sqlite_only


def want(study, people):
    study.annotators_per_chunk = people
    study.save()
    Chunk.objects.update(wanted=people)


@pytest.fixture
def draft(owner, study, prolific):
    allow_spending(owner)
    propose(owner, study, "prolific", most_places=8)
    return Recruitment.objects.get()


def test_the_cost_is_shown_before_anything_is_made(owner, study, prolific, draft):
    text = page(owner, study, "recruitment", draft.pk)
    for figure in (
        "10 min",
        "$18.00",
        "$9.00",
        "$3.00",
        "Publish and commit $12.00",
        "$32.00",
        "an estimate",
    ):
        assert figure in text
    assert (prolific.studies, spending(study).committed_cents) == ({}, 0)


def test_measured_times_replace_the_estimate_and_can_refuse_a_draft(owner, study, prolific, draft):
    for _ in range(5):
        record(admit(study).annotator, Chunk.objects.first(), [], active_ms=29 * 60_000)
    assert "under Prolific&#x27;s minimum" in act(owner, draft, "launch", cap="100").text
    text = propose(owner, study, "prolific", reward="6").text
    assert all(figure in text for figure in ("30 min", "measured on 5 chunks", "$12.00"))


def test_pay_a_cent_under_the_minimum_is_refused(owner, study, prolific):
    allow_spending(owner)
    assert "Pay at least $1.34" in propose(owner, study, "prolific", reward="1.33").text
    assert "This is low pay" in propose(owner, study, "prolific", reward="1.34").text


@pytest.mark.parametrize(
    "bad",
    [
        {"reward": "1.005"},
        {"reward": "NaN"},
        {"places": 0},
        {"most_places": 2},
        {"redirect_url": "javascript:x"},
    ],
)
def test_a_bad_form_stores_nothing(owner, study, bad):
    allow_spending(owner)
    assert 'class="error"' in propose(owner, study, "link", **bad).text
    assert not Recruitment.objects.exists()


def test_launching_needs_a_public_https_address(owner, prolific, draft, settings):
    settings.PUBLIC_URL = ""
    assert "LINGER_PUBLIC_URL" in act(owner, draft, "launch", cap="100").text
    assert (sync(draft).launched_at, prolific.studies) == (None, {})


def test_only_an_owner_who_may_spend_can_launch(owner, viewer, prolific, draft):
    allow_spending(viewer)
    assert act(viewer, draft, "launch", cap="100").status_code == 403
    owner.user.may_spend = False
    owner.user.save()
    assert "allowed to spend" in act(owner, draft, "launch", cap="100").text
    assert sync(draft).launched_at is None


def test_a_link_that_pays_nothing_needs_no_permission(owner, study):
    propose(owner, study, "link", reward="0")
    act(owner, Recruitment.objects.get(), "launch")
    assert sync(Recruitment.objects.get()).phase == "open"


def test_a_launch_past_the_budget_is_refused(owner, prolific, draft):
    assert "Raise the budget" in act(owner, draft, "launch", cap="11.99").text
    assert (sync(draft).launched_at, prolific.studies) == (None, {})


def test_double_clicks_and_lost_answers_publish_once(owner, study, prolific, draft):
    prolific.fail("POST studies/$", LOST)
    prolific.fail("transition", LOST)
    for _ in range(3):
        act(owner, draft, "launch", cap="12")
        recruitment = sync(draft)
    assert (recruitment.phase, prolific.study["status"]) == ("open", "ACTIVE")
    assert 1_000_000 - prolific.balance_cents == spending(study).committed_cents == 1200


def test_a_refused_launch_says_why_and_frees_the_budget(owner, study, prolific, draft):
    prolific.balance_cents = 0
    act(owner, draft, "launch", cap="12")
    sync(draft)
    assert "Insufficient funds" in page(owner, study, "recruitment", draft.pk)
    assert spending(study).committed_cents == 0


def test_a_draft_that_was_made_dearer_on_prolific_is_not_published(owner, prolific, draft):
    act(owner, draft, "draft")
    sync(draft)
    prolific.study["reward"] = 3000
    act(owner, draft, "launch", cap="12")
    assert "changed on Prolific" in sync(draft).refusal
    assert prolific.study["status"] == "UNPUBLISHED"


def test_changing_a_draft_replaces_it(owner, study, draft):
    url = reverse("crowd:new", args=[study.pk, "prolific"]) + f"?replace={draft.pk}"
    form = owner.get(url).context["form"]
    owner.post(url, {field.name: field.value() or "" for field in form} | {"places": 4})
    assert list(Recruitment.objects.values_list("places", "most_places", "reward_cents")) == [(4, 8, 300)]


def test_pausing_resuming_and_stopping(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    Visitor("ann", recruitment, prolific)
    for action, status in (("pause", "PAUSED"), ("resume", "ACTIVE"), ("stop", "AWAITING REVIEW")):
        act(owner, recruitment, action)
        sync(recruitment)
        assert prolific.study["status"] == status
    assert spending(study).committed_cents == 400


@pytest.mark.parametrize(
    ("cap", "most_places", "places"), [("1000", 100, 20), ("1000", 8, 8), ("23.99", 100, 5)]
)
def test_places_are_added_for_the_clips_within_what_was_confirmed(
    owner, study, prolific, cap, most_places, places
):
    recruitment = sync(recruit(owner, study, "prolific", cap=cap, most_places=most_places))
    assert prolific.study["total_available_places"] == places
    assert ("budget is used up" in recruitment.trouble) == (places == 5)


def test_a_full_study_reopens_for_new_clips_but_one_stopped_on_prolific_does_not(owner, study, prolific):
    want(study, 1)
    recruitment = recruit(owner, study, "prolific", clips=2, reward="5", places=1, most_places=9)
    Visitor("ann", recruitment, prolific).work().hand_in()
    assert sync(recruitment).places == 1
    want(study, 2)
    assert (sync(recruitment).places, prolific.study["status"]) == (2, "ACTIVE")
    prolific.study["status"] = "AWAITING REVIEW"
    want(study, 5)
    assert sync(recruitment).places == 2


def test_nothing_is_added_once_the_permission_to_spend_is_withdrawn(owner, study, prolific):
    want(study, 1)
    recruitment = recruit(owner, study, "prolific", most_places=9)
    owner.user.may_spend = False
    owner.user.save()
    want(study, 10)
    assert "allowed to spend" in sync(recruitment).trouble
    assert prolific.study["total_available_places"] == 3


def test_adding_places_by_hand_shows_the_cost_and_adds_them_once(owner, study, mturk):
    recruitment = recruit(owner, study, "mturk")
    url = reverse("crowd:places", args=[study.pk, recruitment.pk])
    assert "Add and commit $7.20" in owner.get(url, {"places": 5}).text
    assert "can grow to 9 at most" in owner.get(url, {"places": 12}, follow=True).text
    for places in (5, 5, 10):
        act(owner, recruitment, "places", places=places)
        recruitment = sync(recruitment)
    assert mturk.hit["MaxAssignments"] == recruitment.places == 5
    assert mturk.count("CreateAdditional") == 1
    assert "Amazon closed" in page(owner, study, "recruitment", recruitment.pk)


def test_slow_work_shows_the_real_rate_and_blocks_more_places(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific", places=5)
    for number in range(5):
        Visitor(f"p{number}", recruitment, prolific).work()
    age(minutes=30)
    assert "A bonus of $1.0" in page(owner, study, "recruitment", recruitment.pk)
    assert "Pay at least" in act(owner, recruitment, "places", places=6).text


def test_polling_finds_submissions_and_outlasts_an_outage(owner, study, prolific):
    ann = Visitor("ann", recruit(owner, study, "prolific"), prolific).work().hand_in()
    prolific.fail("GET", DROPPED, times=3)
    run_jobs()
    assert "did not answer" in page(owner, study, "recruitment", ann.recruitment.pk)
    POLL.request(None)
    run_jobs()
    assert (ann.submission.status, Recruitment.objects.get().trouble) == ("submitted", "")


def test_a_settled_recruitment_is_left_alone(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    act(owner, recruitment, "stop")
    sync(recruitment)
    runs = SYNC.jobs(recruitment_id=recruitment.pk).count()
    POLL.request(None)
    run_jobs()
    assert SYNC.jobs(recruitment_id=recruitment.pk).count() == runs


def test_a_study_can_be_deleted_only_when_nobody_is_left_waiting(owner, study, prolific):
    ann = Visitor("ann", recruit(owner, study, "prolific"), prolific).work().hand_in()
    for step in (lambda: act(owner, ann.recruitment, "stop"), lambda: judge(owner, ann, "approve")):
        with pytest.raises(InputError):
            refuse_deletion(study)
        step()
        sync(ann.recruitment)
    refuse_deletion(study)
    study.delete()


def test_the_token_reaches_no_page_row_or_log(owner, study, prolific, caplog):
    caplog.set_level("DEBUG")
    recruitment = recruit(owner, study, "prolific")
    prolific.fail("GET", 400)
    sync(recruitment)
    rows = serializers.serialize("json", [*Recruitment.objects.all(), *Job.objects.all()])
    pages = [
        page(owner, study, *route)
        for route in (["recruit"], ["new", "prolific"], ["recruitment", recruitment.pk])
    ]
    assert not any(TOKEN in text for text in (rows, caplog.text, *pages))


def test_a_workspaces_higher_fee_takes_back_the_confirmation(owner, study, prolific, draft):
    prolific.workspace_fee = 0.428
    stale = recruitment_form(owner, draft, "Publish and commit $12.00")
    act(owner, draft, "launch", cap="14")
    assert "$1.29 in fees for each place, not the $1.00" in sync(draft).refusal
    assert "The cost or the budget has changed" in stale.send(follow=True).text
    assert (sync(draft).launched_at, prolific.study["status"]) == (None, "UNPUBLISHED")
    recruitment_form(owner, draft, "Publish and commit $12.87").send()
    assert (sync(draft).phase, spending(study).committed_cents) == ("open", 1287)


def test_a_workspaces_lower_fee_is_the_one_that_is_counted(owner, study, prolific, draft):
    prolific.workspace_fee = 0.25
    act(owner, draft, "launch", cap="12")
    assert (sync(draft).phase, spending(study).committed_cents) == ("open", 1125)


@pytest.mark.parametrize("failing", ["POST studies/$", "transition"])
def test_a_launch_can_be_called_off_while_prolific_is_down(owner, study, prolific, draft, failing):
    prolific.fail(failing, 503)
    act(owner, draft, "launch", cap="12")
    sync(draft)
    recruitment_form(owner, draft, "Call off").send()
    assert (sync(sync(draft)).launched_at, spending(study).committed_cents) == (None, 0)
    assert prolific.balance_cents == 1_000_000
    act(owner, draft, "launch", cap="12")
    assert (sync(draft).phase, prolific.study["status"]) == ("open", "ACTIVE")


def test_calling_off_a_launch_that_had_gone_through_unseen_stops_it(owner, study, mturk):
    mturk.fail("CreateHIT", LOST)
    recruitment = recruit(owner, study, "mturk")
    recruitment_form(owner, recruitment, "Call off").send()
    assert sync(recruitment).stopped_at
    assert not mturk.may_accept("ann")


def test_a_stop_waits_while_prolific_is_still_publishing(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    prolific.study["status"] = "PUBLISHING"
    act(owner, recruitment, "stop")
    sync(recruitment)
    prolific.study["status"] = "ACTIVE"
    assert sync(recruitment).stopped_at
    assert prolific.study["status"] == "AWAITING REVIEW"


def test_a_study_scheduled_on_prolific_is_not_open_and_can_be_stopped(owner, study, prolific, draft):
    act(owner, draft, "draft")
    sync(draft)
    for status, committed_cents in (("SCHEDULED", 1200), ("UNPUBLISHED", 0), ("SCHEDULED", 1200)):
        prolific.study["status"] = status
        sync(draft)
        assert spending(study).committed_cents == committed_cents
    assert "Scheduled on Prolific" in page(owner, study, "recruitment", draft.pk)
    assert "Over budget" in page(owner, study, "recruit")
    recruitment_form(owner, draft, "Stop").send()
    assert sync(draft).stopped_at
    assert prolific.study["status"] == "UNPUBLISHED"


def test_a_full_study_that_prolific_pauses_after_a_rejection_is_started_again(owner, study, prolific):
    ann = Visitor("ann", recruit(owner, study, "prolific", places=1), prolific).work().hand_in()
    sync(ann.recruitment)
    judge(owner, ann, "reject", ground="low effort", message=LONG_REASON)
    assert (sync(sync(ann.recruitment)).phase, prolific.study["status"]) == ("open", "ACTIVE")


@pytest.mark.parametrize("wrapped", [True, False])
def test_prolifics_refusals_are_put_into_words_whichever_way_they_come(
    owner, study, prolific, draft, wrapped
):
    prolific.wraps_errors, prolific.balance_cents = wrapped, 0
    act(owner, draft, "launch", cap="12")
    assert "Add funds, then try again" in sync(draft).refusal
    assert "no project with this id" in propose(owner, study, "prolific", project="other").text


def test_places_and_the_budget_are_changed_only_from_what_was_shown(owner, study):
    recruitment = recruit(owner, study, "link")
    places = form_on(owner, reverse("crowd:places", args=[study.pk, recruitment.pk]) + "?places=9", "Add")
    budgets = [form_on(owner, reverse("crowd:recruit", args=[study.pk]), "Change") for _ in range(2)]
    act(owner, recruitment, "places", places=4)
    places.send()
    budgets[0].send(cap="50")
    budgets[1].send(cap="2000")
    assert (sync(recruitment).places, spending(study).cap_cents) == (4, 5000)
