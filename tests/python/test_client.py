"""The client when things go wrong. A real server answers; only the network's faults are staged."""

import os
from pathlib import Path

import httpx
import pandas as pd
import pytest

import linger
from annotator.jobs.models import Job
from annotator.studies.models import Study, Upload
from annotator.studies.videos.library import add_video
from engine.files import content_hash
from linger import connection
from tests.support.cast import run_jobs, video_rows
from tests.support.videos import write_video


@pytest.fixture
def client(live, owner, monkeypatch):
    """The server has no worker, so jobs run whenever the client waits."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(connection, "RETRY_WAITS_S", (0,))
    monkeypatch.setattr("linger.waiting.sleep", lambda seconds: run_jobs())
    with linger.Client(live, owner.user.new_token()) as client:
        yield client


def test_an_upload_outlasts_a_lost_answer_and_resumes_after_a_break(client, folder, monkeypatch):
    video, offsets, handle = Path("walk.mp4"), [], httpx.HTTPTransport.handle_request
    padding = 5 * 2**20
    with video.open("ab") as file:  # a box that players skip
        file.write((padding + 8).to_bytes(4) + b"free" + os.urandom(padding))

    def faulty(transport, request):
        """The first piece arrives but its answer is lost. Then the network fails for the next."""
        if request.method != "PUT":
            return handle(transport, request)
        offsets.append(int(request.url.params["offset"]))
        if len(offsets) not in (1, 3, 4):
            return handle(transport, request)
        if len(offsets) == 1:
            handle(transport, request).close()
        raise httpx.ReadError("the network is down")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", faulty)
    study, shares = client.create_study("Walks"), []
    with pytest.raises(linger.ServerError, match="the network is down"):
        study.upload(video)
    assert Upload.objects.get().received == 2**20

    Path("notes.mp4").write_text("not a video")
    with pytest.raises(linger.ServerError, match=r"notes\.mp4"):
        study.upload([video, "notes.mp4"], progress=shares.append)
    assert offsets[:5] == [0, 0, 2**20, 2**20, 2**20]
    assert 0.1 < shares[0] < shares[1] < shares[-1] == 1
    assert Study.objects.get().videos.get().content_hash == content_hash(video)

    offsets.clear()
    row = study.upload(video, release=True).iloc[0]
    assert (row.video, row.duration, row.state, row.released, offsets) == ("walk.mp4", 12, "ready", True, [])


def test_chapters_are_joined_by_name_or_id(client, tmp_path):
    study, stored = client.create_study("Walks"), Study.objects.get()
    files = [write_video(tmp_path / f"{name}.mp4", 1, 2, (80, 60), first=ord(name)) for name in "ab"]
    first, _ = (add_video(stored, file).video for file in files)
    with pytest.raises(linger.InputError, match=r"no video 'c\.mp4'"):
        study.join(["b.mp4", "c.mp4"])
    row = study.join(["b.mp4", first.pk], release=True, progress=False).iloc[0]
    assert (row.video, row.duration, row.released, stored.videos.count()) == ("b.mp4", 2, True, 1)


def test_refusals_leave_nothing_behind_and_text_comes_back_as_it_was(client, live, monkeypatch):
    with pytest.raises(linger.ServerError, match="chunk: This cannot be set"):
        client.create_study("Walks", chunk=60)
    assert client.studies().empty
    with pytest.raises(linger.ServerError, match="token is not valid"):
        linger.Client(live, "wrong").studies()

    study = client.create_study("Walks", ["=sit"])
    for name in ("007", "008"):
        video_rows(Study.objects.get(), name, 60_000)
    monkeypatch.setattr(connection, "PAGE_SIZE", 1)
    study.patch(f"videos/{study.videos().id[1]}/", columns={"dose": "NA"})
    marks = pd.DataFrame({"video": ["old"], "annotator": "ann", "start": 1.5, "end": 7.5, "label": "=sit"})
    with pytest.raises(linger.ServerError, match="old"):
        study.import_labels(marks)
    assert study.table("imports/").empty

    study.import_labels(marks, video_names={"old": "008"})
    study.wait()
    assert study.marks(identities=True).iloc[0, :5].tolist() == ["008", "ann", 1.5, 7.5, "=sit"]
    assert study.summary().loc[0, ["video", "share", "dose"]].tolist() == ["008", 0.1, "NA"]
    assert linger.summary(study.consensus()).share.tolist() == [0.1]
    frames = study.table("exports/marks/", to="frames")
    assert frames.time[frames["=sit"] == 1].agg(["min", "max"]).tolist() == pytest.approx(
        [1.5, 7.5], abs=0.07
    )

    Job.objects.create(key="x", title="Training", study_id=study.id, state="failed", error="No memory.")
    with pytest.raises(linger.ServerError, match="Training: No memory"):
        study.wait()
