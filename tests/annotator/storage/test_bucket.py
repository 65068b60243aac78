"""The bucket's own quirks, against moto."""

from urllib.parse import parse_qs, urlsplit

import pytest
from botocore.exceptions import ClientError

from annotator.downloads.models import Download
from annotator.storage.bucket import BucketStorage
from annotator.studies.videos.library import delete_video
from tests.support.cast import run_jobs, video_rows
from tests.support.downloads import ready
from tests.support.services import S3


@pytest.fixture(scope="module")
def s3():
    server = S3().start().wait_until_ready()
    server.create_bucket()
    yield server
    server.stop()


@pytest.fixture
def bucket(s3, tmp_path):
    """Holds three files, and notes the headers of every request."""
    storage = BucketStorage("linger", s3.url)
    storage.headers = set()
    storage.events = storage.bucket.meta.client.meta.events
    storage.events.register("before-send", lambda request, **_: storage.headers.update(request.headers))
    for key in ("walk/a.mp4", "walk/deep/b.mp4", "walking/c.mp4"):
        (tmp_path / "file").write_bytes(b"film")
        storage.put(tmp_path / "file", key)
    return storage


def test_a_folder_is_stored_and_deleted_without_the_checksums_that_older_stores_refuse(bucket):
    bucket.delete_folder("walk")
    assert list(bucket.keys()) == ["walking/c.mp4"]
    assert "Authorization" in bucket.headers
    assert not [name for name in bucket.headers if "checksum" in name.lower()]


def test_a_file_that_cannot_be_deleted_fails_the_deletion_and_the_others_still_go(bucket):
    def deny(params, **_):
        if params["Key"] == "walk/a.mp4":
            raise ClientError({"Error": {"Code": "AccessDenied"}}, "DeleteObject")

    bucket.events.register("provide-client-params.s3.DeleteObject", deny)
    with pytest.raises(ClientError, match="AccessDenied"):
        bucket.delete_folder("walk")
    assert list(bucket.keys("walk")) == ["walk/a.mp4"]


def test_a_download_is_kept_in_the_bucket_until_its_study_changes(s3, bucket, owner, study, settings):
    options = {"bucket_name": "linger", "endpoint_url": s3.url}
    in_bucket = {"BACKEND": "annotator.storage.bucket.BucketStorage", "OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"default": in_bucket}
    video = video_rows(study, "stroll")
    location = ready(owner, study, "report/")
    assert b"stroll" in owner.get(location).getvalue()
    assert list(bucket.keys(Download.FOLDER)) == [Download.objects.get().key]
    delete_video(video)
    run_jobs()
    assert list(bucket.keys(Download.FOLDER)) == []


def test_addresses_are_signed_for_the_region_and_at_its_own_host(monkeypatch):
    """Signing is arithmetic: nothing is sent."""
    monkeypatch.setenv("AWS_REGION", "eu-north-1")
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    address = urlsplit(BucketStorage("linger", None).signed_url("walk/a.mp4"))
    assert address.netloc == "linger.s3.eu-north-1.amazonaws.com"
    assert "/eu-north-1/s3/" in parse_qs(address.query)["X-Amz-Credential"][0]
