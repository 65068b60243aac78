"""Who gets in by a recruitment's address, and what an id alone is good for."""

import re
from html import unescape

import pytest
from django.test import Client

from annotator.crowd.budget import places_in
from annotator.crowd.views.visitors import MAX_UNKNOWN_A_MINUTE
from annotator.work.models import Problem
from tests.support.crowd import Visitor, judge, local, recruit, recruitment_form
from tests.support.editor import mark

SECRET = "what ann wrote"


@pytest.fixture
def link(owner, study):
    return recruit(owner, study, "link")


@pytest.fixture
def ann(link):
    """In the middle of a chunk."""
    visitor = Visitor("ann", link).begin()
    visitor.tab.save([mark(1000, 3000, description=SECRET)])
    return visitor


def test_work_in_hand_opens_only_in_the_browser_that_began_it(owner, study, link, ann):
    token = ann.submission.ticket.token
    for recruitment in (link, recruit(owner, study, "link")):
        stranger = Visitor("ann", recruitment).page
        assert (stranger.status_code, stranger.redirect_chain, stranger.cookies) == (403, [], {})
    assert SECRET in ann.open().text
    assert ann.submission.ticket.token == token


def test_a_ticket_taken_under_someones_id_dies_when_they_come(owner, study, link):
    impostor = Visitor("ann", recruit(owner, study, "link"))
    Visitor("ann", link).begin().tab.save([mark(1000, 3000, description=SECRET)])
    assert Client().get(impostor.page.request["PATH_INFO"]).status_code == 404
    assert impostor.open().status_code == 403


def test_the_researcher_can_let_someone_back_in_from_another_browser(owner, link, ann):
    told = recruitment_form(owner, link, "Show their link").send(participant_id="ann", follow=True).text
    url = unescape(re.search(r"through the site: ([^\s<]+)", told)[1])
    assert SECRET in Client().get(local(url), follow=True).text


def test_a_finishers_id_gives_their_code_and_no_way_to_their_work(owner, study, link, ann):
    done_url = ann.tab.task["url"]
    ann.work()
    again = Visitor("ann", link).page
    assert link.completion_code in again.text
    assert ann.submission.ticket.token not in f"{again.text} {again.redirect_chain} {again.cookies}"
    later = Visitor("ann", recruit(owner, study, "link")).begin()
    later.tab.task["url"] = done_url.replace(ann.submission.ticket.token, later.submission.ticket.token)
    assert later.tab.post("report", {"text": "Not hers", "skip": False}).status_code == 404
    assert not Problem.objects.exists()


def test_a_repeat_visitor_who_gets_no_clip_takes_no_place(owner, study):
    Visitor("ann", recruit(owner, study, "link", clips=2)).work()
    second = recruit(owner, study, "link", places=1)
    assert "no chunk for you" in Visitor("ann", second).page.text
    assert places_in(second).free == 1


@pytest.mark.parametrize("route", ["link", "prolific"])
def test_an_excluded_finisher_still_gets_their_code(owner, study, prolific, route):
    recruitment = recruit(owner, study, route)
    ann = Visitor("ann", recruitment, prolific if route == "prolific" else None).work()
    judge(owner, ann, "exclude")
    assert recruitment.completion_code in ann.open().text


def test_refusals_from_a_shared_address_do_not_keep_a_finisher_from_their_code(
    client, owner, study, prolific
):
    ann = Visitor("ann", recruit(owner, study, "prolific"), prolific).work()
    for _ in range(MAX_UNKNOWN_A_MINUTE + 1):
        refusal = client.get(ann.path.replace("=ann", "=eve"))
    assert refusal.status_code == 429
    assert ann.recruitment.completion_code in ann.open().text
