"""Forms that are sent twice, from a page that is out of date, or after the session has ended."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import patch

import httpx
import pytest
from django.conf import settings
from django.contrib.messages import get_messages
from django.db.models import F
from django.template import RequestContext, Template
from django.test import Client, RequestFactory
from django.urls import reverse

from annotator.studies import views
from annotator.studies.members.joining import invite
from annotator.studies.models import Study
from annotator.web import shown
from annotator.web.access import Access
from annotator.web.models import Receipt
from annotator.work.tokens import open_link_path
from tests.support import furnished
from tests.support.cast import video_rows
from tests.support.forms import form_in, form_on, forms_in
from tests.support.installation import EMAIL, PASSWORD
from tests.support.routes import all_routes, ids_of, rolled_back, rows, tokens_of

POST_FORM = re.compile(r'<form\b[^>]*method="post".*?</form>', re.DOTALL)


def every_form(made):
    ids, tokens = ids_of(made), tokens_of(made)
    for route in all_routes():
        if not route.in_django or route.section == "api":
            continue
        client = Client() if route.access is Access.TOKEN else made.owner
        path = route.path(ids | {"token": tokens.get(route.section) or "none"})
        page = client.get(path)
        if page.status_code == 200 and "html" in page["Content-Type"]:
            yield from forms_in(client, path, page.text)


def filled_in(form):
    def value(attributes):
        return attributes.get("min") or {"number": "1", "email": "new@example.org"}.get(
            attributes.get("type"), "a few typed words"
        )

    return {name: value(attributes) for name, attributes in form.blanks.items()}


@pytest.mark.usefixtures("owner")  # which clears the files away
def test_every_form_is_safe_to_send_twice_and_carries_the_version_that_its_view_asks_for():
    made, faults, changing = furnished.furnish(), [], 0

    def stored():
        return {table: own for table, own in rows().items() if table not in ("Receipt", "AccessAttempt")}

    forms = {(form.action, form.button): form for form in every_form(made)}
    before = stored()
    for name, form in forms.items():
        session = form.client.cookies.output(header="")
        with rolled_back(), patch.object(shown, "_carried", wraps=shown._carried) as asked:
            first, once = form.send(**filled_in(form)), stored()
            second, twice = form.send(**filled_in(form)), stored()
        form.client.cookies.load(session)
        changing += once != before
        if twice != once or second.get("Location") != first.get("Location"):
            faults.append(f"{name} acts again when it is sent again")
        if first.status_code == 409 or "Look again" in str(list(get_messages(first.wsgi_request))):
            faults.append(f"{name} is out of date as soon as it is shown")
        if first.status_code == 302:
            lacking = {call.args[1] for call in asked.call_args_list} - set(form.values)
            faults += [f"{name} lacks {{% {tag} %}}" for tag in lacking]
    assert not faults, "\n".join(faults)
    assert changing >= 25


def test_every_form_in_a_template_can_be_told_from_a_new_one():
    forms = [
        (path.name, form)
        for path in (settings.FRONTEND_DIR / "templates").rglob("*.html")
        for form in POST_FORM.findall(path.read_text())
        if "farewell.url" not in form  # it goes to the crowd's platform
    ]
    assert [name for name, form in forms if not re.search("{% (csrf_token|page_id) %}", form)] == []
    assert len(forms) > 30


def test_a_double_click_waits_for_the_first_request_and_shares_its_answer(owner, live):
    form = form_on(owner, "/", "Create study")
    cookies = {name: cookie.value for name, cookie in owner.cookies.items()}

    def slowly(*arguments, create=views.create_study, **fields):
        httpx.get(f"{live}/healthz")  # time for the others to arrive
        return create(*arguments, **fields)

    def click(_):
        return httpx.post(live, data=form.values | {"name": "Twice"}, cookies=cookies).headers["Location"]

    with patch.object(views, "create_study", slowly), ThreadPoolExecutor() as pool:
        assert set(pool.map(click, range(3))) == {reverse("overview", args=[Study.objects.get().pk])}


def test_the_same_values_from_a_new_showing_of_the_page_are_a_new_request(owner):
    for _ in range(2):
        form_on(owner, "/", "Create study").send(name="Twice")
    assert Study.objects.count() == 2


def test_a_late_repeat_is_told_that_nothing_was_done(owner):
    form = form_on(owner, "/", "Create study")
    form.send(name="Once")
    Receipt.objects.update(sent_at=F("sent_at") - timedelta(hours=1))
    assert "already sent that form" in form.send(name="Once", follow=True).text
    assert Study.objects.count() == 1


def test_a_double_click_on_begin_makes_one_person(study):
    video_rows(study)
    form = form_on(Client(), open_link_path(study.open_links.create(cap=1)), "Begin")
    assert form.send().url == form.send().url
    assert study.annotators.count() == 1
    assert not form.client.cookies


def test_the_second_click_on_an_invitation_is_signed_in_though_the_first_answer_was_dropped(study):
    form = form_on(Client(), reverse("invitation", args=[invite(study, "viewer").token]), "Make my account")
    account = {"email": "new@example.org", "password1": PASSWORD, "password2": PASSWORD}
    form.send(**account)
    del form.client.cookies["sessionid"]
    assert "new@example.org" in form.send(follow=True, **account).text


@pytest.fixture
def browser(owner):
    client = Client(enforce_csrf_checks=True)
    client.cookies = owner.cookies
    return client


def sign_in_by(form, password=PASSWORD):
    return form.send(username=EMAIL, password=password)


def test_what_was_typed_outlasts_the_session(browser):
    form = form_on(browser, "/", "Create study")
    del browser.cookies["sessionid"]
    held = form.send(name="A long name for a study")
    mistyped = sign_in_by(form_in(browser, held, "Sign in"), "a wrong password")
    offer = sign_in_by(form_in(browser, mistyped, "Sign in"))
    assert not Study.objects.exists()
    form_in(browser, offer, "Send it now").send()
    assert Study.objects.get().name == "A long name for a study"


def test_a_form_outlasts_signing_in_again_in_another_tab_but_another_sites_form_is_never_offered(browser):
    form = form_on(browser, "/", "Create study")
    sign_in_by(form_on(browser, reverse("sign_in"), "Sign in"))
    forged = browser.post("/", form.values | {"name": "Forged"}, HTTP_ORIGIN="https://example.org")
    assert (forged.status_code, "Forged" in forged.text) == (403, False)
    form_in(browser, form.send(name="Mine"), "Send it now").send()
    assert Study.objects.get().name == "Mine"


def request_from(tag, value, answering=None):
    """The request that a page with this tag sends. `answering` is the request that showed the page."""
    context = RequestContext(answering or RequestFactory().get("/page/"), {"value": value})
    html = Template(f"{{% {tag} value %}}").render(context)
    return RequestFactory().post("/", {tag: re.search('value="(.*)"', html)[1]})


def test_a_confirmation_holds_only_for_what_it_showed():
    request = request_from("shown", {"cents": 100, "people": {"b", "a"}})
    shown.require_shown(request, {"people": {"a", "b"}, "cents": 100.0}, message="It has changed.")
    with pytest.raises(shown.ChangedError) as refusal:
        shown.require_shown(request, {"cents": 100, "people": {"a", "c"}}, message="It has changed.")
    assert refusal.value.page == "/page/"


def test_edits_of_different_fields_both_stay_and_a_clash_needs_a_second_save():
    first = {"name": "Walks", "consent": "", "text": "Two\nlines\n"}
    request = request_from("editing", first)
    stored = first | {"consent": "Theirs", "name": "Their name"}
    typed = first | {"name": "My name", "text": "Two\r\nlines"}
    with pytest.raises(shown.ChangedError, match="“Name” while this page was open, to “Their name”"):
        shown.own_changes(request, stored, typed)
    again = request_from("editing", stored, answering=request)
    assert shown.own_changes(again, stored, typed) == {"name": "My name"}
