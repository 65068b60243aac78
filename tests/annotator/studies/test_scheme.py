"""A scheme through the API: its rules, changes in mid-study, and where it can start from."""

import csv
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.results.truth.editing import save_reference
from annotator.studies.design.fitting import fit_to_rules
from annotator.studies.design.rules import require_valid
from annotator.studies.models import Study
from annotator.work.models import Assignment
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from engine.scheme import Kind, LabelSpec
from tests.support.cast import video_rows
from tests.support.editor import Tab, labelled, mark
from tests.support.forms import form_on
from tests.support.label_files import boris_project
from tests.support.schemes import WALKS, set_scheme


class Api:
    def __init__(self, client, study):
        self.client, self.url = client, f"/api/studies/{study.pk}/scheme/"

    @property
    def labels(self):
        return {label["key"]: label for label in self.client.get(self.url).json()["labels"]}

    def put(self, *labels, **fields):
        return self.client.put(self.url, {"labels": labels, **fields}, format="json")

    def change(self, key, **fields):
        answer = self.put(
            *(label | fields if label_key == key else label for label_key, label in self.labels.items())
        )
        assert answer.status_code == 200, answer.text


@pytest.fixture
def api(owner, study):
    return Api(owner, study)


@pytest.fixture
def person(study):
    video_rows(study)
    return lambda: Tab(ticket_path(admit(study)))


def times(marks):
    return [(each["label"], each["start_ms"], each["end_ms"]) for each in marks]


def test_a_scheme_is_completed_and_sending_it_twice_changes_nothing(api):
    sent = {"name": "Walk fast", "questions": [{"text": "Who?"}]}, {"name": "wave", "kind": "point"}
    first, again = (api.put(*sent).json() for _ in range(2))

    assert [(label["key"], label["hotkey"]) for label in first["labels"]] == [
        ("walk_fast", "w"),
        ("wave", "a"),
    ]
    assert len({label["colour"] for label in first["labels"]}) == 2
    assert first["labels"][0]["questions"][0]["key"] == "who"
    assert again == first


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ([{"name": "Sit"}, {"name": "sit "}], "Two labels are called"),
        ([{"name": " "}], "needs a name"),
        ([{"name": "a", "hotkey": "x"}, {"name": "b", "hotkey": "X"}], "both have the key x"),
        ([{"name": "a", "hotkey": "Enter"}], "one letter or digit"),
        ([{"name": "a", "colour": "red"}], "#0072b2"),
        ([{"name": "a", "kind": "point", "group": "g"}], "no exclusive group"),
        ([{"name": "a", "questions": [{"text": "When?", "key": "start"}]}], "another name for the column"),
        ([{"name": "a", "questions": [{"text": "Well?", "choices": ["Yes, No"]}]}], "each on a line"),
        ([{"name": "a", "color": "#000000"}], "color: This cannot be set here"),
        ([{"name": "a", "key": "b"}], "A new label has no key"),
        ([{"name": "a", "merge_into": "engaged"}], "only into a saved label"),
        ([{"name": f"label {number}"} for number in range(101)], "can have 100 labels"),
    ],
)
def test_a_scheme_that_breaks_a_rule_is_refused_with_the_reason(api, labels, reason):
    assert reason in api.put(*labels).json()["detail"]
    assert list(api.labels) == ["engaged"]


def test_groups_that_differ_only_in_case_are_one(api):
    api.put({"name": "sit", "group": "Posture"}, {"name": "stand", "group": "posture "})

    assert {label["group"] for label in api.labels.values()} == {"Posture"}


def test_a_scheme_that_changed_since_it_was_read_is_not_overwritten(api, owner):
    read = owner.get(api.url).json()
    api.change("engaged", description="New")

    assert api.put({"name": "other"}, version=read["version"]).status_code == 409


def test_what_is_typed_over_the_unused_preset_keeps_none_of_its_keys(api):
    questions = [
        question | {"text": f"New {n}?"} for n, question in enumerate(api.labels["engaged"]["questions"])
    ]
    api.change("engaged", name="cooking", questions=questions)

    assert [question["key"] for question in api.labels["cooking"]["questions"]] == ["new_0", "new_1", "new_2"]


def test_a_new_question_never_gets_the_column_of_old_answers(api, study, person):
    person().finish([mark(1000, 3000)])
    touched, clarity, _ = api.labels["engaged"]["questions"]
    questions = [touched | {"text": "Was it hot?"}, clarity | {"text": "How plain?", "reworded": True}]
    api.change("engaged", questions=[*questions, {"text": "Description"}])

    label = study.labels.get()
    assert [question["key"] for question in label.questions] == ["was_it_hot", "clarity", "description_2"]
    assert label.free_text == {"description", "description_2"}
    api.change("engaged", questions=[{"text": touched["text"]}])
    assert [question["key"] for question in study.labels.get().questions] == ["touched"]


def test_a_label_in_use_keeps_its_marks_under_a_new_name_and_cannot_change_its_kind(api, person):
    tab = person()
    api.change("engaged", name="absorbed")
    work = tab.assignment
    tab.finish([mark(1000, 3000)])

    work.refresh_from_db()
    assert (work.marks, api.labels["engaged"]["name"]) == ([mark(1000, 3000)], "absorbed")
    assert "in use as a state" in api.put({"name": "absorbed", "kind": "point"}).json()["detail"]


def test_earlier_work_has_not_seen_an_added_label_and_later_work_does_not_get_a_retired_one(api, person):
    tab = person()
    earlier = tab.assignment
    api.put({"name": "nod", "kind": "point"})

    assert "no label “nod”" in tab.save([labelled("nod", 1000)]).json()["detail"]
    tab.finish([mark(1000, 3000)])
    earlier.refresh_from_db()
    assert (earlier.labels, tab.assignment.labels) == (["engaged"], ["nod"])
    assert api.labels["engaged"]["retired"]


def test_a_merge_reaches_submitted_work_references_and_drafts_that_were_open(api, study, person):
    set_scheme(study, "stroll", "walk", "sit")
    marks = [labelled("stroll", 1000, 4000), labelled("walk", 3000, 6000), labelled("sit", 7000, 8000)]
    done, working = person(), person()
    submitted, draft = done.assignment, working.assignment
    done.finish(marks)
    reference = save_reference(submitted.chunk, "", marks)
    api.change("stroll", merge_into="walk")
    working.finish(marks)

    assert list(api.labels) == ["walk", "sit"]
    for row in (submitted, reference, draft):
        row.refresh_from_db()
        assert (row.labels, times(row.marks)) == (
            ["walk", "sit"],
            [("walk", 1000, 6000), ("sit", 7000, 8000)],
        )


def test_a_draft_follows_two_merges_and_a_new_label_of_the_old_name_gets_none_of_its_marks(
    api, study, person
):
    set_scheme(study, "a", "b", "c")
    tab = person()
    draft = tab.assignment
    api.change("a", merge_into="b")
    api.change("b", merge_into="c")
    api.put({"name": "c"}, {"name": "a"})
    tab.finish([labelled("a", 1000, 2000)])

    draft.refresh_from_db()
    assert (list(api.labels), draft.labels, times(draft.marks)) == (["c", "a_2"], ["c"], [("c", 1000, 2000)])


def test_a_study_without_labels_hands_nothing_out(api, study, client, person):
    api.put()
    video, recorder = video_rows(study, "own", recorder="rita"), ticket_path(admit(study, recorder="rita"))

    assert "no chunks for you" in person().page.text
    assert "not said yet what to mark" in client.get(f"{recorder}videos/{video.pk}/").text
    assert not Assignment.objects.exists()


@pytest.mark.parametrize("labels", [[], WALKS], ids=["empty", "several"])
def test_every_page_of_a_study_opens_whatever_its_scheme(owner, study, labels):
    set_scheme(study, *labels)
    video = video_rows(study)
    pages = re.findall(r'<a href="([^"]+)" aria-current', owner.get(f"/studies/{study.pk}/").text)
    pages += [reverse(name, args=[study.pk, video.pk]) for name in ("timeline", "correct", "pick_example")]
    pages += [
        reverse("reference", args=[study.pk, video.chunks.first().pk]),
        reverse("preview_design", args=[study.pk]),
    ]

    assert [page for page in pages if owner.get(page, follow=True).status_code != 200] == []


def test_a_downloaded_scheme_starts_another_study_and_can_be_put(api, owner, study):
    who = {"key": "subject", "text": "Who?", "choices": ["Ann", "Bo"], "optional": True}
    set_scheme(
        study, *WALKS, LabelSpec("rire aux éclats", description="Ha", shortest_ms=200, questions=[who])
    )
    file, before = owner.get(f"/studies/{study.pk}/settings/scheme.json").content, api.labels
    form_on(owner, "/", "Create").send(name="From a file", file=SimpleUploadedFile("walks.json", file))
    form_on(owner, "/", "Create").send(name="A copy", start=study.pk)

    for name in ("From a file", "A copy"):
        assert Api(owner, Study.objects.get(name=name)).labels == before
    assert Study.objects.get(name="From a file").instructions == ""
    assert api.put(**json.loads(file)).status_code == 200
    assert api.labels == before


def test_only_ones_own_studies_can_be_copied(api, owner, outsider):
    theirs = Study.objects.get(name="Elsewhere")

    assert owner.post(f"{api.url}read/", {"start": theirs.pk}).status_code == 400
    assert "one of the choices" in form_on(owner, "/", "Create").send(name="A", start=theirs.pk).text


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"start,end\n1,2\n", "not a Linger scheme"),
        (b'{"format": "linger-scheme-1", "labels": [{"name": "a", "kind": "blip"}]}', "item 1, kind"),
        (b'{"format": "linger-scheme-1", "labels": []}', "no labels"),
    ],
)
def test_a_file_that_is_no_scheme_is_named_with_the_reason(api, owner, content, reason):
    detail = owner.post(f"{api.url}read/", {"file": SimpleUploadedFile("mine.json", content)}).json()[
        "detail"
    ]

    assert detail.startswith("mine.json")
    assert reason in detail


def test_another_tools_labels_are_made_to_fit_and_each_loss_is_told():
    many = {"key": "label", "text": "Which?", "choices": list(map(str, range(60))), "optional": False}
    labels, notes = fit_to_rules(
        [
            LabelSpec("Run", hotkey="R", colour="red", questions=[many]),
            LabelSpec("run", hotkey="r"),
            LabelSpec("x" * 70, Kind.POINT, group="g", hotkey="F1"),
        ]
    )

    require_valid(labels)
    assert [(label.name, label.hotkey) for label in labels] == [("Run", "r"), ("run 2", "u"), ("x" * 60, "x")]
    assert len(notes) == 5


def test_a_real_elan_document_gives_a_scheme(api, owner, outside_data):
    with (outside_data / "formats" / "P45_annotation.eaf").open("rb") as file:
        labels = owner.post(f"{api.url}read/", {"file": file}).json()["labels"]

    assert api.put(*labels).status_code == 200
    assert len(api.labels) == len(labels) > 1


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({}, ["engaged"]),
        ({"label": "cooking"}, ["cooking"]),
        ({"labels": [{"name": "a"}, {"name": "b"}]}, "ab"),
    ],
)
def test_a_new_study_has_the_labels_that_it_was_given(owner, fields, names):
    made = owner.post("/api/studies/", {"name": "New", **fields}, format="json").json()

    assert [label.name for label in Study.objects.get(pk=made["id"]).scheme] == list(names)
    assert made["label"] == (names[0] if len(names) == 1 else None)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("post", "/api/studies/", {"name": "New", "chunk_s": 10}),
        ("post", "/api/studies/", {"name": "New", "simulated": True}),
        ("patch", "/api/studies/{study}/videos/{video}/", {"relased": True}),
        ("post", "/api/studies/{study}/uploads/", {"name": "a.mp4", "size": 1, "recorded": "Ann"}),
        ("post", "/api/studies/{study}/models/", {"metod": "context"}),
    ],
)
def test_a_field_that_would_be_ignored_is_refused(owner, study, method, path, body):
    url = path.format(study=study.pk, video=video_rows(study).pk)
    answer = getattr(owner, method)(url, body, format="json")

    assert answer.status_code == 400
    assert answer.json()["detail"].startswith(f"{list(body)[-1]}: This cannot be set here")


def test_a_study_starts_from_a_boris_project_and_opens_its_settings(owner):
    project = SimpleUploadedFile("lab.boris", json.dumps(boris_project()).encode())
    answer = form_on(owner, "/", "Create").send(name="Lab", file=project)

    study = Study.objects.get(name="Lab")
    assert answer.url == f"/studies/{study.pk}/settings/"
    assert [(label.name, label.kind, label.hotkey, label.group) for label in study.scheme] == [
        ("sit", "state", "s", "Posture"),
        ("walk", "state", "w", "Posture"),
        ("peck", "point", "p", ""),
    ]
    assert [(question["key"], question["choices"]) for question in study.scheme["sit"].questions] == [
        ("subject", ["hen"]),
        ("modifiers", ["perch", "floor"]),
    ]


def test_answers_to_a_question_and_to_the_one_typed_over_it_are_exported_apart(api, owner, study, person):
    person().finish([mark(1000, 3000)])
    touched, *_ = api.labels["engaged"]["questions"]
    api.change("engaged", questions=[touched | {"text": "Was it hot?"}])
    person().finish([mark(5000, 7000, was_it_hot="No")])

    rows = csv.DictReader(owner.get(f"/api/studies/{study.pk}/exports/marks/").text.splitlines())
    assert [(row["touched"], row["was_it_hot"]) for row in rows] == [("Yes", ""), ("", "No")]
