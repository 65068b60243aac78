"""Fills the editor benchmark's study with finished and open work, and prints a link for each new person."""

import sys

from annotator.processes import start_django
from engine.chunks import plan_chunks

FINISHED_VIDEOS, OPEN_VIDEOS, VIDEO_MS, PLACES = 1000, 100, 1_620_000, 10  # ten chunks a video
ANSWERS = {"touched": "Yes", "clarity": "Obvious", "description": "a red kettle"}


def marks(start_ms: int, count: int) -> list[dict]:
    starts = range(start_ms + 5000, start_ms + 5000 + 10_000 * count, 10_000)
    return [{"id": str(ms), "start_ms": ms, "end_ms": ms + 6000, "answers": ANSWERS} for ms in starts]


def fill(people: int) -> list[str]:
    from annotator.studies.models import Chunk, Study, Video
    from annotator.work.models import Annotator, Assignment
    from annotator.work.people import admit
    from annotator.work.tokens import ticket_path

    study = Study.objects.get()
    study.must_watch = False  # or each task would take a minute and a half
    study.save()
    Chunk.objects.update(priority=1)  # the first person gets the one video that has files
    videos = Video.objects.bulk_create(
        Video(study=study, name=n, content_hash=n, duration_ms=VIDEO_MS, state="ready", released=True)
        for n in map(str, range(FINISHED_VIDEOS + OPEN_VIDEOS))
    )
    chunks = Chunk.objects.bulk_create(
        Chunk(video=video, **seen._asdict(), media_key="none.mp4", wanted=PLACES, taken=done, submitted=done)
        for video, done in zip(videos, [PLACES] * FINISHED_VIDEOS + [0] * OPEN_VIDEOS, strict=True)
        for seen in plan_chunks(VIDEO_MS)
    )
    crowd = Annotator.objects.bulk_create(Annotator(study=study, name=f"earlier-{n}") for n in range(1000))
    Assignment.objects.bulk_create(
        Assignment(
            annotator=crowd[(PLACES * chunk.pk + place) % len(crowd)],
            video=chunk.video,
            chunk=chunk,
            **chunk.interval._asdict(),
            fps=15,
            questions=study.questions,
            marks=marks(chunk.start_ms, 5),
            state=Assignment.State.SUBMITTED,
        )
        for chunk in chunks
        for place in range(chunk.taken)
    )
    return [ticket_path(admit(study)) for _ in range(people)]


if __name__ == "__main__":
    start_django()
    from django.db import transaction

    with transaction.atomic():
        print(*fill(int(sys.argv[1])))
