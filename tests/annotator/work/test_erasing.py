import pytest

from annotator.work.erasing import erase_identity, replacing
from annotator.work.people import review
from tests.support.editor import ANSWERS, mark


@pytest.mark.parametrize(
    ("name", "text", "reworded"),
    [
        ("Ann Berg", "I am ann  berg.", "I am annotator-001."),
        ("Ann Berg", "2024_AnnBerg_tea.mp4", "2024_annotator-001_tea.mp4"),
        ("Ann", "Anna gave Ann Lund's cup to Ann", "Anna gave Ann Lund's cup to annotator-001"),
        ("Mark", "Mark saw a mark", "annotator-001 saw a mark"),
        ("Mark", "mark-1.mp4", "annotator-001-1.mp4"),
        ("P01", "P010 and p01", "P010 and annotator-001"),
        ("Åsa (lab)", "ÅSA LAB", "annotator-001"),
    ],
)
def test_a_name_is_found_however_it_is_spelt_and_other_words_stay(name, text, reworded):
    assert replacing({name}, "annotator-001", {"Ann Lund"})(text) == reworded


def test_an_id_leaves_answers_reasons_and_file_names_whoever_typed_it(study, video, person):
    study.videos.update(name="walk of 5f3a9c1e.mp4", columns={"filmed with": "5f3a9c1e"})
    tabs = [person("link:5f3a9c1e"), person("Kim")]
    done = [tab.assignment for tab in tabs]
    for tab in tabs:
        tab.finish([mark(0, 1000, **ANSWERS | {"description": "a cup, says 5F3A9C1E"})])
    review(done, "approved", "Like 5f3a9c1e")

    erase_identity(done[0].annotator)
    for each in done:
        each.refresh_from_db()
        assert each.marks == [mark(0, 1000, **ANSWERS | {"description": "a cup, says annotator-001"})]
        assert each.review_reason == "Like annotator-001"
    video.refresh_from_db()
    assert (video.name, video.columns) == ("walk of annotator-001.mp4", {"filmed with": "annotator-001"})


def test_a_name_of_one_letter_spoils_no_text(video, person):
    tab = person("a")
    done = tab.assignment
    tab.finish([mark(0, 1000)])
    erase_identity(done.annotator)
    done.refresh_from_db()
    assert (done.annotator.identity, done.marks) == ("", [mark(0, 1000)])
