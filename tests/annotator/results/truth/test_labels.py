"""Results in a study of several labels, and when its scheme changes under them."""

import csv
from itertools import groupby

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.results.truth.editing import save_correction
from annotator.results.truth.queries import current_truth, stored_agreement, stored_truth
from annotator.studies.design import labels
from benchmarks.support.crowds import coded_scheme
from engine.scheme import LabelSpec
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import code, marked, spans
from tests.support.schemes import WALKS, change_label, set_scheme
from tests.support.viewings import seconds

NAMES = ("ana", "ben", "cy")


@pytest.fixture
def walk(study):
    """One chunk of two minutes, for three people."""
    set_scheme(study, *WALKS)
    study.annotators_per_chunk = 3
    study.save()
    return video_rows(study, duration_ms=120_000)


def truth(video):
    """The truth by label, in seconds. Also checks that computing it afresh gives what the jobs store."""

    def read(results):
        of_video = results.get(video.pk, {})
        return {key: [(a / 1000, b / 1000) for a, b, *_ in result.events] for key, result in of_video.items()}

    at_once = read(current_truth([video]))
    run_jobs()
    assert read(stored_truth([video])) == at_once
    return at_once


def test_each_label_has_its_own_consensus_and_points_match_within_a_second(viewer, study, walk):
    for name, glance_s in zip(NAMES, (50, 50.4, 50.8), strict=True):
        code(walk, name, ("walking", 0, 30), ("waiting", 30, 60), ("glance", glance_s))
    found = {"walking": [(0, 30)], "waiting": [(30, 60)], "handling": [], "glance": [(50.4, 50.4)]}
    assert truth(walk) == found

    url = reverse("api_consensus", args=[study.pk, walk.pk])
    answer = viewer.get(url).json()
    assert "truth" not in answer
    assert {key: label["agreement"] for key, label in answer["labels"].items()} == {
        "walking": 1,
        "waiting": 1,
        "handling": None,
        "glance": 1,
    }
    assert viewer.get(url, {"label": "Glance"}).json()["consensus"][0]["people"] == 3
    assert "Its labels are" in viewer.get(url, {"label": "running"}).json()["detail"]


def test_a_group_never_overlaps_in_the_consensus_or_under_a_correction(walk):
    code(walk, "ana", ("walking", 0, 30), ("waiting", 30, 60))
    code(walk, "ben", ("walking", 0, 40), ("waiting", 40, 60))
    found = truth(walk)
    assert 30 <= found["walking"][0][1] == found["waiting"][0][0] <= 40

    save_correction(walk, marked(("handling", 10, 20)), marked(("handling", 10, 20)))
    found = truth(walk)
    assert (found["handling"], found["walking"][0], found["walking"][1][0]) == ([(10, 20)], (0, 10), 20)


def test_a_groups_consensus_is_what_the_command_makes_of_the_marks(owner, study, linger, tmp_path):
    def rows(table):
        return sorted(
            (row["label"], row["start"], row["end"])
            for row in csv.DictReader(table.splitlines())
            if row["start"]
        )

    def export(what):
        return owner.get(f"/api/studies/{study.pk}/exports/{what}/").getvalue().decode("utf-8-sig")

    viewings, durations = coded_scheme(videos=1, labels=3, people=3, events=40)
    set_scheme(study, *(LabelSpec(f"label{number:02}", group="all") for number in range(3)))
    video = video_rows(study, duration_ms=sum(durations.values()))
    for name, theirs in groupby(viewings, lambda viewing: viewing.annotator):
        code(video, name, *((each.label, *times) for each in theirs for times in seconds(each.marks)))
    (tmp_path / "marks.csv").write_text(export("marks"))
    expected = rows(linger("consensus", tmp_path / "marks.csv", "--exclusive", "all").stdout)
    assert len(expected) > 30
    assert rows(export("consensus")) == expected
    run_jobs()
    assert rows(export("consensus")) == expected


def test_a_correction_overrules_only_its_own_label(owner, study, walk):
    code(walk, "ana", ("walking", 0, 30), ("glance", 10))
    url = reverse("api_correction", args=[study.pk, walk.pk])
    body = {"stretches": marked(("glance", 5, 25)), "marks": marked(("glance", 20))}
    assert owner.put(url, body, format="json").status_code == 200
    assert (truth(walk)["glance"], truth(walk)["walking"]) == ([(20, 20)], [(0, 30)])

    stray = owner.put(url, body | {"marks": marked(("walking", 6, 8))}, format="json")
    assert "stretch of its label" in stray.json()["detail"]
    owner.put(url, {"stretches": spans((0, 120)), "marks": []}, format="json")
    assert not any(truth(walk).values())


def test_a_label_added_later_is_unseen_in_earlier_work_and_wants_its_own_people(study, walk):
    for name in NAMES:
        code(walk, name, ("walking", 0, 30))
    labels.add_labels(study, [LabelSpec("talking")])
    assert "talking" not in truth(walk)
    assert walk.chunks.get().wanted == 6

    code(walk, "di", ("walking", 0, 30), ("talking", 10, 20))
    change_label(study, "talking", description="Any change to the study")
    assert walk.chunks.get().wanted == 6
    assert truth(walk)["talking"] == [(10, 20)]
    assert stored_agreement(study)["labels"]["talking"]["alpha"] is None

    change_label(study, "talking", retired=True)
    assert truth(walk)["talking"] == [(10, 20)]
    assert walk.chunks.get().wanted <= 4


def test_a_new_name_or_shortest_length_changes_no_result(study, walk):
    for name in NAMES:
        code(walk, name, ("walking", 0, 0.6), ("walking", 10, 30))
    before = truth(walk)
    change_label(study, "walking", name="strolling", shortest_ms=5000)
    assert truth(walk) == before
    assert before["walking"] == [(0, 0.6), (10, 30)]


def test_merging_a_corrected_label_keeps_the_other_labels_consensus(study, walk):
    for name in NAMES:
        code(walk, name, ("waiting", 10, 20), ("handling", 30, 40), ("handling", 80, 90))
    run_jobs()
    save_correction(walk, marked(("waiting", 0, 60)), marked(("waiting", 12, 22)))
    change_label(study, "waiting", merge_into="handling")
    assert truth(walk) == {"walking": [], "handling": [(12, 22), (30, 40), (80, 90)], "glance": []}


def test_merging_into_a_corrected_label_keeps_checks_and_work_that_has_just_come_in(study, walk):
    save_correction(walk, marked(("handling", 0, 60)), marked(("handling", 30, 40)))
    study.read_scheme().use(["waiting"])
    check = {"role": "starter", "version": 1, "labels": ["waiting"], "start_ms": 0, "end_ms": 12_000}
    walk.spot_checks.create(**check, marks=[marked(("waiting", 2, 5))[0] | {"answers": {}}])
    change_label(study, "waiting", merge_into="handling")
    assert truth(walk)["handling"] == [(2, 5), (30, 40)]
    code(walk, "ann", ("walking", 45, 50))
    change_label(study, "walking", merge_into="handling")
    assert truth(walk)["handling"] == [(2, 5), (30, 40), (45, 50)]


def test_a_chunk_wants_as_many_people_as_its_least_certain_label(study, walk):
    study.annotators_per_chunk, study.stop_early = 10, True
    study.save()
    other = video_rows(study, "other", 120_000)
    for number, name in enumerate(NAMES):
        code(walk, name, ("walking", 0, 30), ("glance", 50))
        code(other, name, ("walking", 0, 30), ("glance", 50 + 10 * number))
    run_jobs()
    assert (walk.chunks.get().wanted, other.chunks.get().wanted) == (3, 4)


def test_a_profile_and_its_flags_name_the_label(owner, study, walk):
    for video in (walk, video_rows(study, "other", 120_000)):
        for name in NAMES:
            code(video, name, ("walking", 0, 30), ("glance", 50))
        code(video, "odd", ("handling", 0, 120), ("glance", 50))
    run_jobs()
    profile = study.annotators.get(name="odd").profile
    assert {key: label["agreement"] for key, label in profile.labels.items()} == {
        "walking": 0,
        "waiting": None,
        "handling": 0,
        "glance": 1,
    }
    page = owner.get(reverse("annotator", args=[study.pk, profile.pk])).text
    assert "Marks 100% more of the video as “handling” than the others do on average." in page
    assert "Marked 100% of the chunk as “handling”, where the others marked 0%." in page
    assert [each.profile.flags for each in study.annotators.exclude(name="odd")] == [[], [], []]


@pytest.mark.parametrize("count", [0, 12])
def test_pages_take_the_same_queries_for_any_number_of_labels(owner, study, count):
    def query_counts(video):
        urls = [reverse(name, args=[study.pk]) for name in ("agreement", "annotators", "api_consensus_list")]
        counts = []
        for url in (*urls, reverse("correct", args=[study.pk, video.pk])):
            with CaptureQueriesContext(connection) as queries:
                assert owner.get(url).status_code == 200
            counts.append(len(queries))
        return counts

    set_scheme(study, *(f"label {number}" for number in range(count)))
    video = video_rows(study)
    for name in NAMES if count else ():
        code(video, name, ("label_0", 0, 30), ("label_1", 10, 20))
    run_jobs()
    few = query_counts(video)
    labels.add_labels(study, [LabelSpec(f"more {number}") for number in range(8)])
    run_jobs()
    assert query_counts(video) == few
