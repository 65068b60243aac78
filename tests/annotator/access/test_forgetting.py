"""What is erased or deleted is gone from every table and from storage, and nothing else is."""

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.downloads import fingerprint
from annotator.downloads.models import Download
from annotator.downloads.orders import PLANNERS, Order
from annotator.jobs.models import Job
from annotator.results.detection import library
from annotator.results.exchange import imports
from annotator.results.gaze.uploads import add_true_gaze
from annotator.results.truth.editing import save_correction
from annotator.storage import media
from annotator.work import people
from annotator.work.models import Assignment
from engine.marks import Mark
from engine.progress import silent
from tests.support import crowd, furnished
from tests.support.cast import run_jobs
from tests.support.downloads import ask_as_large
from tests.support.gaze import gaze_upload
from tests.support.marking import record, spans
from tests.support.routes import rows
from tests.support.shown import everything_shown

IDENTITIES = (furnished.NAMED, furnished.IMPORTED, furnished.PLATFORM_ID, furnished.RECORDER)


def tables_holding(text):
    def words(value):
        return str(bytes(value) if isinstance(value, memoryview) else value)

    return {
        name
        for name, table_rows in rows().items()
        if any(text in words(cell) for row in table_rows for cell in row)
    }


def tables_that_downloads_overlook(member):
    """A stored file is withdrawn only by changes to the tables that its fingerprint compares."""
    with CaptureQueriesContext(connection) as queries:
        for what in PLANNERS:
            Order(member, what, ["to=elan"] * (what == "everything"), False).plan().write(silent)
    sql = " ".join(query["sql"] for query in queries)
    read = {model for model in apps.get_models() if f'"{model._meta.db_table}"' in sql}
    # `Analysis` counts the changes to the first two. A snapshot never changes, and a job holds no results.
    others = {"Assignment", "VideoConsensus", "Snapshot", "Job"}
    return {model.__name__ for model in read - {*fingerprint.FACTS, *fingerprint.OTHER_SOURCES}} - others


def keep_a_download(made, route):
    download_id = ask_as_large(made.owner, made.study, route).json()["id"]
    run_jobs()
    assert media.exists(Download.objects.get(pk=download_id).key)


def erase_a_name_that_was_typed_everywhere(made):
    study, video, name = made.study, made.study.videos.get(pk=made.other_video.pk), "Noor Haddad"
    person = people.admit(study, name).annotator
    answers = {"kind": "no", "note": f"says {name}"}
    for annotator in (person, people.admit(study, "Colleague").annotator):
        people.review(
            [record(annotator, video, [Mark(8000, 12_000, None, answers)])], "approved", f"Like {name}"
        )
    save_correction(video, spans((14, 18)), [span | {"answers": answers} for span in spans((15, 17))])
    study.examples.update(caption=f"As {name} did it")
    study.videos.filter(pk=video.pk).update(name="market_noor_haddad.mp4")
    video.refresh_from_db()
    add_true_gaze(video, gaze_upload([(0.5, 0.4)] * 40, "NoorHaddad.csv"))
    library.add_model_file(study, SimpleUploadedFile(f"{name}.linger", b"no model"))
    options = {"by_file": {f"{name}.csv": {"annotator": name, "video": made.video.name}}}
    imports.confirm(
        imports.start_import(study, [SimpleUploadedFile(f"{name}.csv", b"start,end\n1,3")], options)
    )
    library.request_training(study, method="stillness")
    library.request_evaluation(study, split="video", methods=["stillness"])
    run_jobs()
    keep_a_download(made, f"summary/?where=recorder={name}")
    keep_a_download(made, "exports/marks/")

    assert len(tables_holding("addad")) >= 10
    made.owner.post(reverse("erase_person", args=[study.pk, person.pk]))
    run_jobs()
    assert tables_holding("addad") == set(media.keys(Download.FOLDER)) == set()
    assert [where for where, text in everything_shown(made, search="says").items() if "addad" in text] == []
    made.other_video.refresh_from_db()


def erase_everyone(made):
    marks = list(Assignment.objects.order_by("pk").values_list("annotator__name", "marks"))
    assert all(map(tables_holding, IDENTITIES))
    for person in made.study.annotators.all():
        made.owner.post(reverse("erase_person", args=[made.study.pk, person.pk]))
    run_jobs()
    assert {name: tables_holding(name) for name in IDENTITIES} == {name: set() for name in IDENTITIES}
    assert list(Assignment.objects.order_by("pk").values_list("annotator__name", "marks")) == marks


def delete_a_video(made):
    keep_a_download(made, f"exports/marks/?video_id={made.video.pk}")
    others = {made.other_video.source_key, *media.keys(made.other_video.folder)}
    models = set(made.study.trained_models.values_list("file_key", flat=True))
    made.owner.post(reverse("video_delete", args=[made.study.pk, made.video.pk]))
    run_jobs()
    assert set(media.keys()) == others | models
    assert tables_holding(furnished.IN_PRIVATE) == tables_holding("my mug") == set()
    assert tables_holding("kitchen.mp4") == set()
    assert made.study.videos.get().assignments.exists()


def delete_the_study(made):
    keep_a_download(made, "report/")
    made.owner.post(reverse("delete_study", args=[made.study.pk]), {"name": made.study.name})
    run_jobs()
    assert list(media.keys()) == []
    assert {name for name, table_rows in rows().items() if table_rows} == {
        "ContentType",
        "Permission",
        "Receipt",
        "Session",
        "User",
        "Job",
    }
    assert not Job.objects.exclude(study_id=None).exists()
    assert tables_holding(furnished.ELEMENT) == set()


@pytest.mark.usefixtures("transactional_db")
def test_identities_then_a_video_then_the_study_leave_no_trace():
    made = furnished.furnish()
    assert tables_that_downloads_overlook(made.download.member) == set()
    crowd.act(made.owner, made.recruitment, "stop")
    crowd.pay_by_hand(made.owner, made.recruitment)
    for forget in (erase_a_name_that_was_typed_everywhere, erase_everyone, delete_a_video, delete_the_study):
        forget(made)
