"""What is erased or deleted is gone from every table and from storage, and nothing else is."""

import pytest
from django.urls import reverse

from annotator.jobs.models import Job
from annotator.storage import media
from annotator.work.models import Assignment
from tests.support import crowd, furnished
from tests.support.cast import run_jobs
from tests.support.routes import rows

IDENTITIES = (furnished.NAMED, furnished.IMPORTED, furnished.PLATFORM_ID, furnished.RECORDER)


def tables_holding(text):
    def words(value):
        return str(bytes(value) if isinstance(value, memoryview) else value)

    return {name for name, own in rows().items() if any(text in words(cell) for row in own for cell in row)}


def erase_everyone(made):
    marks = list(Assignment.objects.order_by("pk").values_list("annotator__name", "marks"))
    assert all(map(tables_holding, IDENTITIES))
    for person in made.study.annotators.all():
        made.owner.post(reverse("erase_person", args=[made.study.pk, person.pk]))
    run_jobs()
    assert {name: tables_holding(name) for name in IDENTITIES} == {name: set() for name in IDENTITIES}
    assert list(Assignment.objects.order_by("pk").values_list("annotator__name", "marks")) == marks


def delete_a_video(made):
    others = {made.other_video.source_key, *media.keys(made.other_video.folder)}
    models = set(made.study.trained_models.values_list("file_key", flat=True))
    made.owner.post(reverse("video_delete", args=[made.study.pk, made.video.pk]))
    run_jobs()
    assert set(media.keys()) == others | models
    assert tables_holding(furnished.IN_PRIVATE) == tables_holding("my mug") == set()
    assert tables_holding("kitchen.mp4") == set()
    assert made.study.videos.get().assignments.exists()


def delete_the_study(made):
    made.owner.post(reverse("delete_study", args=[made.study.pk]), {"name": made.study.name})
    run_jobs()
    assert list(media.keys()) == []
    assert {name for name, own in rows().items() if own} == {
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
    crowd.act(made.owner, made.recruitment, "stop")
    crowd.pay_by_hand(made.owner, made.recruitment)
    for forget in (erase_everyone, delete_a_video, delete_the_study):
        forget(made)
