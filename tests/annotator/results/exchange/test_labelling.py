import pytest

from annotator.work.models import Assignment
from engine.scheme import LabelSpec
from tests.support.cast import video_rows
from tests.support.label_files import EAF, boris_project, source
from tests.support.schemes import WALKS, set_scheme

HEADER = "video,annotator,start,end,label\n"


def stored():
    return [
        (row.labels, [(mark["label"], mark["start_ms"], mark["end_ms"]) for mark in row.marks])
        for row in Assignment.objects.order_by("pk")
    ]


def test_labels_go_to_their_namesakes_and_the_others_are_added(study, walk, upload):
    set_scheme(study, *WALKS)
    upload(HEADER + "walk,ann,1,2,Walking\nwalk,ann,3,3,sneeze\nwalk,ben,4,5,run\n")
    keys = ["walking", "sneeze", "run"]
    assert [(sorted(labels), marks) for labels, marks in stored()] == [
        (sorted(keys), [("walking", 1000, 2000), ("sneeze", 3000, 3000)]),
        (sorted(keys), [("run", 4000, 5000)]),
    ]
    assert [(label.name, label.kind) for label in study.read_scheme()][-2:] == [
        ("sneeze", "point"),
        ("run", "state"),
    ]


def test_a_boris_project_brings_its_groups_and_questions(study, upload):
    video_rows(study, "head.mp4")
    upload(source(boris_project()).data, "study.boris")
    sit = study.read_scheme()["sit"]
    assert (sit.group, sit.hotkey, [question["text"] for question in sit.questions]) == (
        "Posture",
        "s",
        ["Subject", "Where"],
    )
    assert Assignment.objects.get().marks[0] == {
        "label": "sit",
        "start_ms": 6000,
        "end_ms": 16_000,
        "answers": {"subject": "hen", "modifiers": "perch"},
    }


def test_an_elan_tier_that_is_one_label_of_the_scheme_keeps_its_texts(study, upload):
    video_rows(study, "my walk.mp4")
    set_scheme(study, LabelSpec("gaze"), LabelSpec("hand"))
    upload(EAF, "ann.eaf")
    assert Assignment.objects.get().marks[0]["answers"] == {"text": "shelf", "clear": "yes"}


def test_the_owner_can_join_labels_leave_them_out_and_say_that_all_were_seen(study, owner, api, walk, upload):
    set_scheme(study, *WALKS)
    batch = upload(HEADER + "walk,ann,1,2,stroll\nwalk,ann,3,4,run\nwalk,ann,5,6,note\n", confirm=False)
    options = {"label_names": {"stroll": "walking", "run": "walking", "note": ""}, "all_labels_seen": True}
    owner.put(f"{api}imports/{batch['id']}/", options, format="json")
    owner.post(f"{api}imports/{batch['id']}/confirm/")
    [(labels, marks)] = stored()
    assert sorted(labels) == sorted(study.read_scheme().keys)
    assert marks == [("walking", 1000, 2000), ("walking", 3000, 4000)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("walk,ann,1,2,glance", "“glance” is a point"),
        ("walk,ann,1,1,walking", "“walking” is a state"),
        ("walk,ann,1,2,", "Some marks have no label"),
        ("".join(f"walk,ann,1,2,l{number}\n" for number in range(97)), "would have 101 labels"),
    ],
    ids=["point", "state", "unnamed", "many"],
)
def test_what_does_not_fit_the_scheme_is_a_problem(study, walk, upload, rows, message):
    set_scheme(study, *WALKS)
    assert message in upload(HEADER + rows, confirm=False)["preview"]["problems"][0]


def test_a_person_can_bring_a_further_label_but_not_the_same_one_again(study, walk, upload):
    set_scheme(study, *WALKS)
    upload(HEADER + "walk,ann,1,2,walking")
    upload(HEADER + "walk,ann,1,1,glance")
    assert "already marked" in upload(HEADER + "walk,ann,7,7,glance", confirm=False)["preview"]["problems"][0]


def test_undo_removes_the_added_labels_that_nothing_else_uses(study, owner, api, walk, upload):
    first = upload(HEADER + "walk,ann,1,2,sit\nwalk,ann,3,4,run\n")
    upload(HEADER + "walk,ben,1,2,sit\n")
    owner.post(f"{api}imports/{first['id']}/undo/")
    assert study.read_scheme().keys == ["sit"]


def test_new_labels_replace_a_preset_that_nobody_used_until_they_are_undone(study, owner, api, walk, upload):
    batch = upload(HEADER + "walk,ann,1,2,sit\nwalk,ann,3,4,run\n", all_labels_seen=True)
    assert study.read_scheme().keys == stored()[0][0] == ["sit", "run"]
    owner.post(f"{api}imports/{batch['id']}/undo/")
    assert study.read_scheme().keys == ["engaged"]


def test_a_script_sends_and_gets_labels_and_points(study, owner, api, walk):
    set_scheme(study, *WALKS)
    point = {"label": "glance", "start_ms": 5, "end_ms": 5, "answers": {}}
    look = {"video": "walk", "annotator": "ann", "labels": ["walking", "glance"], "marks": [point]}
    refused = owner.post(api + "marks/", {"viewings": [look | {"labels": ["typo"]}]}, format="json")
    assert "no label “typo”" in refused.json()["detail"]
    owner.post(api + "marks/", {"viewings": [look]}, format="json")
    [found] = owner.get(api + "marks/").json()["results"][0]["viewings"]
    assert (found["labels"], found["marks"]) == (["walking", "glance"], [point])


def test_only_answers_that_recur_become_a_new_labels_choices(study, walk, upload):
    rows = "".join(
        f"walk,{n},{n + 1},{'ab'[n % 2]}x,{('left', 'right')[n // 4]},note {n}\n" for n in range(8)
    )
    upload("video,start,end,label,hand,note\n" + rows)
    assert [question["choices"] for question in study.read_scheme()["ax"].questions] == [
        ["left", "right"],
        [],
    ]
