"""Every route of the server, and a way to call one that leaves the database as it was."""

import re
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

import httpx
from django.apps import apps
from django.db import connection, transaction
from django.test import RequestFactory
from django.test.client import ClientHandler
from django.urls import URLResolver, get_resolver
from starlette.routing import Mount

from annotator.server.asgi import application
from annotator.storage import media
from annotator.studies.models import Member
from annotator.studies.videos.waveforms import waveform_token

PARAMETER = re.compile(r"[<{](?:\w+:)?(\w+)[>}]")


class Route(NamedTuple):
    pattern: str
    view: Callable
    in_django: bool = True

    @property
    def access(self):
        return getattr(self.view, "access", None) or getattr(getattr(self.view, "cls", None), "access", None)

    @property
    def parameters(self):
        return PARAMETER.findall(self.pattern)

    @property
    def section(self):
        return self.pattern.split("/")[1]

    def path(self, values):
        """A parameter that is missing from `values` is a KeyError."""
        return PARAMETER.sub(lambda found: str(values[found[1]]), self.pattern)


def all_routes():
    return [*_django_routes(get_resolver(), "/"), *_outer_routes()]


def _django_routes(resolver, prefix):
    for entry in resolver.url_patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from _django_routes(entry, pattern)
        else:
            yield Route(pattern, entry.callback)


def _outer_routes():
    for route in application().routes:
        if not isinstance(route, Mount):
            yield Route(route.path, route.endpoint, in_django=False)
        elif route.path:  # the one with no path is Django
            yield Route(route.path + "/{file}", route.app, in_django=False)


def ids_of(made):
    study = made.study
    rows = {
        "study": study,
        "video": made.video,
        "chunk": made.chunk,
        "annotator": made.annotator.annotator,
        "assignment": made.draft,
        "duty": made.duty,
        "found": made.found_box,
        "drawn": made.drawn_box,
        "check": made.check,
        "example": made.example,
        "link": made.open_link,
        "job": made.failed_job,
        "member": study.members.get(role=Member.Role.VIEWER),
        "user": made.viewer.user,
        "invitation": made.invitation,
        "upload": made.upload,
        "model": made.model,
        "evaluation": made.evaluation,
        "truth": made.true_gaze,
        "import": made.preview,
        "recruitment": made.recruitment,
        "entry": made.entry,
        "download": made.download,
    }
    words = {
        "manual_path": "study",
        "what": "marks",
        "platform": "link",
        "key": made.submission.key,
        "number": 1,
    }
    return (
        {f"{name}_id": row.pk for name, row in rows.items()} | words | {"name": "a", "file": "css/linger.css"}
    )


def tokens_of(made):
    """A valid token for each first part of a path. The first account's and the demo's are used up."""
    return {
        "a": made.annotator.token,
        "open": made.open_link.token,
        "join": made.recruitment.key,
        "finish": made.submission.ticket.token,
        "invitation": made.invitation.token,
        "uploads": made.upload.token,
        "media": media.signed_url(made.video.proxy_key).split("/")[2],
        "waveforms": waveform_token(made.video.motion_key),  # the study has no sound, so any file stands in
        "welcome": None,
        "restored": None,
        "demo": None,
    }


class Answer(NamedTuple):
    status: int
    headers: httpx.Headers
    content: bytes
    writes: list[str]

    @property
    def text(self):
        return self.content.decode(errors="replace")

    @property
    def location(self):
        return self.headers.get("Location", "")

    @property
    def refused(self):
        return self.status in (401, 403, 404) or self.location.startswith("/sign-in/?next=")


class Caller:
    """Calls Django's routes directly and rolls them back. Other routes go through the real server."""

    def __init__(self, server):
        self.server, self.django = server, ClientHandler(enforce_csrf_checks=True)

    def __call__(self, route, method, path, headers, body=b"", kind="application/json"):
        if not route.in_django:
            response = self.server.request(method, path, headers=headers)
            return Answer(response.status_code, response.headers, response.content, [])
        request = RequestFactory().generic(method, path, body, kind, headers=headers)
        with rolled_back() as writes:
            response = self.django(request.environ)
        content = b"" if method == "HEAD" else response.getvalue()
        return Answer(response.status_code, httpx.Headers(dict(response.headers)), content, writes)


@contextmanager
def rolled_back():
    writes = []

    def note(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            writes.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        yield writes
        transaction.set_rollback(True)


def rows():
    """All that the database holds, by table."""
    return {model.__name__: list(model.objects.values_list()) for model in apps.get_models()}
