import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.storage import media
from annotator.studies.design.serializers import describe_scheme
from annotator.studies.design.settings import save_design
from annotator.studies.models.study import engagement_questions
from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from tests.support.cast import film_key, run_jobs, video_rows
from tests.support.editor import Tab, mark
from tests.support.forms import form_in, form_on
from tests.support.schemes import set_scheme
from tests.support.videos import numbers_in, write_video


def typed(*labels, removed=()):
    """The field that the page's script fills."""
    return {"scheme": json.dumps({"labels": labels, "removed": removed})}


def labels_of(study):
    return describe_scheme(study.read_scheme())["labels"]


@pytest.fixture
def send(owner, study):
    """Posts the settings form as a browser would, with some fields changed."""

    def post(changes, button="Save"):
        response = form_on(owner, f"/studies/{study.pk}/settings/", button).send(follow=True, **changes)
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
    assert "Saved." in send(typed(*labels_of(study))).text
    assert (study.scheme.only.questions, study.scheme.only.shortest_ms) == (engagement_questions(), 1000)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"overlap_s": 180}, "at most half a chunk"),
        ({"annotators_per_chunk": 0}, "People for each chunk"),
        ({"scheme": "{"}, "could not be read"),
        (typed({"name": "a", "shortest_ms": 60_000}) | {"chunk_s": 100}, "at most half a chunk"),
        (typed({"name": "a", "questions": [{"choices": ["Yes", "No"]}]}), "Choices need a question"),
    ],
)
def test_a_bad_setting_is_explained_and_nothing_is_saved(study, send, changes, reason):
    page = send({"name": "Other", **changes}).text

    assert "Nothing was saved" in page
    assert reason in page
    assert (study.name, study.scheme.keys) == ("Walks", ["engaged"])


def test_two_owners_who_change_different_things_both_keep_their_changes(owner, study):
    set_scheme(study, "sit", "stand", "walk")
    first, second = (form_on(owner, f"/studies/{study.pk}/settings/", "Save") for _ in range(2))
    sit, stand, walk = labels_of(study)
    second.send(consent="I agree.", **typed(sit | {"hotkey": "1"}, stand, walk, {"name": "lie"}))
    first.send(chunk_s=100, **typed(sit, stand | {"hotkey": "2"}, removed=["walk"]))

    study.refresh_from_db()
    assert (study.consent, study.chunk_s) == ("I agree.", 100)
    assert [(label.key, label.hotkey) for label in study.scheme] == [
        ("sit", "1"),
        ("stand", "2"),
        ("lie", "l"),
    ]


def test_a_label_that_another_owner_changed_is_replaced_only_after_a_warning(owner, study):
    first, second = (form_on(owner, f"/studies/{study.pk}/settings/", "Save") for _ in range(2))
    [engaged] = labels_of(study)
    second.send(**typed(engaged | {"description": "Theirs"}))
    mine = typed(engaged | {"description": "Mine"})
    warning = first.send(**mine)

    assert "Someone else changed “Engaged”" in warning.text
    assert warning.context["data"]["typed"]["labels"][0]["description"] == "Mine"
    assert study.labels.get().description == "Theirs"
    form_in(owner, warning, "Save").send(**mine)
    assert study.labels.get().description == "Mine"


def test_the_preview_has_the_unsaved_labels(study, send):
    video_rows(study)
    page = send(
        typed({"name": "sit", "description": "On a chair"}, {"name": "nod", "kind": "point"}), "Preview"
    )

    assert [label["name"] for label in page.context["task"]["labels"]] == ["sit", "nod"]
    assert "On a chair" in page.text
    assert study.scheme.keys == ["engaged"]


def test_the_preview_shows_unsaved_markdown_with_markup_as_text(study, send):
    text = (
        "**Look** <script>x</script> [a](javascript:x) [b](https://example.org) ![c](https://example.org/c)"
    )
    page = send({"instructions": text}, "Preview").text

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
    assert shown(film_key(untouched.chunks.last())) == list(range(1045, 1120))
    tab.finish([mark(0, 8000)])


def test_an_example_holds_only_its_seconds_and_goes_when_they_turn_private(study, owner, client, tmp_path):
    video = film(study, tmp_path)
    picked = {"start_ms": 2400, "end_ms": 3100, "caption": "Leaning in"}
    pick = f"/studies/{study.pk}/settings/examples/from/{video.pk}/"
    owner.post(pick, picked)
    run_jobs()
    example, home = study.examples.get(), ticket_path(admit(study))
    assert shown(key := film_key(example)) == list(range(30, 60))
    assert "Leaning in" in client.get(home).text
    assert client.get(f"{home}examples/{example.pk}").status_code == 302

    change_private(video, add=[(3000, 4000)])
    run_jobs()
    assert not media.exists(key)
    assert client.get(f"{home}examples/{example.pk}").status_code == 404
    assert "partly private" in owner.post(pick, picked).text


def test_a_setting_that_changes_no_film_costs_no_query_for_each_video(study):
    def queries_to_save():
        with CaptureQueriesContext(connection) as queries:
            save_design(study)
        return len(queries)

    video_rows(study)
    save_design(study)  # later saves share its jobs
    few = queries_to_save()
    for number in range(3):
        video_rows(study, f"walk {number}")
    assert queries_to_save() == few
