"""Example clips. Each is cut into a file of its own, so that annotators get no frame beyond it."""

from django.db import transaction
from django.db.models import F, QuerySet

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Lane, Urgency
from annotator.jobs.queue import Kind
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Study, Video
from annotator.studies.models.study import Example
from annotator.studies.videos.files import discard, fetched_proxy, provisional_folder

CUT = Kind(f"{__name__}:cut", "Cutting an example", Lane.LONG, Urgency.AWAITED)


def shown_examples(study: Study) -> QuerySet[Example]:
    """Those of the whole scheme come first, and then each label's."""
    shown = study.examples.filter(video__released=True).exclude(media_key="").exclude(label__retired=True)
    return shown.select_related("label").order_by(F("label__position").asc(nulls_first=True), "pk")


def request_cut(example: Example) -> None:
    CUT.request(example.study_id, subject=example.video.name, example_id=example.pk)


@transaction.atomic
def delete_example(example: Example) -> None:
    discard(example.media_key)
    example.delete()


def on_private_changed(video: Video) -> None:
    """An example that shows private time is withdrawn. It stays in the researcher's list, marked so."""
    for example in video.examples.all():
        if example.is_private:
            discard(example.media_key)
            video.examples.filter(pk=example.pk).update(media_key="")


def cut(attempt: Attempt, example_id: int) -> None:
    from engine.video.cut import cut_chunk  # the web process imports this module, and must not load av

    example = Example.objects.select_related("video").filter(pk=example_id, media_key="").first()
    if example is None or example.is_private:
        return
    video = example.video
    with scratch_folder() as scratch, provisional_folder(video.folder) as (folder, keep):
        with fetched_proxy(video) as proxy:
            cut_chunk(proxy, example.interval, scratch / "example.mp4")
        media.put(scratch / "example.mp4", f"{folder}/example.mp4")
        with commit_in_turn(attempt, video.study_id):
            video.refresh_from_db()
            rows = Example.objects.filter(pk=example_id)
            if not example.is_private and rows.update(media_key=f"{folder}/example.mp4"):
                keep()
