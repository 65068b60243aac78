import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.cast import video_rows


@pytest.fixture
def walk(study):
    return video_rows(study, "walk.mp4")


@pytest.fixture
def api(study):
    return f"/api/studies/{study.pk}/"


@pytest.fixture
def upload(owner, api):
    """Uploads a file through the API, confirms it unless told not to, and gives the import."""

    def send(content, name="marks.csv", confirm=True, **options):
        file = SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
        answer = owner.post(api + "imports/", {"files": [file], **options})
        if confirm:
            answer = owner.post(f"{api}imports/{answer.json()['id']}/confirm/")
        assert answer.status_code in (200, 201), answer.json()
        return answer.json()

    return send
