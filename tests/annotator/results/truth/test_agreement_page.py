"""The page on agreement, and the moments behind its cells."""

import html
import re
from datetime import UTC, datetime, timedelta

from django.urls import reverse

from annotator.results.truth.editing import save_correction
from annotator.results.truth.queries import stored_agreement
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import code, marked, submit
from tests.support.schemes import WALKS, set_scheme


def links(page, part):
    return [html.unescape(link) for link in re.findall(r'href="([^"]*)"', page) if part in link]


def test_a_cell_leads_to_the_video_at_its_moments(owner, viewer, study):
    set_scheme(study, *WALKS)
    video = video_rows(study, duration_ms=120_000)
    code(video, "p1", ("walking", 0, 30), ("waiting", 30, 60), ("glance", 70))
    code(video, "p2", ("walking", 0, 42), ("waiting", 42, 60))
    study.annotators.filter(name="p1").update(identity="Ann <Lee>")
    run_jobs()
    address = reverse("agreement", args=[study.pk])
    page = owner.get(address).text
    assert "2 annotators coded 1 video (2.0 min), all of it at least twice." in page
    assert "Ann &lt;Lee&gt;" in page

    [cell] = links(page, "given=")
    moments = owner.get(cell).text
    assert "waiting against walking: 12 s in 1 video" in moments
    assert "Ann &lt;Lee&gt;: waiting; p2: walking" in moments
    timeline = reverse("timeline", args=[study.pk, video.pk])
    assert links(moments, timeline)[0] == f"{timeline}?t=30.0&from=20&to=52&label=waiting"
    assert "1 point" in owner.get(links(page, "moments/?label=glance")[0]).text
    assert "Lee" not in viewer.get(address).text + viewer.get(cell).text

    before = stored_agreement(study)
    save_correction(video, [{"start_ms": 0, "end_ms": 120_000}], marked(("walking", 0, 60)))
    run_jobs()
    assert stored_agreement(study) == before
    assert "12 s in 1 video" in owner.get(cell).text

    change_private(video, add=[(25_000, 40_000)])
    assert "2.0 s in 1 video" in owner.get(cell).text
    for query in ("?label=gone&coder=a&coder=b", "?given=&given=", "?label=walking&coder=%00&coder=x&page=9"):
        assert owner.get(reverse("moments", args=[study.pk]) + query).status_code == 200


def test_drift_follows_the_week_in_which_the_last_coder_finished(owner, study):
    monday, starts_s = datetime(2026, 3, 2, 12, tzinfo=UTC), range(0, 120, 20)
    for name, days, late_s in (("a", 6, 0), ("b", 14, 5), ("imported", 30, 9)):
        video = video_rows(study, name, 120_000)
        fields = {"snapshot": None} if name == "imported" else {}
        submit(video, "ann", *((s, s + 10) for s in starts_s), submitted_at=monday, **fields)
        marks = ((s + late_s, s + late_s + 10) for s in starts_s)
        submit(video, "ben", *marks, submitted_at=monday + timedelta(days), **fields)
    run_jobs()
    weeks = stored_agreement(study)["weeks"]
    assert {day: round(week["kappa"], 6) for day, week in weeks.items()} == {"2026-03-02": 1, "2026-03-16": 0}
    page = owner.get(reverse("agreement", args=[study.pk])).text
    assert "Week beginning" in page
    assert ">16 Mar<" in page
