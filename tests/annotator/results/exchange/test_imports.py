import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.results.exchange import imports, reading
from annotator.results.exchange.models import PendingFile
from annotator.results.truth.editing import save_correction
from annotator.results.truth.queries import stored_truth
from annotator.work.erasing import erase_identity
from annotator.work.models import Assignment, Reference
from annotator.work.people import admit
from engine.errors import InputError
from engine.intervals import Intervals
from tests.support.cast import run_jobs, video_rows
from tests.support.label_files import LABEL_STUDIO, source

HEADER = "video,annotator,start,end,role,seen_start,seen_end\n"
TWO_PEOPLE = HEADER + "walk,Ann Lee,10,20\nwalk,ben,10,20\nwalk,ben,30,30\n"
OWN_LAYERS = HEADER + "walk,me,1,2,corrected,0,5\nwalk,expert,10,20,reference\n"


def test_a_preview_changes_nothing_and_says_what_would_happen(study, walk, upload):
    preview = upload(TWO_PEOPLE, confirm=False)["preview"]
    assert (preview["videos"], preview["annotators"], preview["intervals"]) == (1, 2, 2)
    assert not study.annotators.exists()


def test_imported_marks_vote_under_pseudonyms(study, walk, upload):
    upload(TWO_PEOPLE)
    run_jobs()
    assert stored_truth([walk])[walk.pk]["engaged"].track.marked == Intervals([(10_000, 20_000)])
    assert dict(study.annotators.values_list("identity", "name")) == {
        "Ann Lee": "annotator-001",
        "ben": "annotator-002",
    }
    assert not PendingFile.objects.exists()


def test_undo_takes_back_only_its_own_import(study, owner, api, walk, upload):
    video_rows(study, "mall.mp4")
    admit(study, "ben")
    first = upload(TWO_PEOPLE)
    upload(HEADER + "mall,cy,1,5\n")
    for _ in range(2):
        assert owner.post(f"{api}imports/{first['id']}/undo/").json()["state"] == "undone"
    run_jobs()
    assert stored_truth([walk]) == {}
    assert set(study.annotators.values_list("identity", flat=True)) == {"ben", "cy"}
    assert Assignment.objects.get().video.name == "mall.mp4"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("elsewhere,cy,1,2", "no video 'elsewhere'"),
        ("walk,cy,1,2000", "outside the stretch"),
        ("walk,cy,x,2", "marks.csv, row 5"),
        ("walk,ben,1,2,recorder", "both recorder and crowd"),
        ("walk,expert,1,2,reference,0,50", "whole chunks"),
        ("new,cy,1,2", "not ready yet"),
        (f"walk,{'n' * 201},1,2", "Shorten it"),
    ],
)
def test_one_bad_row_stops_everything(study, owner, api, walk, upload, row, message):
    study.videos.create(name="new.mp4")
    batch = upload(TWO_PEOPLE + row, confirm=False)
    assert message in batch["preview"]["problems"][0]
    assert owner.post(f"{api}imports/{batch['id']}/confirm/").status_code == 400
    assert not study.annotators.exists()


def test_a_failure_halfway_leaves_nothing(study, walk, upload, monkeypatch):
    batch = upload(TWO_PEOPLE, confirm=False)
    monkeypatch.setattr(imports, "work_changed", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        imports.confirm(study.imports.get(pk=batch["id"]))
    assert (Assignment.objects.count(), study.imports.get().state) == (0, "preview")


def test_nothing_is_imported_twice(owner, api, walk, upload):
    first, second = (upload(TWO_PEOPLE, confirm=False) for _ in range(2))
    for _ in range(2):
        assert owner.post(f"{api}imports/{first['id']}/confirm/").status_code == 200
    assert "already marked" in owner.post(f"{api}imports/{second['id']}/confirm/").json()["detail"]
    assert Assignment.objects.count() == 2


def test_a_preview_that_no_longer_holds_is_shown_again(study, owner, api, walk, upload):
    batch = upload(TWO_PEOPLE, confirm=False)
    admit(study, "ben")
    assert "has changed" in owner.post(f"{api}imports/{batch['id']}/confirm/").json()["detail"]
    assert owner.post(f"{api}imports/{batch['id']}/confirm/").status_code == 200


def test_a_correction_made_while_an_import_is_planned_is_not_overwritten(study, walk, upload, monkeypatch):
    batch = study.imports.get(pk=upload(OWN_LAYERS, confirm=False)["id"])
    plan = imports._plan

    def overtaken(*arguments):
        stale = plan(*arguments)
        save_correction(walk, [{"start_ms": 0, "end_ms": 9000}], [])
        return stale

    monkeypatch.setattr(imports, "_plan", overtaken)
    with pytest.raises(InputError, match="has changed"):
        imports.confirm(batch)
    assert stored_truth([walk])[walk.pk]["engaged"].track.marked == Intervals()


def test_corrections_and_references_are_never_overwritten(owner, api, walk, upload):
    batch = upload(OWN_LAYERS)
    assert len(upload(OWN_LAYERS, confirm=False)["preview"]["problems"]) == 2
    owner.post(f"{api}imports/{batch['id']}/undo/")
    assert stored_truth([walk]) == {}

    batch = upload(OWN_LAYERS)
    save_correction(walk, [{"start_ms": 0, "end_ms": 9000}], [{"start_ms": 3000, "end_ms": 4000}])
    owner.post(f"{api}imports/{batch['id']}/undo/")
    assert stored_truth([walk])[walk.pk]["engaged"].track.marked == Intervals([(3000, 4000)])
    assert not Reference.objects.exists()


def test_an_erased_identity_is_nowhere_in_the_imports(study, owner, api, walk, upload):
    upload("video,start,end\nwalk,1,2", "Ann Lee.csv")
    upload(TWO_PEOPLE, confirm=False)
    erase_identity(study.annotators.get())
    assert b"Ann Lee" not in owner.get(api + "imports/").content


def test_text_that_a_database_refuses_is_cleaned(walk, upload):
    segment = {"segment": [1, 2], "annotator": "a\0b", "answers": {"what": "x\0\ud800"}}
    upload(source({"results": {"walk": [segment]}}).data)
    assert Assignment.objects.get().marks[0]["answers"] == {"what": "x?"}


def test_columns_are_matched_to_the_studys_questions(walk, upload):
    upload("video,start,end,Touched,How clear is it?,mood\nwalk,1,2,Yes,Subtle,calm")
    assert Assignment.objects.get().marks[0]["answers"] == {
        "touched": "Yes",
        "clarity": "Subtle",
        "mood": "calm",
    }


def test_an_import_has_a_limit(walk, upload, monkeypatch):
    monkeypatch.setattr(reading, "MAX_MARKS", 1)
    assert "at most 1 marks" in upload(TWO_PEOPLE, confirm=False)["preview"]["problems"][0]


def test_the_page_asks_for_what_a_file_lacks_without_another_upload(study, owner, viewer, walk):
    page = f"/studies/{study.pk}/files/"
    file = SimpleUploadedFile("<b>.json", source(LABEL_STUDIO).data)
    shown = owner.post(page, {"files": [file]}, follow=True)
    preview = shown.redirect_chain[0][0]
    assert "the option “Frame rate (fps)”" in shown.text
    assert "<b>" not in shown.text
    assert viewer.get(preview).status_code == 403

    assert "1 interval<" in owner.post(preview, {"action": "read", "file-0-fps": "25"}, follow=True).text
    assert "Imported 1 interval." in owner.post(preview, {"action": "confirm"}, follow=True).text
    assert "example.org</td>" not in viewer.get(page).text
    assert "Undone" in owner.post(preview, {"action": "undo"}, follow=True).text
    assert (
        "This file is empty" in owner.post(page, {"files": [SimpleUploadedFile("e", b"")]}, follow=True).text
    )


def test_a_script_adds_and_pages_through_marks(owner, viewer, api, walk):
    mark = {"start_ms": 1001, "end_ms": 2002, "answers": {"what": "=1+1"}}
    viewings = [
        {"video": "walk", "annotator": "ann", "marks": [mark]},
        {"video": "walk", "annotator": "ben", "marks": [], "seen": {"start_ms": 0, "end_ms": 9000}},
    ]
    assert owner.post(api + "marks/", {"viewings": viewings}, format="json").status_code == 201
    first = viewer.get(api + "marks/", {"page_size": 1}).json()
    assert first["results"][0]["viewings"][0]["marks"] == [mark | {"label": "engaged"}]
    [second] = viewer.get(first["next"]).json()["results"]
    assert second["viewings"] == [
        viewings[1]
        | {"video": "walk.mp4", "annotator": "annotator-002", "role": "crowd", "labels": ["engaged"]}
    ]

    assert owner.post(api + "marks/", {"viewings": viewings}, format="json").status_code == 400
    assert owner.get(api + "imports/").json()["count"] == 1
