import re
from unittest.mock import patch

from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from annotator.accounts.models import User
from tests.support.forms import form_on
from tests.support.installation import EMAIL, PASSWORD

NEW_PASSWORD = "quite another password"


def sign_in(password, email=EMAIL, **fields):
    return Client().post(reverse("sign_in"), {"username": email, "password": password, **fields})


def test_the_letter_case_of_an_address_does_not_matter(owner):
    assert sign_in(PASSWORD, EMAIL.upper()).status_code == 302


def test_guessing_is_stopped_even_for_the_right_password(owner, settings):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in("a guess")
    assert sign_in(PASSWORD).status_code == 429


def test_wrong_passwords_for_some_accounts_lock_no_colleague_out(owner, settings):
    for number in range(settings.AXES_FAILURE_LIMIT):
        sign_in("a guess", f"colleague{number % 2}@example.org")
    assert sign_in(PASSWORD).status_code == 302


def test_guesses_add_up_whatever_the_letter_case(owner, settings):
    for number in range(settings.AXES_FAILURE_LIMIT):
        sign_in("a guess", EMAIL[:number].upper() + EMAIL[number:])
    assert sign_in(PASSWORD).status_code == 429


def test_signing_in_never_leads_to_another_site(owner):
    assert sign_in(PASSWORD, next="https://example.org/").url == "/"


def test_a_form_from_another_site_is_refused(owner):
    client = Client(enforce_csrf_checks=True)
    client.cookies = owner.cookies
    assert client.post(reverse("studies"), {"name": "Forged"}).status_code == 403
    assert client.post(reverse("api_studies"), {"name": "Forged"}, "application/json").status_code == 403


def test_a_password_can_be_changed_on_the_page_and_reset_by_command(owner):
    change = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    token = owner.user.new_token()
    owner.post(reverse("account"), {"action": "password", **change})
    assert (
        Client().get(reverse("api_studies"), headers={"Authorization": f"Bearer {token}"}).status_code == 401
    )
    assert [sign_in(password).status_code for password in (PASSWORD, NEW_PASSWORD)] == [200, 302]
    with patch("getpass.getpass", return_value=PASSWORD):
        call_command("changepassword", EMAIL)
    assert sign_in(PASSWORD).status_code == 302
    assert owner.get(reverse("account")).status_code == 302  # the reset signed every session out


def test_a_new_token_replaces_the_old_one(owner):
    pages = [owner.post(reverse("account"), {"action": "token"}).text for _ in range(2)]
    headers = [{"Authorization": "Bearer " + re.search(r'readonly value="(.+?)"', page)[1]} for page in pages]
    assert [Client().get(reverse("api_studies"), headers=each).status_code for each in headers] == [401, 200]


def test_reloading_the_page_of_a_new_token_shows_the_same_one_until_it_is_replaced(owner):
    def token_in(page):
        return re.search(r'readonly value="(.+?)"', page.text)[1]

    first = form_on(owner, reverse("account"), "Make a token")
    assert token_in(first.send()) == token_in(first.send())
    second = token_in(form_on(owner, reverse("account"), "Replace my token").send())
    assert "Your token has changed" in first.send(follow=True).text
    assert User.objects.with_token(second) == owner.user


def test_only_the_administrator_allows_spending(owner, outsider):
    url = reverse("allow_spending", args=[outsider.user.pk])
    assert outsider.post(url, {"may_spend": "yes"}).status_code == 403
    owner.post(url, {"may_spend": "yes"})
    outsider.user.refresh_from_db()
    assert outsider.user.may_spend
