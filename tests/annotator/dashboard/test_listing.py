import pytest
from django.urls import reverse

from annotator.dashboard.jobs import INDEX_STUDY
from annotator.dashboard.lanes import lanes_of
from annotator.dashboard.strips import Strip
from annotator.jobs.attempt import Attempt
from annotator.results.truth.editing import save_correction
from annotator.studies import events
from annotator.studies.models import Label, Video
from annotator.studies.videos.private import change_private
from annotator.web.wording import NOT_OFFERED
from annotator.work import people
from engine.intervals import Intervals
from engine.marks import Track
from tests.support.cast import run_jobs, video_rows
from tests.support.results import three_videos


@pytest.fixture
def listed(viewer, study):
    three_videos(study)
    return lambda **query: viewer.get(reverse("timelines", args=[study.pk]), query)


def names(response):
    return [line.video.name for line in response.context["lines"]]


def moments(response):
    lines = response.context["lines"]
    return [(line.video.name, moment.start_s, moment.texts) for line in lines for moment in line.moments]


def test_videos_are_sorted_and_filtered(listed):
    assert names(listed()) == ["kitchen", "park", "shop"]
    assert names(listed(sort="scenario")) == ["kitchen", "park", "shop"]
    assert names(listed(sort="agreement")) == names(listed(sort="-error")) == ["shop", "kitchen", "park"]
    assert names(listed(sort="-agreement")) == names(listed(sort="error")) == ["kitchen", "shop", "park"]
    assert names(listed(recorder="sam")) == ["park", "shop"]
    assert names(listed(recorder="sam", scenario="town")) == ["shop"]
    assert names(listed(agreement_under="0.8")) == names(listed(model_f1_under="0.5")) == ["shop"]


def test_a_figure_from_training_data_is_footnoted(listed):
    assert "flatters" in listed().text
    assert "flatters" not in listed(recorder="rita").text


def test_a_filter_that_makes_no_sense_is_reported_and_left_out(listed):
    response = listed(recorder="nobody", agreement_under="nan", sort="?", page="x", video="y", q="\0")
    assert names(response) == ["kitchen", "park", "shop"]
    assert f"Recorder: {NOT_OFFERED}" in response.text


def test_search_leads_to_the_moment(listed, study):
    response = listed(q="kettle")
    assert moments(response) == [("kitchen", 10, ["A red kettle"]), ("shop", 0, ["a blue kettle"])]
    kitchen = study.videos.get(name="kitchen")
    assert f'href="{reverse("timeline", args=[study.pk, kitchen.pk])}?t=10.0"' in response.text
    assert moments(listed(q="blue")) == [("shop", 0, ["something blue", "a blue kettle"])]


def test_search_ignores_case_accents_and_the_order_of_words(listed):
    response = listed(q="MENU  cafe")
    assert moments(response) == [("kitchen", 30, ["The Café’s <b>menu</b>"])]
    assert "<b>menu" not in response.text
    assert moments(listed(q="СОБАКА")) == [("kitchen", 50, ["Своя собака"])]


def test_all_words_must_stand_in_one_description(listed):
    for query in ("kettle menu", "%", "_", "yes"):
        assert "No description matches" in listed(q=query).text


def test_search_forgets_work_that_no_longer_counts(listed, study):
    people.set_excluded(study.annotators.get(name="cy"), True)
    run_jobs()
    assert not moments(listed(q="собака"))
    study.annotators.update(excluded=False)
    events.STUDY_CHANGED.announce(study)
    run_jobs()
    assert moments(listed(q="собака"))


def test_search_never_shows_what_was_written_about_private_time(listed, study):
    change_private(study.videos.get(name="kitchen"), add=[(15_000, 18_000)])
    assert names(listed(q="kettle")) == ["shop"]
    events.STUDY_CHANGED.announce(study)
    Attempt.start(INDEX_STUDY.jobs(study=study.pk).first().pk).run()
    assert names(listed(q="kettle")) == ["shop"]
    assert names(listed(q="menu")) == ["kitchen"]


def test_search_finds_a_correction(listed, study):
    mark = {"start_ms": 1000, "end_ms": 4000, "answers": {"description": "a squirrel"}}
    save_correction(study.videos.get(name="park"), [mark], [mark])
    run_jobs()
    assert moments(listed(q="squirrel")) == [("park", 1, ["a squirrel"])]


def test_a_long_list_is_paged(listed, study):
    for number in range(50):
        video_rows(study, f"extra {number:02}", 1000)
    assert names(listed(page=2)) == ["kitchen", "park", "shop"]


def test_a_strip_shows_the_shortest_mark_and_stays_small():
    def drawn(marked):
        video, lanes = Video(duration_ms=10**7), lanes_of([Label(key="x")])
        return Strip(video, lanes, {"x": Track(Intervals(marked), Intervals())}, {}, Intervals(), False).svg

    assert '"marked" d="M1000 0H1001v16H1000z"' in drawn([(5 * 10**6, 5 * 10**6 + 1)])
    assert '"marked" d="M0 0H2000v16H0z"' in drawn((ms, ms + 500) for ms in range(0, 10**7, 1000))
