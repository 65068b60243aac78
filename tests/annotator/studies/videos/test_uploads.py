import socket
from datetime import timedelta
from urllib.parse import urlsplit

import httpx
import pytest
from django.urls import reverse
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.storage import media
from annotator.studies.videos import routes
from annotator.studies.videos.jobs import EXPIRE_UPLOADS
from annotator.studies.videos.library import delete_video
from annotator.studies.videos.uploads import add_piece
from tests.support.cast import run_jobs
from tests.support.videos import write_video


@pytest.fixture
def data(tmp_path):
    return write_video(tmp_path / "walk.mp4").read_bytes()


@pytest.fixture
def begin(owner, study):
    def post(size, name="walk.mp4", fingerprint="one"):
        details = {"name": name, "size": size, "fingerprint": fingerprint}
        return owner.post(reverse("api_uploads", args=[study.pk]), details, format="json").json()

    return post


@pytest.fixture
def put(live, monkeypatch):
    monkeypatch.setattr(routes, "MIN_PIECE_BYTES", 100)
    with httpx.Client(base_url=live, trust_env=False, verify=False) as client:
        yield lambda upload, offset, body: client.put(upload["url"], params={"offset": offset}, content=body)


def test_an_upload_goes_on_after_a_dropped_connection(live, put, begin, study, data):
    upload = begin(len(data))
    assert put(upload, 0, data[:1000]).json() == {"received": 1000}
    with socket.create_connection(("127.0.0.1", urlsplit(live).port)) as dropped:
        dropped.sendall(
            f"PUT {upload['url']}?offset=1000 HTTP/1.1\r\nContent-Length: 500\r\n\r\nhalf".encode()
        )

    assert begin(len(data), fingerprint="another")["received"] == 0
    assert begin(len(data))["received"] == 1000
    repeated = put(upload, 0, data[:1000])
    assert (repeated.status_code, repeated.json()["received"]) == (409, 1000)
    put(upload, 1000, data[1000:]).raise_for_status()
    run_jobs()
    video = study.videos.get()
    assert (video.name, video.state, video.released) == ("walk.mp4", "ready", False)
    with media.fetched(video.source_key) as source:
        assert source.read_bytes() == data
    assert not list(media.keys(f"{study.folder}/uploads"))


def test_pieces_must_fit_and_need_the_uploads_token(put, begin):
    upload = begin(1000)
    assert put(upload, 0, bytes(1001)).status_code == 400
    assert put(upload, 0, bytes(5)).status_code == 400
    assert put({"url": "/uploads/unknown"}, 0, bytes(1000)).status_code == 404


def test_of_two_senders_of_one_piece_only_the_first_counts(begin, study, tmp_path):
    begin(1000)
    first, second = study.uploads.get(), study.uploads.get()
    for upload, size in ((first, 300), (second, 400)):
        (tmp_path / "piece").write_bytes(bytes(size))
        assert add_piece(upload, tmp_path / "piece").received == 300
    assert len(list(media.keys())) == 1


def test_a_duplicate_and_a_bad_file_are_explained_and_stop_nothing(put, begin, owner, study, data):
    for name, body in (("notes.mp4", b"not a video"), ("walk.mp4", data), ("copy.mp4", data)):
        put(begin(len(body), name), 0, body)
    run_jobs()
    page = owner.get(reverse("videos", args=[study.pk])).text
    assert "notes.mp4 is not a video" in page
    assert "This is the same video as walk.mp4" in page
    assert study.videos.get().state == "ready"
    delete_video(study.videos.get())
    assert [job.title for job in Job.objects.filter(title__endswith=".mp4")] == [
        "Checking an upload: notes.mp4"
    ]


def test_empty_and_enormous_files_are_refused_before_a_byte_is_sent(begin):
    assert "is empty" in begin(0)["detail"]
    assert "over the limit of 500 GB" in begin(10**12)["detail"]


def test_an_upload_left_for_a_week_is_cleared(put, begin, study):
    put(begin(1000), 0, bytes(500))
    study.uploads.update(touched_at=timezone.now() - timedelta(days=8))
    begin(1000, "recent.mp4")
    EXPIRE_UPLOADS.request(None)
    run_jobs()
    assert [upload.name for upload in study.uploads.all()] == ["recent.mp4"]
    assert not list(media.keys())
