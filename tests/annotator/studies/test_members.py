import re

import pytest
from django.test import Client
from django.urls import reverse

from annotator.accounts.models import User
from annotator.studies.lifecycle import study_named
from annotator.studies.members.joining import first_account_path, invite
from annotator.work import people
from annotator.work.models import Ticket
from annotator.work.tokens import open_link_path, ticket_path
from tests.support.cast import PASSWORD
from tests.support.forms import form_on


def sign_up(path, email):
    return Client().post(path, {"email": email, "password1": PASSWORD, "password2": PASSWORD})


def test_the_first_account_link_works_once_and_brings_the_studies_that_commands_made(db):
    study, path = study_named("Made by a command"), first_account_path()
    assert sign_up(reverse("first_account", args=["guess"]), "first@example.org").status_code == 404
    assert sign_up(path, "First@Example.org").status_code == 302
    assert sign_up(path, "second@example.org").status_code == 404
    member = study.members.get()
    assert (member.user.email, member.user.is_admin, member.role) == ("first@example.org", True, "owner")


def test_an_invitation_admits_one_person_in_its_role(study):
    path = reverse("invitation", args=[invite(study, "viewer").token])
    assert sign_up(path, "new@example.org").status_code == 302
    assert sign_up(path, "late@example.org").status_code == 404
    assert study.members.get(user__email="new@example.org").role == "viewer"
    assert not User.objects.filter(email="late@example.org").exists()


@pytest.mark.parametrize("role", ["viewer", "owner"])
def test_an_owner_who_opens_an_invitation_keeps_their_role_and_leaves_it_unused(study, owner, role):
    path = reverse("invitation", args=[invite(study, role).token])
    assert "still unused" in owner.get(path).text
    owner.post(path)
    assert study.members.get().role == "owner"
    assert sign_up(path, "guest@example.org").status_code == 302


@pytest.fixture
def page(study):
    return reverse("members", args=[study.pk])


@pytest.fixture
def colleague(study, owner, viewer, page):
    """A second owner."""
    form_on(owner, page, "Make an owner").send()
    return viewer


def invitation_by(client, page):
    return re.search(r"/invitation/\w+/", form_on(client, page, "Invite an owner").send(follow=True).text)[0]


def stepping_down(owner, colleague, route, button):
    member = colleague.user.memberships.get()
    return form_on(owner, reverse(route, args=[member.study_id, member.pk]), button)


def test_removing_an_owner_spares_others_invitations_and_renews_those_that_they_saw(owner, colleague, page):
    theirs, mine = invitation_by(colleague, page), invitation_by(owner, page)
    assert mine not in colleague.get(page).text

    after = stepping_down(owner, colleague, "remove_member", "Remove").send(follow=True)
    assert "Send those again" in after.text
    assert after.text.count("Invitation link") == 2
    assert colleague.post(theirs).status_code == 404
    assert sign_up(mine, "guest@example.org").status_code == 302


@pytest.mark.parametrize(("route", "button"), [("remove_member", "Remove"), ("set_role", "Make a viewer")])
@pytest.mark.parametrize("replacing", [True, False])
def test_the_links_that_an_owner_could_copy_can_be_replaced_as_they_go(
    study, owner, colleague, page, route, button, replacing
):
    ticket, link = people.admit(study, recorder="Ann"), study.open_links.create()
    recruited = people.admit(study, "link:someone", finish_route="crowd:finish")
    copied = [ticket_path(ticket), open_link_path(link)]

    stepping_down(owner, colleague, route, button).send(**{} if replacing else {"replace_links": []})
    assert colleague.get(page).status_code in (403, 404)
    assert {Client().get(path).status_code for path in copied} == {404 if replacing else 200}
    assert Client().get(ticket_path(Ticket.objects.get(pk=ticket.pk))).status_code == 200
    assert Ticket.objects.filter(token=recruited.token).exists()


def test_a_viewer_who_has_become_an_owner_is_not_removed_from_an_old_page(study, owner, viewer, page):
    removal = form_on(owner, page, "Remove")
    form_on(owner, page, "Make an owner").send()
    assert "has changed meanwhile" in removal.send(follow=True).text
    assert study.members.count() == 2


def test_the_last_owner_cannot_leave(study, owner):
    response = owner.post(reverse("remove_member", args=[study.pk, study.members.get().pk]))
    assert "needs an owner" in response.text
    assert study.members.exists()


def test_an_invited_person_joins_through_the_pages(live, new_page, study, owner):
    page, guest = new_page(owner), new_page()
    page.goto(live + reverse("members", args=[study.pk]))
    page.get_by_role("button", name="Invite an owner").click()
    guest.goto(page.get_by_label("Invitation link").input_value())
    guest.get_by_label("Email").fill("guest@example.org")
    for field in guest.get_by_label("Password").all():
        field.fill(PASSWORD)
    guest.get_by_role("button", name="Make my account").click()
    guest.get_by_role("link", name="Members").click()
    assert "guest@example.org" in guest.get_by_role("table").inner_text()
