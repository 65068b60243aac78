"""Everyone tries every route with every method. Each answer must keep the route's rule and leak nothing."""

import csv
import io
import logging
import re
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import urlencode

import httpx
import pytest
from django.core.cache import cache
from django.db import connection

from annotator.storage import media
from annotator.web.access import Access
from annotator.work import people
from annotator.work.models import Ticket
from tests.support import furnished
from tests.support.routes import Caller, all_routes, ids_of, tokens_of

READING, WRITING = ("GET", "HEAD", "OPTIONS"), ("POST", "PUT", "PATCH", "DELETE")
CSRF, FORGED = "c" * 32, "f" * 32
NO_ACCOUNT = {"Cookie": f"csrftoken={CSRF}", "X-CSRFToken": CSRF}
BODY = '{"text": "Too dark", "skip": false}'  # a report is read before its task is looked up
# Every route outside a study is listed here, so that none is opened to more people by accident.
OUTSIDE_STUDIES = {
    Access.PUBLIC: {
        *("/sign-in/", "/sign-out/", "/healthz", "/api/schema/", "/api/docs/", "/static/{file}"),
        *("/manual/", "/manual/<path:manual_path>"),
    },
    Access.SIGNED_IN: {"/", "/account/", "/accounts/<int:user_id>/spending/", "/api/studies/"},
}
# Which of the walk's ids each person's own link reaches.
REACH = {
    "annotator": {"token", "example_id", "assignment_id"},
    "recorder": {"token", "example_id", "video_id"},
    "coder": {"token", "example_id", "number"},
    "another study's recorder": {"token"},
}
OWNERS_ONLY = (furnished.NAMED, furnished.IMPORTED, furnished.PLATFORM_ID, furnished.CODER)
FRAMED_SECTIONS = {"a", "open", "join", "finish"}
ODD_VALUES = ["\0", "9" * 30, "-1", "²", furnished.hostile("query")]
QUERY_NAMES = [
    *("page", "page_size", "q", "sort", "order", "video", "video_id", "model_id", "annotator", "after"),
    *("replace", "places", "start_ms", "end_ms", "next", "participantId", "offset", "t"),
]

RAW_MESSAGE = re.compile(
    r"matches the given query|credentials were not provided|Invalid (token header|page|data)"
    r"|CSRF (Failed|verification)|is not a valid choice"
    r"|(?i:method \S+ not allowed)|JSON parse error|Unsupported media type|Not [Ff]ound\b|This field (is|may)"
    r"|Ensure this|(Select|Enter) a valid|A valid \w+ is required|ManagementForm|\w(Error|Exception): "
)


class Visitor(NamedTuple):
    name: str
    headers: dict
    role: str = ""  # in the study; "none" for a researcher who is not in it
    secrets: Collection[str] = ()  # what they must never be shown
    ticket: str = FORGED


def session(client, csrf=CSRF):
    return {"Cookie": f"sessionid={client.cookies['sessionid'].value}; csrftoken={CSRF}", "X-CSRFToken": csrf}


def bearer(token):
    return NO_ACCOUNT | {"Authorization": f"Bearer {token}"}


class Walk:
    def __init__(self, made, outsider, call):
        self.call, self.faults, self.pages = call, [], {}
        self.ids, self.tokens = ids_of(made), tokens_of(made)
        self.elsewhere = outsider.user.memberships.get().study

        links = {made.open_link.token, made.invitation.token, made.upload.token, made.recruitment.key}
        owners_only = {*OWNERS_ONLY, *links, *Ticket.objects.values_list("token", flat=True)}
        members_only = owners_only | {furnished.OTHERS_WORDS, "a spoon", "market.mp4", made.study.name[-8:]}
        anything = members_only | {"kitchen.mp4", "a draft", furnished.RECORDER, made.owner.user.email}

        def holder(name, ticket, secrets):
            return Visitor(name, bearer(ticket.token), "", secrets - {ticket.token}, ticket.token)

        self.owner = Visitor("owner", session(made.owner), "owner")
        self.forger = Visitor("another site, in the owner's browser", session(made.owner, csrf=""))
        self.outsider = Visitor("another study's owner", session(outsider), "none", anything)
        self.recorder = holder("recorder", made.recorder, members_only | {"a mug", "a draft"})
        namesake = people.admit(self.elsewhere, recorder=made.video.recorder)
        self.namesake = holder("another study's recorder", namesake, anything)
        self.others = [
            Visitor("stranger", NO_ACCOUNT, "", anything),
            holder("annotator", made.annotator, members_only | {"my mug"}),
            self.recorder,
            holder(
                "coder", made.coder, (members_only | {"kitchen.mp4", "calm", "a mug"}) - {furnished.CODER}
            ),
            Visitor("viewer", session(made.viewer), "viewer", owners_only),
            self.outsider,
        ]
        self.scripts = [
            Visitor("viewer's script", bearer(made.viewer.user.new_token()), "viewer", owners_only),
            Visitor("another study's script", bearer(outsider.user.new_token()), "none", anything),
        ]

    def visit(self, route):
        assert route.access in self._fitting_rules(route), f"{route.pattern} states no rule that fits it"
        for method in (*READING, *WRITING):
            (self._by_token if route.access is Access.TOKEN else self._by_account)(route, method)
        self._oddly(route)

    def _fitting_rules(self, route):
        if "study_id" in route.parameters:
            return [Access.ASKER] if "download_id" in route.parameters else [Access.MEMBER, Access.OWNER]
        if route.section in self.tokens:
            return [Access.TOKEN]
        return [rule for rule, patterns in OUTSIDE_STUDIES.items() if route.pattern in patterns]

    def _by_account(self, route, method):
        self.ask(route, method, self.owner, allowed=True)
        if connection.vendor == "postgresql":
            return  # Python code decides who else gets in, so the run on SQLite covers that
        is_api = route.section == "api"
        for visitor in self.others + (self.scripts if is_api else []):
            self.ask(route, method, visitor, allowed=may(visitor, route, method))
        if method in WRITING and route.access is not Access.PUBLIC:
            self.ask(route, method, self.forger, allowed=False)
        if "study_id" in route.parameters and set(route.parameters) - {"study_id", "what", "platform"}:
            visitor = self.scripts[-1] if is_api else self.outsider
            answer = self.ask(route, method, visitor, study_id=self.elsewhere.pk)
            if answer.status not in (404, 405) or answer.writes:
                self.faults.append(f"{method} {route.pattern}: {answer.status} by way of another study")

    def _by_token(self, route, method):
        for visitor in (*self.others, self.owner, self.namesake):
            reach = REACH.get(visitor.name, set()) if route.section == "a" else set()
            allowed = set(route.parameters) <= reach and (
                visitor.name == "coder" or "/check/" not in route.pattern
            )
            self.ask(route, method, visitor, allowed, token=visitor.ticket, grant=visitor.ticket)
        is_served = route.in_django or method == ("PUT" if route.section == "uploads" else "GET")
        if is_served and route.section != "a" and (token := self.tokens[route.section]):
            holder = Visitor("holder", NO_ACCOUNT, secrets={furnished.OTHERS_WORDS, furnished.NAMED})
            self.ask(route, method, holder, allowed=True, query="participantId=new", token=token, grant=token)

    def _oddly(self, route):
        """Send malformed requests as someone who is let in. None may cause a server error."""
        token = self.recorder.ticket if "/videos/" in route.pattern else self.tokens.get(route.section)
        sound = {"token": token or FORGED, "grant": token}
        for name in route.parameters:
            self.ask(route, "GET", self.owner, **sound | {name: "9" * 30 if name.endswith("_id") else "%00"})
        if route.pattern in self.pages or not route.in_django:
            for value in ODD_VALUES:
                query = urlencode(dict.fromkeys(QUERY_NAMES, value))
                self.ask(route, "GET", self.owner, query=query, **sound)
        if route.section == "api":
            for body in ("{", "[]"):
                self.ask(route, "POST", self.owner, body=body)

    def ask(self, route, method, visitor, allowed=None, query="start_ms=0&end_ms=9000", body="", **ids):
        path, body = route.path(self.ids | ids), BODY if route.section == "a" else body
        if visitor in self.scripts and "/gaze/seconds" not in path and "/gaze/thumbnail" not in path:
            query = ""  # a script's unknown query is refused
        answer = self.call(route, method, f"{path}?{query}", visitor.headers, body)
        shown = f"{answer.text} {answer.location}"
        faults = [
            *(rule_faults(answer, allowed) if allowed is not None else ()),
            *header_faults(route, answer),
            *content_faults(answer),
            *(message_faults(answer) if method != "HEAD" else ()),
            *(f"shows “{secret}”" for secret in (*visitor.secrets, furnished.IN_PRIVATE) if secret in shown),
            *(["server error"] if answer.status >= 500 else []),
        ]
        self.faults += [f"{method} {path:.100}?{query:.20} as {visitor.name}: {fault}" for fault in faults]
        if allowed and method == "GET" and answer.status != 405:
            self.pages[route.pattern] = answer
        return answer


def may(visitor, route, method):
    if route.pattern.endswith("/spending/") and visitor.role:
        return method != "POST"  # that is for the administrator alone, and the rest are not allowed
    return {
        Access.PUBLIC: None if "Authorization" in visitor.headers else True,  # the API refuses a bad token
        Access.SIGNED_IN: bool(visitor.role),
        Access.MEMBER: visitor.role == "viewer" and method in READING,
        Access.ASKER: False,
        Access.OWNER: False,
    }[route.access]


def rule_faults(answer, allowed):
    if answer.status != 405 and answer.refused == allowed:
        yield f"{'refused' if allowed else 'let in'} with {answer.status}"
    if not allowed and answer.writes:
        yield f"refused, but ran {answer.writes[0]:.60}"


def header_faults(route, answer):
    parts = map(str.split, answer.headers.get("Content-Security-Policy", "none").split(";"))
    policy = {name: sources for name, *sources in parts}
    loose = {"'unsafe-inline'", "'unsafe-eval'", "*"}
    if (policy.get("default-src"), policy.get("script-src")) != (["'none'"], ["'self'"]) or any(
        loose & set(sources) for name, sources in policy.items() if name != "frame-ancestors"
    ):
        yield "no strict content security policy"
    if policy.get("frame-ancestors") != ["'none'"] and route.section not in FRAMED_SECTIONS:
        yield "can be framed"
    if answer.headers.get("Referrer-Policy") not in ("strict-origin", "no-referrer"):
        yield "its path would go out in a Referer"
    if answer.headers.get("X-Content-Type-Options") != "nosniff":
        yield "its type may be guessed"
    if (
        answer.location
        and not re.match(r"/(?![/\\])", answer.location)
        and answer.location != furnished.RETURN_URL
    ):
        yield f"leads to {answer.location}"


def content_faults(answer):
    kind, text = answer.headers.get("Content-Type", ""), answer.text
    if re.search("html|xml", kind) and re.search(f'{furnished.QUOTES}|<img src=x|href="javascript:', text):
        yield "markup is not escaped"
    if "csv" in kind and any(cell.startswith("=") for row in csv.reader(io.StringIO(text)) for cell in row):
        yield "a cell would run as a formula"


def message_faults(answer):
    if raw := RAW_MESSAGE.search(answer.text):
        yield f"passes on a library's “{raw[0]}”"
    if answer.status >= 400 and not re.search(r'(<h1>.*</h1>\s*<p\b[^>]*>|detail"?:).{15,}', answer.text):
        yield f"refuses with {answer.status}, and no sentence says why"


@pytest.mark.usefixtures("owner")  # this fixture deletes the stored files afterwards
def test_every_route_keeps_its_rule(live, outsider, caplog):
    caplog.set_level(logging.ERROR, "django")
    made = furnished.furnish()
    made.study.columns.create(name="a")  # the name that the walk puts in a path
    files = set(media.keys())
    with httpx.Client(base_url=live) as server:
        walk = Walk(made, outsider, Caller(server))
        for route in all_routes():
            cache.clear()  # resets the limits on request rates
            walk.visit(route)
    assert not walk.faults, "\n".join(walk.faults)
    assert set(media.keys()) == files

    # The search for secrets and markup means something only if those who may see them do.
    shown = "".join(answer.text for answer in walk.pages.values())
    expected = (*OWNERS_ONLY, furnished.OTHERS_WORDS, made.annotator.token, "&lt;img src=x")
    assert [text for text in expected if text not in shown] == []
