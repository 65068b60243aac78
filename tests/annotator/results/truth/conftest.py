import pytest

from tests.support.cast import video_rows


@pytest.fixture
def video(study):
    """Two chunks, 0 to 160 s and 140 to 300 s, for three people each."""
    study.annotators_per_chunk = 3
    study.save()
    return video_rows(study)


@pytest.fixture
def chunk(video):
    return video.chunks.first()
