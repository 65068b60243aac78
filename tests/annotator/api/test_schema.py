"""The API as a whole, by its own OpenAPI description."""

import os
import re
from collections import Counter

import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from annotator.jobs.models import Job
from tests.support.cast import run_jobs, video_rows

EXAMPLES = int(os.environ.get("LINGER_FUZZ_EXAMPLES", 6))
# These need no paging, as they are limited to a minute of video and to six models.
UNPAGED = ("videos/{video_id}/gaze/seconds/", "videos/{video_id}/predictions/")


@pytest.fixture(scope="module")
def description():
    return SchemaGenerator().get_schema(public=True)


def test_the_description_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/studies/" in (tmp_path / "schema.yaml").read_text()


def test_each_operation_has_a_group_and_a_title_of_its_own(description):
    operations = [
        operation for by_method in description["paths"].values() for operation in by_method.values()
    ]
    assert {tag for operation in operations for tag in operation["tags"]} == {
        tag["name"] for tag in description["tags"]
    }
    titles = Counter(operation.get("summary", "") for operation in operations)
    assert [title for title, count in titles.items() if count > 1 or not title] == []


def test_the_docs_load_nothing_from_another_host(client, db):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/docs/").text)
    assert len(addresses) > 2
    assert all(re.match("/[^/]", address) for address in addresses)


def test_lists_are_paged(description):
    lists = [
        path
        for path, operations in description["paths"].items()
        for content in operations.get("get", {})
        .get("responses", {})
        .get("200", {})
        .get("content", {})
        .values()
        if content["schema"].get("type") == "array"
    ]
    assert [path for path in lists if not path.endswith(UNPAGED)] == []


@pytest.fixture
def ids(study, owner):
    """A value for each parameter of a path, so that generated requests get past the look-ups."""
    video = video_rows(study, "walk", 60_000)
    marks = SimpleUploadedFile("marks.csv", b"video,annotator,start,end\nwalk,ann,1,5\nwalk,ben,2,5")
    imports = f"/api/studies/{study.pk}/imports/"
    owner.post(f"{imports}{owner.post(imports, {'files': [marks]}).json()['id']}/confirm/")
    run_jobs()
    marks.seek(0)
    return {
        "study_id": study.pk,
        "video_id": video.pk,
        "chunk_id": video.chunks.get().pk,
        "annotator_id": study.annotators.first().pk,
        "import_id": owner.post(imports, {"files": [marks], "annotator": "cy"}).json()["id"],
        "job_id": Job.objects.first().pk,
        "model_id": study.trained_models.create(method="context").pk,
        "evaluation_id": study.evaluations.create(split="video", methods=["always"]).pk,
        "upload_id": study.uploads.create(name="mall.mp4", size=10).pk,
    }


@pytest.fixture
def application(ids):
    """Django, kept from closing the test's connection. The client that `ids` uses would undo that."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_no_generated_request_gives_a_server_error(description, application, owner, ids):
    schema = schemathesis.openapi.from_dict(description)
    headers = {"Authorization": f"Bearer {owner.user.new_token()}"}
    statuses, failures = set(), []

    def send(case):
        case.path_parameters = {name: ids.get(name, value) for name, value in case.path_parameters.items()}
        with transaction.atomic():
            status = case.call(app=application, headers=headers).status_code
            transaction.set_rollback(True)  # so that a DELETE takes nothing from the next request
        statuses.add(status)
        if status >= 500:
            failures.append(f"{case.method} {case.path} {case.query} {case.body!r:.300}")

    for result in schema.get_all_operations():
        operation = result.ok()
        cases = operation.as_strategy() | operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)
        quick = settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        quick(given(cases)(send))()
    assert failures == []
    assert {200, 201, 204, 400} <= statuses
