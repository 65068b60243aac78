from django.test import Client
from django.urls import reverse

from annotator.accounts.models import User
from annotator.studies.lifecycle import study_named
from annotator.studies.members.joining import first_account_path, invite
from tests.support.cast import PASSWORD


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


def test_an_invitation_never_demotes_an_owner(study, owner):
    owner.post(reverse("invitation", args=[invite(study, "viewer").token]))
    assert study.members.get().role == "owner"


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
