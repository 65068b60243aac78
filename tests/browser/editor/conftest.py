import pytest

from annotator.studies.videos.library import add_video
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from engine.scheme import Kind, LabelSpec
from tests.support.cast import run_jobs
from tests.support.editor import EditorPage
from tests.support.schemes import set_scheme
from tests.support.videos import write_video


@pytest.fixture(scope="session")
def numbered_film(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("editor") / "walk.mp4", seconds=18)


@pytest.fixture
def video(live, study, numbered_film):
    """Its chunks are 0-10 s and 8-18 s. The second, frames 120 to 269, is handed out first."""
    study.chunk_s, study.overlap_s, study.must_watch = 10, 2, False
    study.save()
    video, _ = add_video(study, numbered_film, released=True, recorder="ann")
    run_jobs()
    video.chunks.filter(start_ms=8000).update(priority=1)
    video.refresh_from_db()
    return video


@pytest.fixture
def link(live, study, video):
    return live + ticket_path(admit(study))


@pytest.fixture
def editor(new_page, link):
    return EditorPage(new_page()).begin(link)


@pytest.fixture
def scheme(study):
    """Walking (w), waiting (s) and handling (e) as a group, talking (t) and the point glance (g)."""
    hand = {"key": "hand", "text": "Which hand?", "choices": ["Left", "Right"], "optional": False}
    set_scheme(
        study,
        LabelSpec("walking", group="activity", hotkey="w"),
        LabelSpec("waiting", group="activity", hotkey="s"),
        LabelSpec("handling", group="activity", hotkey="e", questions=[hand]),
        LabelSpec("talking", hotkey="t"),
        LabelSpec("glance", Kind.POINT, hotkey="g"),
    )


@pytest.fixture
def coder(scheme, editor):
    return editor
