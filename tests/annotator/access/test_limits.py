"""Input beyond each stated limit, at its real size, in a process whose memory and CPU time are capped."""

import os
import resource
import subprocess
import sys
import time
from functools import partial
from types import SimpleNamespace
from zipfile import ZipFile

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from rest_framework.throttling import UserRateThrottle
from starlette.testclient import TestClient

from annotator.server.asgi import application
from annotator.server.schema import migrate
from annotator.studies.lifecycle import create_study
from annotator.studies.videos.library import add_video
from annotator.work import people
from annotator.work.tokens import open_link_path, ticket_path
from engine.detection.model_file import MAX_ARRAYS, load_model
from engine.errors import InputError
from engine.formats.input_file import MB
from tests.support.cast import signed_in, video_rows
from tests.support.editor import Tab
from tests.support.installation import ROOT
from tests.support.label_files import archive, read, source, workbook

MEMORY_BYTES = 2**30
CPU_S = 15  # for each refusal
LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
XML_BOMB = f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]><ANNOTATION_DOCUMENT>&e10;</ANNOTATION_DOCUMENT>'


def sheet(rows, strings=""):
    """A workbook with this XML for its rows and its shared strings."""
    parts = {part.name.partition("/")[2]: part.data for part in source(workbook([["start"]])).members}
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    return archive(parts | {"xl/sharedStrings.xml": f"<sst>{strings}</sst>"})


def file(name, content):
    path = settings.DATA_DIR / name
    path.write_bytes(content)
    return path


def model_of_many_parts():
    with ZipFile(path := file("model", b""), "w") as parts:
        for number in range(MAX_ARRAYS + 1):
            parts.writestr(f"{number}.npy", "")
    return path


def until_refused(send, most=1300):
    return next(answer for answer in (send() for _ in range(most)) if answer.status_code in (409, 429))


class Sender:
    def __init__(self):
        self.owner = signed_in("owner@example.org")
        self.study = create_study("Walks", self.owner.user)
        self.video = video_rows(self.study)
        self.api, self.server = f"/api/studies/{self.study.pk}", TestClient(application())
        self.tab = Tab(ticket_path(people.admit(self.study)))

    def announce(self, kind, size):
        return self.server.post("/", headers={"Content-Type": kind, "Content-Length": str(size)})

    def json(self, path, body, method="post"):
        return getattr(self.owner, method)(self.api + path, body, format="json")

    def labels(self, *contents):
        files = [SimpleUploadedFile(str(number), source(each).data) for number, each in enumerate(contents)]
        return self.owner.post(f"{self.api}/imports/", {"files": files})

    def come_and_go(self, link):
        page = Client().post(open_link_path(link))
        return Client().post(f"{page.url}stop/") if page.status_code == 302 else page

    def call_the_api_too_often(self):
        for _ in range(3000):  # counted as requests are, at a tenth of their cost
            UserRateThrottle().allow_request(SimpleNamespace(user=self.owner.user), None)
        return self.owner.get("/api/studies/")


def excesses(send):
    """Each oversized input, with some words that its refusal must contain."""
    video, span = f"/videos/{send.video.pk}", {"start_ms": 0, "end_ms": 1000}
    guess = {"username": "owner@example.org", "password": "a guess"}
    wide = b"YUV4MPEG2 W16000 H16000 F15:1\nFRAME\n"
    repeats = sheet('<row><c t="s"><v>0</v></c></row>' * 100_000, f"<si><t>{'x' * MB}</t></si>")
    corners = sheet(f"<row>{'<c><v>1</v></c>' * 16_000}</row>" + "<row><c><v>1</v></c></row>" * 50_000)
    stretches = {"stretches": [span] * 10_001, "marks": []}
    return {
        "body": (lambda: send.announce("application/json", 2 * 2**20 + 1), "limit of 2 MB"),
        "form with a file": (
            lambda: send.announce("multipart/form-data", 320 * 2**20 + 1),
            "limit of 320 MB",
        ),
        "upload": (lambda: send.json("/uploads/", {"name": "a", "size": 501 * 10**9}), "limit of 500 GB"),
        "picture": (lambda: add_video(send.study, file("wide.y4m", wide)), "8K"),
        "intervals of a task": (lambda: send.tab.save([span | {"id": "a"}] * 10_001), "10,000"),
        "watched stretches": (lambda: send.tab.save(watched=[span] * 10_001), "at most 10,000"),
        "correction": (lambda: send.json(f"{video}/correction/", stretches, "put"), "10000"),
        "private stretches": (lambda: send.json(f"{video}/private/", {"add": [[0, 1]] * 501}), "500"),
        "table rows": (lambda: read("start,end\n1,2" + "\n" * 5_000_002), "at most 5,000,000 rows"),
        "XML entities": (lambda: send.labels(XML_BOMB), "not XML as ELAN writes it"),
        "JSON parts": (lambda: send.labels("[" + "[]," * 9_000_000 + "[]]"), "parts"),
        "archive": (lambda: read(archive({"a.csv": bytes(501 * MB)})), "unpacks to over 500 MB"),
        "many archives": (lambda: send.labels(*[archive({"a.csv": bytes(25 * MB)})] * 100), "500 MB"),
        "a workbook's repeated text": (lambda: send.labels(repeats), "as CSV"),
        "a workbook's cells": (lambda: send.labels(corners), "cells"),
        "packed model": (lambda: load_model(file("model", archive({"schema.json": "{}"}))), "compressed"),
        "a model's parts": (lambda: load_model(model_of_many_parts()), "too many parts"),
        "sign-ins": (lambda: until_refused(partial(Client().post, "/sign-in/", guess), 10), "15 minutes"),
        "arrivals": (
            lambda: until_refused(partial(send.come_and_go, send.study.open_links.create(cap=2)), 20),
            "try again",
        ),
        "an annotator's calls": (
            lambda: until_refused(partial(Client().get, f"{send.tab.home}tasks/0/clip")),
            "Too many requests",
        ),
        "API calls": (send.call_the_api_too_often, "Too many requests"),
    }


def try_all():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    migrate()
    for name, (send, words) in excesses(Sender()).items():
        print(f"{name}, from {time.process_time():.1f} CPU-s", flush=True)
        resource.setrlimit(resource.RLIMIT_CPU, (round(time.process_time()) + CPU_S, resource.RLIM_INFINITY))
        try:
            refusal = send().text
        except InputError as error:
            refusal = str(error)
        if words not in refusal:
            print(f"NOT REFUSED: {refusal:.500}")


def test_every_excess_is_refused_within_the_caps():
    script = "from tests.annotator.access.test_limits import try_all; try_all()"
    command = [sys.executable, "-m", "django", "shell", "--settings=tests.settings", "-v0", "-c", script]
    environment = os.environ | {"LINGER_TEST_POSTGRES": "", "OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    print(child.stdout, child.stderr[-1500:])
    assert (child.returncode, child.stdout.count("NOT REFUSED")) == (0, 0)
