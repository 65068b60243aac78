import pytest

from annotator.storage import media
from annotator.studies.models.study import engagement_questions
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from tests.support.cast import run_jobs
from tests.support.editor import Tab, mark
from tests.support.videos import numbers_in, write_video


@pytest.fixture
def send(owner, study):
    """Posts the settings form as a browser would, with some fields changed."""
    url = f"/studies/{study.pk}/settings/"

    def post(changes, to=""):
        design = owner.get(url).context["design"]
        forms = [design.form, design.questions.management_form, *design.questions]
        fields = {field.html_name: field.value() for form in forms for field in form} | changes
        sent = {name: value for name, value in fields.items() if value is not None and value is not False}
        response = owner.post(url + to, sent, follow=True)
        study.refresh_from_db()
        return response

    return post


def film(study, tmp_path, name="walk", first=0):
    video, _ = add_video(study, write_video(tmp_path / f"{name}.mp4", 8, first=first), released=True)
    run_jobs()
    video.refresh_from_db()
    return video


def shown(key):
    with media.fetched(key) as path:
        return numbers_in(path)


def test_saving_an_untouched_form_keeps_the_engagement_preset(study, send):
    assert "Saved." in send({}).text
    assert (study.questions, study.min_interval_ms) == (engagement_questions(), 1000)


def test_a_study_can_ask_another_question(study, send):
    blank = {f"question-{number}-text": "" for number in range(3)}
    new = {"question-3-text": "Which dish?", "question-3-choices": "Soup\r\n\r\nStew \r\n"}
    send({"label": "cooking", "min_interval_s": "0.25", **blank, **new})

    assert (study.label, study.min_interval_ms) == ("cooking", 250)
    assert study.questions == [
        {"key": "which_dish", "text": "Which dish?", "choices": ["Soup", "Stew"], "optional": False}
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"overlap_s": 180}, "at most half a chunk"),
        ({"annotators_per_chunk": 0}, "People for each chunk"),
        ({"question-3-text": "Start?"}, "another name"),
        ({"question-3-text": "Touched?"}, "Another question has this column"),
        ({"question-0-choices": "Yes, No"}, "each on a line"),
        ({"question-TOTAL_FORMS": "x"}, "Nothing was saved"),
    ],
)
def test_a_bad_setting_is_explained_and_nothing_is_saved(study, send, changes, reason):
    assert reason in send({"label": "other", **changes}).text
    assert study.label == "engaged"


def test_the_preview_shows_unsaved_markdown_with_markup_as_text(study, send):
    text = (
        "**Look** <script>x</script> [a](javascript:x) [b](https://example.org) ![c](https://example.org/c)"
    )
    page = send({"instructions": text}, to="preview/").text

    assert "<strong>Look</strong> &lt;script&gt;" in page
    assert 'rel="noreferrer" href="https://example.org"' in page
    assert 'href="javascript' not in page
    assert 'src="https' not in page
    assert "Look" not in study.instructions


def test_a_new_chunk_length_spares_videos_on_which_work_has_begun(study, send, tmp_path):
    begun, untouched = film(study, tmp_path, "a"), film(study, tmp_path, "b", first=1000)
    tab = Tab(ticket_path(admit(study)))

    assert "begun on 1 video" in send({"chunk_s": 5, "overlap_s": 2}).text
    run_jobs()
    assert [chunk.interval for chunk in begun.chunks.all()] == [(0, 8000)]
    assert [chunk.interval for chunk in untouched.chunks.all()] == [(0, 5000), (3000, 8000)]
    assert shown(untouched.chunks.last().media_key) == list(range(1045, 1120))
    tab.finish([mark(0, 8000)])


def test_an_example_holds_only_its_seconds_and_goes_when_they_turn_private(study, owner, client, tmp_path):
    video = film(study, tmp_path)
    picked = {"start_ms": 2400, "end_ms": 3100, "caption": "Leaning in"}
    pick = f"/studies/{study.pk}/settings/examples/from/{video.pk}/"
    owner.post(pick, picked)
    run_jobs()
    example, home = study.examples.get(), ticket_path(admit(study))
    assert shown(example.media_key) == list(range(30, 60))
    assert "Leaning in" in client.get(home).text
    assert client.get(f"{home}examples/{example.pk}").status_code == 302

    change_private(video, add=[(3000, 4000)])
    run_jobs()
    assert not media.exists(example.media_key)
    assert client.get(f"{home}examples/{example.pk}").status_code == 404
    assert "partly private" in owner.post(pick, picked).text
