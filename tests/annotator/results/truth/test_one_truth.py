"""Every reader of the truth gives the same, and only work that counts is in it."""

import csv
import re
from pathlib import Path

import pytest
from django.urls import reverse

import annotator
from annotator.results.detection.corpus import corpus_of
from annotator.results.detection.queries import labels_stamp
from annotator.results.highlights.choosing import candidates_of
from annotator.results.truth.editing import save_correction, save_reference
from annotator.work import people
from annotator.work.seats import work_changed
from tests.support.cast import run_jobs
from tests.support.marking import spans, submit
from tests.support.viewings import seconds


def in_seconds(marks):
    return [(mark["start_ms"] / 1000, mark["end_ms"] / 1000) for mark in marks]


def readings(client, video):
    """The truth of a video, as each of its readers has it."""
    study, ids = video.study, [video.study_id, video.pk]
    table = client.get(f"/api/studies/{study.pk}/exports/corrected/").getvalue().decode("utf-8-sig")
    rows = csv.DictReader(table.splitlines())
    return {
        "export": [(float(row["start"]), float(row["end"])) for row in rows if row["start"]],
        "api": in_seconds(client.get(reverse("api_consensus", args=ids)).json()["truth"]),
        "timeline": in_seconds(client.get(reverse("api_timeline", args=ids)).json()["layers"][0]["marks"]),
        "correct": in_seconds(client.get(reverse("correct", args=ids)).context["task"]["marks"]),
        "highlights": seconds(candidates_of(video, {"basis": "consensus", "label": ""}).marks),
        "training": seconds(corpus_of(study).truth[video.name]["engaged"].marked),
    }


def assert_all_read(client, video, expected):
    run_jobs()
    found = readings(client, video)
    assert found == dict.fromkeys(found, expected)


def test_a_lone_annotators_short_marks_are_in_every_reading(owner, video):
    marks = [(1, 1.6), (3, 3.8), (10, 20)]
    submit(video, "ana", *marks)
    assert_all_read(owner, video, marks)


def test_references_the_crowd_corrections_and_private_time_are_layered_alike(owner, video, chunk):
    for name in ("ana", "ben", "cy"):
        submit(chunk, name, (10, 20), (50, 70), (100, 110))
    save_reference(video.chunks.last(), "", spans((150, 170)))
    save_correction(video, spans((5, 25)), spans((12, 18)))
    video.private_stretches = [[60_000, 65_000]]
    video.save()
    assert_all_read(owner, video, [(12, 18), (50, 60), (65, 70), (100, 110), (160, 170)])


def test_a_boundary_between_different_answers_is_kept(owner, study, video):
    for name, second in (("ana", "No"), ("ben", "Maybe")):
        submit(video, name, (0, 10, {"touched": "Yes"}), (10, 18, {"touched": second}))
    run_jobs()
    found = readings(owner, video)
    assert found.pop("training") == [(0, 18)]  # a model learns the label, and not its answers
    assert found == {reader: [(0, 10), (10, 18)] for reader in found}
    figures = owner.get(reverse("api_agreement", args=[study.pk])).json()["figures"]
    assert figures["questions"]["touched"]["same"] == 0.5


@pytest.mark.parametrize("kind", ["rejected", "excluded", "recorder", "practice", "test", "check", "draft"])
def test_work_that_does_not_count_changes_nothing(owner, study, video, chunk, kind):
    def everything():
        run_jobs()
        figures = owner.get(reverse("api_agreement", args=[study.pk])).json()["figures"]
        people_in = list(video.chunks.values_list("submitted", flat=True))
        return readings(owner, video), labels_stamp(study), people_in, figures["annotators"], figures["alpha"]

    submit(chunk, "ana", (10, 20))
    before = everything()
    study.annotators.create(name="other", role="recorder" if kind == "recorder" else "crowd")
    fields = (
        {"state": "working"}
        if kind == "draft"
        else {"purpose": kind}
        if kind in ("practice", "test", "check")
        else {}
    )
    other = submit(video if kind == "recorder" else chunk, "other", (50, 60), **fields)
    people.review([other], "rejected" if kind == "rejected" else "approved")
    people.set_excluded(other.annotator, kind == "excluded")
    if kind == "draft":
        work_changed(study, [video.pk])
    assert everything() == before


def test_only_one_module_asks_the_database_which_work_counts():
    asking = re.compile(r"annotator__excluded|annotator__role")
    sources = Path(annotator.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if asking.search(path.read_text())] == ["counting.py"]


def test_one_corrected_mark_gives_no_figure_for_its_video(owner, study, video):
    save_correction(video, spans((10, 15)), spans((10, 15)))
    for name in ("timelines", "report"):
        [line] = (page := owner.get(reverse(name, args=[study.pk]))).context["lines"]
        assert (line.share, line.model_f1, line.agreement) == (None, None, None)
        assert "0:05 of it looked at" in page.text
