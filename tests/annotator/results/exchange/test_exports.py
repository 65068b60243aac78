import re
import shlex

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.demo.annotators import crowd_viewings, make_crowd, recorder_viewing
from annotator.demo.script import plan_corpus
from annotator.results.detection.models import Choice
from annotator.results.truth.editing import save_correction
from annotator.studies.lifecycle import create_study
from annotator.work import people
from annotator.work.models import Assignment
from engine.formats.bundle import Bundle
from engine.formats.registry import WRITERS, labels_bytes
from tests.support.cast import run_jobs, video_rows
from tests.support.label_files import brief, read
from tests.support.schemes import WALKS, change_label, set_scheme

MARKS = "video,annotator,start,end,what\nwalk,Zoë,10,20,=1+1\nwalk,prolific:5f1,10,20,\n"


def spans(content):
    return [(v.video, v.seen, [mark[:3] for mark in v.marks]) for v in read(content)]


@pytest.fixture
def labelled(study, upload):
    """A simulated crowd's chunks, with a recorder, rejected work, private time and a correction."""
    walks, crowd, viewings = plan_corpus(minutes=18, seed=1, recorders=3, walks_each=1), make_crowd(6), []
    for walk in walks:
        video = video_rows(study, walk.info.name, walk.duration_ms, private_stretches=[[40_000, 65_000]])
        viewings += [*crowd_viewings(walk, crowd), recorder_viewing(walk)]
    upload(labels_bytes(Bundle.of(viewings), "csv"))
    people.review(Assignment.objects.order_by("pk")[:2], Assignment.Review.REJECTED)
    save_correction(video, [{"start_ms": 0, "end_ms": 30_000}], [{"start_ms": 5000, "end_ms": 6000}])


@pytest.mark.parametrize("rule", ["weighted", "majority"])
def test_the_command_gives_the_apps_consensus(study, owner, api, labelled, linger, tmp_path, rule):
    change_label(study, "engaged", shortest_ms=2500)  # binds the editor, and drops nothing from a consensus
    study.consensus_rule = rule
    study.save()
    before_the_jobs = owner.get(api + "exports/consensus/").content
    run_jobs()
    assert owner.get(api + "exports/consensus/").content == before_the_jobs
    assert sum(len(marks) for *_, marks in spans(before_the_jobs)) > 10

    (tmp_path / "videos").write_bytes(owner.get(api + "exports/videos/").content)
    options = "--videos", tmp_path / "videos", "--rule", rule
    for query in ({}, {"identities": True}, {"to": "elan"}, {"to": "activitynet"}):
        (tmp_path / "marks").write_bytes(owner.get(api + "exports/marks/", query).content)
        assert spans(linger("consensus", tmp_path / "marks", *options).stdout) == spans(before_the_jobs)


def test_marks_move_to_another_study_unchanged(study, owner, api, labelled):
    exported = owner.get(api + "exports/marks/").content
    other = create_study("Copy", owner.user)
    for video in study.videos.all():
        video_rows(other, video.name, video.duration_ms)
    page = owner.post(f"/studies/{other.pk}/files/", {"files": [SimpleUploadedFile("m.csv", exported)]}).url
    owner.post(page, {"action": "confirm"})
    assert owner.get(f"/api/studies/{other.pk}/exports/marks/").content == exported


def test_private_time_is_left_out_and_corrections_are_applied(owner, api, labelled):
    for what in ("marks", "consensus", "corrected"):
        for viewing in read(owner.get(f"{api}exports/{what}/").content):
            assert viewing.seen.end_ms <= 40_000 or viewing.seen.start_ms >= 65_000
    assert b",5.0,6.0," in owner.get(api + "exports/corrected/").content


def test_only_an_owner_who_asks_gets_identities(owner, viewer, api, walk, upload):
    upload(MARKS)
    assert [v.annotator for v in read(owner.get(api + "exports/marks/").content)] == [
        "annotator-001",
        "annotator-002",
    ]
    assert b"prolific:5f1" in owner.get(api + "exports/marks/?identities=true").content
    assert viewer.get(api + "exports/marks/?identities=true").status_code == 403


def test_a_download_opens_in_a_spreadsheet_as_text(study, owner, walk, upload):
    upload(MARKS)
    answer = owner.get(f"/studies/{study.pk}/files/exports/marks/?to=csv&video_id=&identities=true")
    assert answer["Content-Disposition"] == 'attachment; filename="walks-marks.csv"'
    assert answer.content.startswith(b"\xef\xbb\xbf")
    assert b",'=1+1" in answer.content
    assert read(answer.content)[0].marks[0].answers == {"what": "=1+1"}


@pytest.fixture
def predicted(study, walk):
    model = study.trained_models.create(method="context", ready=True)
    model.predictions.create(video=walk, label="engaged", marks=[[1500, 9000, 0.75]], scores=b"")
    Choice.objects.create(study=study, model=model)
    return model


@pytest.mark.parametrize("to", WRITERS)
def test_predictions_in_every_format(viewer, api, walk, predicted, to):
    answer = viewer.get(api + "exports/predictions/", {"to": to, "video_id": walk.pk})
    assert WRITERS[to].extension in answer["Content-Disposition"]
    if to == "frames":
        assert answer.content.count(b",1\n") == 7.5 * walk.fps - 0.5
    elif to == "vtt":
        assert b"00:00:01.500 --> 00:00:09.000" in answer.content
    else:
        assert brief(read(answer.content)) == [("walk.mp4", predicted.title, "engaged", [(1500, 9000)])]


def test_side_by_side_has_a_tier_for_each_annotator_the_consensus_and_each_model(
    owner, api, predicted, upload
):
    upload(MARKS)
    viewings = read(owner.get(api + "exports/everything/?to=elan").content)
    assert [v.annotator for v in viewings] == ["annotator-001", "annotator-002", "consensus", predicted.title]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("predictions/", 400),
        ("videos/?to=elan", 400),
        ("marks/?to=pdf", 400),
        ("marks/?video_id=999", 404),
        ("x/", 404),
    ],
)
def test_what_cannot_be_exported_is_refused(owner, api, walk, path, status):
    assert owner.get(f"{api}exports/{path}").status_code == status


SEVERAL = """video,annotator,start,end,label,zone,how
walk,ann,1,2,walking,b,fast
walk,ann,2,3,waiting,,
walk,ann,5,5,glance,,
walk,ben,1,2,walking,b,fast
"""


def test_a_label_that_was_added_later_is_unseen_in_every_format(study, owner, api, walk, upload):
    upload("video,annotator,start,end,label\nwalk,cy,1,2,engaged")
    upload(SEVERAL)
    for to in ("csv", "elan", "activitynet"):
        viewings = read(owner.get(api + "exports/marks/", {"to": to, "identities": True}).content)
        assert sorted((viewing.annotator, viewing.label) for viewing in viewings) == [
            *((name, label) for name in ("ann", "ben") for label in ("glance", "waiting", "walking")),
            ("cy", "engaged"),
        ]


def test_results_are_exported_for_every_label_or_for_one(study, owner, api, walk, upload):
    set_scheme(study, *WALKS)
    upload(SEVERAL + "walk,ben,5.2,5.2,glance,,\nwalk,ben,2,3,waiting,,")
    assert [row[2:] for row in brief(read(owner.get(api + "exports/consensus/").content))] == [
        ("walking", [(1000, 2000)]),
        ("waiting", [(2000, 3000)]),
        ("glance", [(5100, 5100)]),
    ]
    assert {viewing.label for viewing in read(owner.get(api + "exports/marks/?label=glance").content)} == {
        "glance"
    }
    tiers = re.findall(
        r'TIER_ID="([^/"]*)"', owner.get(f"{api}exports/marks/?to=elan&video_id={walk.pk}").text
    )
    assert tiers == [f"annotator-00{n}: {subject}" for n in (1, 2) for subject in ("activity", "glance")]
    assert "--exclusive walking,waiting,handling" in owner.get(f"/studies/{study.pk}/files/").text


def test_columns_and_videos_have_one_order_on_every_database(study, owner, api, walk, upload):
    for name in ("b.mp4", "a b.mp4", "Z.mp4", "aa.mp4"):
        video_rows(study, name)
    upload("video,start,end,zone,mood,clarity,touched\nwalk,1,2,a,calm,Subtle,Yes")
    header = owner.get(api + "exports/marks/").text.splitlines()[0]
    assert header.endswith(",touched,clarity,mood,zone")
    names = [line.split(",")[0] for line in owner.get(api + "exports/videos/").text.splitlines()[1:]]
    assert names == ["Z.mp4", "a b.mp4", "aa.mp4", "b.mp4", "walk.mp4"]


def test_the_command_on_the_page_gives_the_consensus_of_a_scheme(
    study, owner, api, walk, upload, linger, tmp_path
):
    set_scheme(study, *WALKS)
    upload(SEVERAL + "walk,ben,2,4,handling,,\nwalk,cy,1,3.5,waiting,,\nwalk,cy,5.4,5.4,glance,,")
    for what in ("marks", "videos"):
        (tmp_path / f"{what.upper()}.csv").write_bytes(owner.get(f"{api}exports/{what}/").content)
    _, *words = shlex.split(owner.get(f"/studies/{study.pk}/files/").context["command"])
    printed = linger(*(tmp_path / word if word.endswith(".csv") else word for word in words)).stdout
    assert sorted(brief(read(printed))) == sorted(brief(read(owner.get(api + "exports/consensus/").content)))
