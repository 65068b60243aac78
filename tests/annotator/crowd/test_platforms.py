"""The adapters, through their real HTTP clients, against the fakes."""

from dataclasses import replace
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from annotator.crowd.platforms import platform_named
from annotator.crowd.platforms.base import (
    Ground,
    Offer,
    OfferState,
    Participation,
    Phase,
    Quote,
    RefusedError,
    Status,
    UnavailableError,
    UnclearError,
)
from tests.support.fake_platform import LOST, Paid
from tests.support.fake_prolific import PROJECT

OFFER = Offer(
    key="k3y",
    title="Mark a video",
    description="Watch <b>closely</b>.",
    entry_url="https://linger.test/join/k3y/",
    completion_code="C0DE",
    currency="USD",
    reward_cents=300,
    minutes=15,
    places=3,
    most_places=9,
    settings={"project": PROJECT, "approval_rate": 95},
)
CALLS = {
    "prolific": {"create": "POST studies/$", "grow": "PATCH", "bonus": "/pay/", "list": "GET submissions/$"},
    "mturk": {"create": "CreateHIT", "grow": "CreateAdditional", "bonus": "SendBonus", "list": "ListAssign"},
}


class Route:
    def __init__(self, name, request):
        self.fake, self.platform, self.calls = (
            request.getfixturevalue(name),
            platform_named(name),
            CALLS[name],
        )

    def publish(self, offer=OFFER):
        offer = replace(offer, remote_id=self.platform.draft(offer))
        self.offer = replace(offer, remote_id=self.platform.publish(offer))
        return self.offer

    def submit(self, participant):
        submission_id, _ = self.fake.accept(participant)
        self.fake.complete(submission_id)
        return Participation(submission_id, participant)


@pytest.fixture(params=["prolific", "mturk"])
def route(request):
    return Route(request.param, request)


def only(name):
    return pytest.mark.parametrize("route", [name], indirect=True)


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def test_an_offer_is_published_paused_resumed_and_stopped(route):
    offer, phases = route.publish(), []
    for step in ("pause", "pause", "publish", "publish", "stop", "stop"):
        getattr(route.platform, step)(offer)
        phases.append(route.platform.offer_state(offer).phase)
    assert phases[:4] == [Phase.PAUSED, Phase.PAUSED, Phase.OPEN, Phase.OPEN]
    assert Phase.OPEN not in phases[4:]


def test_a_lost_answer_makes_no_second_offer_even_days_later(route):
    route.fake.fail(route.calls["create"], LOST)
    with pytest.raises(UnavailableError):
        route.publish()
    route.fake.advance(days=2)
    assert route.platform.offer_state(route.publish()) == OfferState(Phase.OPEN, 3)
    assert route.fake.count(route.calls["create"]) == 1


def test_a_lost_answer_adds_places_once(route):
    offer = replace(route.publish(), places=5)
    route.fake.fail(route.calls["grow"], LOST)
    with pytest.raises(UnavailableError):
        route.platform.set_places(offer)
    route.platform.set_places(offer)
    assert route.platform.offer_state(offer).places == 5


def test_decisions_show_in_the_reports(route):
    offer = route.publish()
    good, bad, waiting = map(route.submit, ["good", "bad", "waiting"])
    route.platform.approve(good)
    route.platform.reject(bad, Ground.TOO_FAST, "x" * 100)
    reports = {report.participation: report for report in route.platform.reports(offer)}
    assert [reports[a].status for a in (good, bad, waiting)] == ["approved", "rejected", "submitted"]
    assert reports[waiting].approves_itself_at > route.fake.now + timedelta(days=6)
    assert route.fake.ledger == [Paid("good", "reward", 300)]


def test_nobody_is_reported_in_another_persons_place(route):
    offer, participation = route.publish(), route.submit("ann")
    assert route.platform.report(offer, participation).status == Status.SUBMITTED
    assert route.platform.report(offer, replace(participation, participant_id="bob")) is None
    assert route.platform.report(offer, replace(participation, submission_id="nothing")) is None


def test_a_bonus_of_30_cents_is_not_30_dollars(route):
    offer, participation = route.publish(), route.submit("ann")
    route.platform.send_bonus(offer, participation, 30, "Thanks", "bonus1")
    assert route.fake.ledger == [Paid("ann", "bonus", 30)]
    assert route.platform.bonuses_cents(participation) == [30]


@pytest.mark.parametrize("fault", [LOST, 503])
def test_a_bonus_without_an_answer_is_unclear_and_not_sent_again(route, fault):
    offer, participation = route.publish(), route.submit("ann")
    route.fake.fail(route.calls["bonus"], fault)
    with pytest.raises(UnclearError):
        route.platform.send_bonus(offer, participation, 30, "Thanks", "bonus1")
    assert route.fake.count(route.calls["bonus"]) == 1


@pytest.mark.parametrize("fault", [429, 502])
def test_reading_is_tried_again(route, fault):
    offer, participation = route.publish(), route.submit("ann")
    route.fake.fail(route.calls["list"], fault)
    assert [report.participation for report in route.platform.reports(offer)] == [participation]


def test_too_little_money_is_a_refusal_that_says_so(route):
    route.fake.balance_cents = 100
    with pytest.raises(RefusedError, match="Insufficient funds"):
        route.publish()


def test_an_arrival_names_the_person_and_the_place(route):
    offer = route.publish()
    submission_id, url = route.fake.accept("ann")
    assert route.platform.read_arrival(offer, query_of(url)) == Participation(submission_id, "ann")
    assert route.platform.farewell(offer, Participation(submission_id, "ann")).url.startswith(
        route.fake.origin
    )


@pytest.mark.parametrize("secret", ["wrong-secret", "wrong\nsecret", "wrong-sécret"])
def test_a_bad_credential_is_never_quoted(route, monkeypatch, secret):
    monkeypatch.setenv("PROLIFIC_API_TOKEN", secret)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", secret)
    with pytest.raises(UnavailableError) as error:
        route.platform.quote(OFFER)
    assert "wrong" not in str(error.value)


@only("prolific")
def test_prolific_quotes_its_own_fee_and_checks_the_currency(route):
    assert route.platform.quote(OFFER) == Quote(100, 1_000_000)
    route.fake.currency = "GBP"
    with pytest.raises(RefusedError, match="pays in GBP"):
        route.platform.quote(OFFER)


@only("prolific")
def test_prolific_gets_filters_and_a_description_as_text(route):
    route.publish(replace(OFFER, excluded=("bob",), settings={**OFFER.settings, "countries": "ireland, "}))
    assert route.fake.study["description"] == "<p>Watch &lt;b&gt;closely&lt;/b&gt;.</p>"
    assert route.fake.study["filters"] == [
        {"filter_id": "approval_rate", "selected_range": {"lower": 95}},
        {"filter_id": "current-country-of-residence", "selected_values": ["2"]},
        {"filter_id": "custom_blocklist", "selected_values": ["bob"]},
    ]
    with pytest.raises(RefusedError, match="Eire"):
        route.platform.quote(replace(OFFER, settings={**OFFER.settings, "countries": "Eire"}))


@only("prolific")
def test_prolific_errors_by_field_are_readable(route):
    with pytest.raises(RefusedError, match="Reward: Below the minimum"):
        route.publish(replace(OFFER, reward_cents=10))


@only("prolific")
def test_a_status_that_prolific_invents_is_tolerated(route):
    offer, participation = route.publish(), route.submit("ann")
    route.fake.submissions[participation.submission_id]["status"] = "SOMETHING NEW"
    assert route.platform.report(offer, participation).status == Status.UNKNOWN


@only("mturk")
def test_mturk_doubles_its_fee_from_ten_places_and_cannot_grow_to_them(route):
    assert route.platform.quote(OFFER) == Quote(60, 1_000_000)
    assert route.platform.quote(replace(OFFER, places=10, most_places=20)).fee_cents == 120
    with pytest.raises(RefusedError, match="grow to 9 at most"):
        route.platform.quote(replace(OFFER, most_places=10))


@only("mturk")
def test_mturk_is_read_across_empty_and_full_pages(route):
    offer = route.publish(replace(OFFER, places=101))
    attempts = [route.submit(f"W{n}") for n in range(101)]
    route.fake.sends_empty_pages = True
    assert [report.participation for report in route.platform.reports(offer)] == attempts


@only("mturk")
def test_mturk_excludes_by_qualification(route):
    offer = route.publish(replace(OFFER, excluded=("bob",)))
    route.platform.set_excluded(offer, "eve", True)
    assert [route.fake.may_accept(worker) for worker in ("ann", "bob", "eve")] == [True, False, False]
    for _ in range(2):
        route.platform.set_excluded(offer, "eve", False)
    assert route.fake.may_accept("eve")


@only("mturk")
def test_mturk_hands_back_only_to_its_own_site(route):
    offer = route.publish()
    assert route.platform.read_arrival(offer, query_of(route.fake.preview_url())) is None
    query = query_of(route.fake.accept("ann")[1])
    assert route.platform.read_arrival(offer, query | {"turkSubmitTo": route.fake.origin + "/"})
    with pytest.raises(RefusedError):
        route.platform.read_arrival(offer, query | {"turkSubmitTo": "https://elsewhere.test"})


def test_a_link_ends_in_a_code_or_a_redirect_with_the_id():
    link, offer = platform_named("link"), replace(OFFER, settings={"id_parameter": "id"})
    participation = link.read_arrival(offer, {"id": " a+b@lab.test "})
    assert link.farewell(offer, participation).code == "C0DE"
    onward = replace(offer, settings={"redirect_url": "https://sona.test/credit?survey_code={id}"})
    assert link.farewell(onward, participation).url == "https://sona.test/credit?survey_code=a%2Bb%40lab.test"


@pytest.mark.parametrize("given", ["", "%SURVEY_CODE%", "{{%PROLIFIC_PID%}}", "=1+1", "../x", "x" * 129])
def test_a_link_refuses_what_is_no_id(given):
    with pytest.raises(RefusedError, match="lacks a valid id"):
        platform_named("link").read_arrival(replace(OFFER, settings={"id_parameter": "id"}), {"id": given})
