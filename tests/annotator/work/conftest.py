import pytest

from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from tests.support.cast import video_rows
from tests.support.editor import Tab


@pytest.fixture
def video(study):
    """Two chunks, 0-160 s and 140-300 s, for two people each."""
    study.annotators_per_chunk = 2
    study.save()
    return video_rows(study)


@pytest.fixture
def person(study):
    """Someone new, who has pressed Begin on their personal link."""
    return lambda *identity, **terms: Tab(ticket_path(admit(study, *identity, **terms)))
