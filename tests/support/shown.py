"""All that anyone can be shown of a furnished study: every route, with every id, export and link."""

import io
import zipfile
from itertools import product

from django.core.cache import cache
from django.test import Client

from annotator.crowd.models import Submission
from annotator.downloads.models import Download
from annotator.results.exchange.exports import CONTENTS
from annotator.studies.models import Chunk
from annotator.web.access import Access
from annotator.work.models import Assignment, Ticket
from engine.formats.registry import WRITERS
from tests.support.furnished import PRIVATE
from tests.support.routes import all_routes, ids_of, tokens_of


def everything_shown(made, search=""):
    """By (role, address), the text of each answer to a GET. Archives are unpacked."""
    return {where: _text(answer) for where, answer in every_answer(made, search).items()}


def every_answer(made, search=""):
    ids, tokens = _all_ids(made), tokens_of(made)
    shown = {}
    for route in all_routes():
        by_token = "token" in route.parameters and tokens[route.section]
        if not route.in_django or not (by_token or "study_id" in route.parameters):
            continue
        route_tokens = ids["ticket"] if route.section in ("a", "finish") else [tokens.get(route.section)]
        choices = ids | {"token": route_tokens}
        clients = {"holder": Client()} if by_token else {"owner": made.owner}
        if route.access is Access.MEMBER:
            clients["viewer"] = made.viewer
        asked = [(role, query) for role in clients for query in _queries(route, role, search)]
        for values in product(*(choices[name] for name in route.parameters)):
            path = route.path(dict(zip(route.parameters, values, strict=True)))
            cache.clear()  # resets the limits on request rates
            for role, query in asked:
                answer = clients[role].get(path + query)
                assert answer.status_code < 500, path + query
                if answer.status_code == 200:
                    shown[role, path + query] = answer
    return shown


def _all_ids(made):
    study = made.study
    assignments = list(Assignment.objects.filter(video__study=study).values_list("pk", flat=True))
    return {name: [value] for name, value in ids_of(made).items()} | {
        "video_id": study.videos.values_list("pk", flat=True),
        "chunk_id": Chunk.objects.filter(video=made.video).values_list("pk", flat=True),
        "annotator_id": study.annotators.values_list("pk", flat=True),
        "example_id": study.examples.values_list("pk", flat=True),
        "import_id": study.imports.values_list("pk", flat=True),
        "download_id": Download.objects.values_list("pk", flat=True),
        "key": [*(each.key for each in Submission.objects.all()), *(f"a{pk}" for pk in assignments)],
        "what": [*CONTENTS, "videos"],
        "ticket": Ticket.objects.values_list("token", flat=True),
    }


def _queries(route, role, search):
    """The page and the API make an export alike, so each format is asked for only once."""
    if route.pattern.endswith("/gaze/thumbnail/"):
        return [f"?start_ms={start_ms}&end_ms={start_ms + 2000}" for start_ms in (2000, PRIVATE[0])]
    if "what" in route.parameters and (route.section, role) == ("api", "owner"):
        return ["?identities=true", *(f"?to={name}" for name in WRITERS)]
    return ["", f"?q={search}"] if search and route.pattern.endswith("/timelines/") else [""]


def _text(answer):
    content = answer.getvalue()
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"\n".join(name.encode() + b"\n" + archive.read(name) for name in archive.namelist())
    return content.decode(errors="replace")
