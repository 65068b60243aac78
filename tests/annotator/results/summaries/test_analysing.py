import csv

import pytest
from click.testing import CliRunner
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.cli.labels import summary
from annotator.results.truth.editing import save_correction
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import code, marked, spans
from tests.support.schemes import WALKS, change_label, set_scheme


def add_coded(study, name, condition, end_s):
    video = video_rows(study, name, 120_000, columns={"condition": condition})
    for coder in ("ana", "ben"):
        code(video, coder, ("walking", 10, end_s), ("waiting", end_s, 90), ("glance", 5))
    return video


@pytest.fixture
def videos(study):
    set_scheme(study, *WALKS)
    study.columns.create(name="condition")
    made = [
        add_coded(study, *case) for case in (("a", "<drug>", 20), ("b", "<drug>", 40), ("c", "saline", 70))
    ]
    run_jobs()
    return made


def get(client, study, name, **query):
    return client.get(reverse(name, args=[study.pk]), query)


def rows(client, study, name="api_summary", **query):
    return list(csv.DictReader(get(client, study, name, **query).text.splitlines()))


def test_the_tables_are_those_of_the_command_on_the_exported_truth(owner, study, videos, tmp_path):
    save_correction(videos[0], spans((0, 30)), marked(("walking", 2, 4), ("walking", 10, 20)))
    change_private(videos[1], add=[(15_000, 25_000)])
    change_label(study, "walking", name="on foot")
    code(videos[2], "cy", ("walking", 10, 70), ("waiting", 70, 90))  # no job has taken this in
    for what in ("corrected", "videos"):
        (tmp_path / f"{what}.csv").write_bytes(
            owner.get(reverse("api_export", args=[study.pk, what])).content
        )
    files = [str(tmp_path / "corrected.csv"), "--videos", str(tmp_path / "videos.csv")]
    group = ["--transitions", "--exclusive", "on foot,waiting,handling"]
    for name, query, options in (
        ("summary", {}, []),
        ("summary", {"bin": 50}, ["--bin", "50"]),
        ("transitions", {}, group),
    ):
        printed = CliRunner().invoke(summary, files + options).stdout
        assert get(owner, study, f"api_{name}", **query).text == printed
        assert get(owner, study, f"{name}_csv", **query).text == printed

    found = rows(owner, study, label="on foot", where="condition=<drug>")
    assert [(row["video"], row["count"], row["total_s"], row["latency_s"]) for row in found] == [
        ("a", "2", "12.0", "2.0"),
        ("b", "2", "20.0", "10.0"),
    ]
    each = rows(owner, study, label="on foot", each="true", where="condition=<drug>")
    assert [(row["annotator"], row["count"]) for row in each[:2]] == [("ana", "1"), ("ben", "1")]
    assert {row["video"] for row in rows(owner, study, annotator="cy")} == {"c"}


def test_the_page_compares_conditions(viewer, study, videos):
    page = get(viewer, study, "analyse", measure="total_s").text
    assert '<td>&lt;drug&gt;</td><td class="number">2</td><td class="number">1 ± 0</td>' in page
    assert ">20 ± 14.1<" in page
    assert "<title>c: 60</title>" in page
    assert "<drug>" not in page
    assert "Only part of" not in page
    binned = get(viewer, study, "analyse", measure="total_s", bin=60, label="walking").text
    assert "<title>saline: 50</title>" in binned
    assert "<title>saline: 10</title>" in binned

    change_private(videos[1], add=[(15_000, 25_000)])
    assert "Only part of 1 video has been seen (b)" in get(viewer, study, "analyse").text
    for query, status in (({"bin": 0}, 400), ({"label": "x"}, 400), ({"annotator": "x"}, 404)):
        assert get(viewer, study, "analyse", **query).status_code == status
    blank = dict.fromkeys(("annotator", "label", "by", "bin", "where", "measure"), "")
    assert get(viewer, study, "analyse", **blank).status_code == 200


def test_pages_take_the_same_queries_for_more_videos(owner, study, videos):
    def counts():
        found = []
        for name, query in (("analyse", {}), ("reconcile", {}), ("moments", {"given": ["walking", ""]})):
            with CaptureQueriesContext(connection) as queries:
                assert get(owner, study, name, **query).status_code == 200
            found.append(len(queries))
        return found

    few = counts()
    for name in "defg":
        add_coded(study, name, name, 30)
    run_jobs()
    assert counts() == few
