import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.jobs.models import Job
from annotator.results.exchange import imports, uploads
from annotator.results.exchange.models import PendingFile
from annotator.work.models import Assignment
from tests.support.cast import run_jobs, video_rows
from tests.support.forms import form_on
from tests.support.label_files import archive


@pytest.fixture
def preview(study, owner):
    """Uploads files through the page, and gives the address of their preview."""

    def send(files):
        sent = [
            SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
            for name, content in files.items()
        ]
        return owner.post(f"/studies/{study.pk}/files/", {"files": sent}).url

    return send


def work():
    return sorted(Assignment.objects.values_list("video__name", "annotator__identity"))


def test_options_that_were_typed_are_never_ignored(study, owner, walk, preview):
    video_rows(study, "mall.mp4")
    page = preview({"one.csv": "video,start,end\nwalk,1,2", "two.csv": "video,start,end\nmall,1,2"})
    form_on(owner, page, "Import").send(annotator="ann")
    assert "nothing is imported yet" in owner.get(page).text
    form_on(owner, page, "Import").send()
    assert work() == [("mall.mp4", "ann"), ("walk.mp4", "ann")]


def test_each_file_has_its_own_options_and_its_own_problem(study, owner, walk, preview):
    page = preview(
        {"a.csv": "video,onset,offset\nwalk,10200,15400", "b.csv": "video,start,end\nwalk,1,2", "c.txt": "hi"}
    )
    shown = owner.get(page).text
    assert "a.csv: its times are whole numbers" in shown
    assert "c.txt: it begins with" in shown
    form_on(owner, page, "Update the preview").send(**{"file-0-time_unit": "ms", "file-1-skip": "true"})
    form_on(owner, page, "Import").send()
    assert [row.marks[0]["end_ms"] for row in Assignment.objects.order_by("pk")] == [15_400, 2000]


def test_naming_an_unknown_video_keeps_the_files_other_videos(study, owner, walk, preview):
    video_rows(study, "mall.mp4")
    page = preview({"a.csv": "video,start,end\nwalk,1,2\nshop,1,2"})
    assert 'name="file-0-video"' not in owner.get(page).text
    form_on(owner, page, "Update the preview").send(**{"video-0": "mall.mp4"})
    form_on(owner, page, "Import").send()
    assert work() == [("mall.mp4", "a"), ("walk.mp4", "a")]


def test_a_preview_that_was_changed_in_another_tab_is_not_imported(owner, walk, preview):
    page = preview({"a.csv": "video,start,end\nwalk,1,2"})
    stale = form_on(owner, page, "Import")
    form_on(owner, page, "Update the preview").send(**{"file-0-annotator": "ben"})
    stale.send()
    assert "has changed since you saw it" in owner.get(page).text
    assert not work()


@pytest.fixture
def lab(study, monkeypatch):
    """A zip of a lab's folder, with limits so low that it counts as large and is kept in pieces."""
    monkeypatch.setattr(imports, "PAGE_WAITS_FOR_BYTES", 100)
    monkeypatch.setattr(imports, "WAITS_FOR_MARKS", 1)
    monkeypatch.setattr(uploads, "PIECE_BYTES", 200)
    video_rows(study, "walk.mp4")
    files = {f"{name}/walk.csv": f"video,coder,start,end\nwalk,{name},1,2" for name in ("ann", "ben", "cy")}
    return archive(files | {"README.txt": "Our codes", "ann/walk.pfsx": "<preferences/>"})


def test_a_large_import_is_read_and_stored_by_jobs(owner, preview, lab):
    page = preview({"lab.zip": lab})
    assert "Linger is reading the files" in owner.get(page).text
    run_jobs()
    assert "were passed over" in owner.get(page).text
    form = form_on(owner, page, "Import")
    form.send()
    assert "Linger is importing" in owner.get(page).text
    run_jobs()
    assert "Imported 3 intervals" in owner.get(page).text
    assert (len(work()), PendingFile.objects.count()) == (3, 0)


def test_a_script_follows_a_large_import_by_its_job(owner, api, lab):
    answer = owner.post(api + "imports/", {"files": [SimpleUploadedFile("lab.zip", lab)]})
    batch = f"{api}imports/{answer.json()['id']}/"
    assert (answer.status_code, answer.json()["preview"]) == (202, None)
    assert owner.post(batch + "confirm/").status_code == 400
    run_jobs()
    assert owner.get(batch).json()["preview"]["annotators"] == 3
    assert [owner.post(batch + "confirm/").status_code for _ in range(2)] == [202, 202]
    run_jobs()
    assert (owner.get(batch).json()["state"], owner.get(batch).json()["job"], len(work())) == (
        "done",
        None,
        3,
    )


def test_discarding_a_large_import_ends_its_job(owner, preview, lab):
    form_on(owner, preview({"lab.zip": lab}), "Discard").send()
    assert not Job.objects.filter(title__contains="import").exists()
    assert not PendingFile.objects.exists()


def test_hundreds_of_files_in_one_large_form_arrive_whole(settings, study, walk, preview):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 100
    preview({f"coder {number}.csv": f"video,start,end\nwalk,{number},{number + 1}" for number in range(150)})
    shown = study.imports.get().preview
    assert (shown["annotators"], shown["marked_ms"], shown["problems"]) == (150, 150_000, [])
