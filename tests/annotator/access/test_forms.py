"""Forms that are sent twice, from a page that is out of date, or after the session has ended."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import patch

import httpx
import pytest
from django.conf import settings
from django.contrib.messages import get_messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.template import RequestContext, Template
from django.test import Client, RequestFactory
from django.urls import reverse
from django.utils import timezone

from annotator.studies import views
from annotator.studies.members.joining import invite
from annotator.studies.models import Study
from annotator.studies.restored.links import restore_paths
from annotator.studies.restored.suspension import suspend_all
from annotator.web import shown
from annotator.web.access import Access
from annotator.web.models import Receipt
from annotator.work import people
from annotator.work.tokens import open_link_path, ticket_path
from tests.support import crowd, furnished
from tests.support.cast import video_rows
from tests.support.forms import form_in, form_on, forms_in
from tests.support.installation import EMAIL, PASSWORD
from tests.support.routes import all_routes, ids_of, rolled_back, rows, tokens_of

POST_FORM = re.compile(r'<form\b[^>]*method="post".*?</form>', re.DOTALL)


def form_templates():
    """For each template, by name, the text of its forms that post to Linger."""
    folder = settings.FRONTEND_DIR / "templates"
    found = {
        str(path.relative_to(folder)): POST_FORM.findall(path.read_text()) for path in folder.rglob("*.html")
    }
    return {name: forms for name, forms in found.items() if forms and name != "crowd/finish.html"}


def every_page(made):
    """Each page with a client that may open it. Later ones change the study, so that other forms appear."""
    ids, tokens, study = ids_of(made), tokens_of(made), made.study

    def page(name, *more):
        return made.owner, reverse(name, args=[study.pk, *more])

    for route in all_routes():
        if route.in_django and route.section != "api":
            client = Client() if route.access is Access.TOKEN else made.owner
            yield client, route.path(ids | {"token": tokens.get(route.section) or "none"})
    yield Client(), ticket_path(made.recorder)  # it asks for consent
    people.record_consent(made.recorder.annotator)
    yield Client(), ticket_path(made.recorder)
    yield Client(), ticket_path(made.coder)
    yield made.owner, page("crowd:places", made.recruitment.pk)[1] + "?places=4"

    waiting = crowd.Visitor("waiting", made.recruitment).begin()
    waiting.tab.finish()
    waiting.farewell()
    yield page("crowd:judge", waiting.submission.key)
    yield page("crowd:approve_unflagged")
    yield page("agreement")
    yield made.owner, crowd.propose(made.owner, study, "link").wsgi_request.path

    study.members.update(role="owner")
    yield page("remove_member", ids["member_id"])
    yield page("set_role", ids["member_id"])
    suspend_all(timezone.now())
    made.owner.get(*restore_paths())
    yield page("resume_study")
    yield page("videos")


def filled_in(form):
    def value(attributes):
        return attributes.get("min") or {"number": "1", "email": "new@example.org"}.get(
            attributes.get("type"), "a few typed words"
        )

    return {name: value(attributes) for name, attributes in form.blanks.items()}


def stored():
    return {
        table: table_rows for table, table_rows in rows().items() if table not in ("Receipt", "AccessAttempt")
    }


def faults_of(form):
    """Send a form twice and report what went wrong. Its changes are rolled back afterwards."""
    session = form.client.cookies.output(header="")
    with rolled_back(), patch.object(shown, "_carried", wraps=shown._carried) as asked:
        first, once = form.send(**filled_in(form)), stored()
        second, twice = form.send(**filled_in(form)), stored()
    form.client.cookies.load(session)
    form.client.cookies.pop("messages", None)
    if twice != once or second.get("Location") != first.get("Location"):
        yield "acts again when it is sent again"
    if first.status_code == 409 or "Look again" in str(list(get_messages(first.wsgi_request))):
        yield "is out of date as soon as it is shown"
    if first.status_code == 302:
        yield from (
            f"lacks {{% {call.args[1]} %}}"
            for call in asked.call_args_list
            if call.args[1] not in form.values
        )


@pytest.mark.usefixtures("owner")  # this fixture deletes the stored files afterwards
@pytest.mark.sqlite_only
def test_every_form_is_safe_to_send_twice_and_carries_the_version_that_its_view_asks_for():
    faults, rendered = {}, set()
    for client, path in every_page(furnished.furnish()):
        page = client.get(path)
        rendered |= {template.name for template in page.templates}
        is_page = page.status_code == 200 and "html" in page["Content-Type"]
        for form in forms_in(client, path, page.text) if is_page else ():
            if (form.action, form.button) not in faults:
                faults[form.action, form.button] = list(faults_of(form))
    assert {form: fault for form, fault in faults.items() if fault} == {}
    assert len(faults) > 50
    # Train posts to the Models page's view. The other two have tests of their own.
    assert set(form_templates()) - rendered <= {"dashboard/train.html", "faces/choice.html", "held.html"}


def test_every_form_in_a_template_can_be_told_from_a_new_one():
    marked = re.compile("{% (csrf_token|page_id) %}")
    assert [name for name, forms in form_templates().items() if not all(map(marked.search, forms))] == []


def test_a_double_click_waits_for_the_first_request_and_shares_its_answer(owner, live):
    form = form_on(owner, "/", "Create study")
    cookies = {name: cookie.value for name, cookie in owner.cookies.items()}

    def slowly(*arguments, create=views.create_study, **fields):
        httpx.get(f"{live}/healthz")  # gives the other requests time to arrive
        return create(*arguments, **fields)

    def click(_):
        return httpx.post(live, data=form.values | {"name": "Twice"}, cookies=cookies).headers["Location"]

    with patch.object(views, "create_study", slowly), ThreadPoolExecutor() as pool:
        assert set(pool.map(click, range(3))) == {reverse("overview", args=[Study.objects.get().pk])}


def test_the_same_values_from_a_new_showing_of_the_page_are_a_new_request(owner):
    for _ in range(2):
        form_on(owner, "/", "Create study").send(name="Twice")
    assert Study.objects.count() == 2


def test_a_corrected_file_is_no_repeat_though_its_name_and_size_are_the_same(owner, study):
    video_rows(study)
    form = form_on(owner, reverse("files", args=[study.pk]), "Preview")
    for end_s in (5, 5, 6):
        form.send(files=SimpleUploadedFile("walk.csv", f"start,end\n1,{end_s}".encode()))
    assert study.imports.count() == 2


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
        shown.changes_made(request, stored, typed)
    again = request_from("editing", stored, answering=request)
    assert shown.changes_made(again, stored, typed) == {"name": "My name"}
