"""Stretches the timeline benchmark's one short video to five hours of results: 30 rows, all simulated."""

from annotator.demo.annotators import make_crowd, recorder_viewing, view
from annotator.demo.script import make_recorder, plan_walk
from annotator.processes import start_django
from engine.chunks import plan_chunks
from engine.intervals import Interval

DURATION_S = 5 * 3600
PEOPLE = 22  # the other rows: video, consensus, disagreements, model, its score, votes, recorder, motion
WALK = plan_walk("walk", "market", make_recorder("recorder", 1), DURATION_S, seed=1)


def fill() -> None:
    from annotator.dashboard.models import MotionLevels
    from annotator.results.detection.models import Choice
    from annotator.studies.models import Video
    from annotator.work import people, saving

    video = Video.objects.get()
    study, dice = video.study, WALK.dice("levels")
    video.duration_ms = WALK.duration_ms
    video.thumbnails |= {"every_ms": WALK.duration_ms // 100}  # the first sheet has to cover it all
    video.save()
    video.chunks.all().delete()
    chunks = [video.chunks.create(wanted=PEOPLE, **seen._asdict()) for seen in plan_chunks(WALK.duration_ms)]
    for person in make_crowd(PEOPLE):
        annotator = people.admit(study).annotator
        for chunk in chunks:
            saving.record(annotator, chunk, view(WALK, person, chunk.interval).marks)
    saving.record(people.admit(study, recorder="recorder").annotator, video, recorder_viewing(WALK).marks)

    # Noise is the slowest curve to draw.
    levels = [round(dice.random(), 2) for _ in range(DURATION_S)]
    MotionLevels.objects.update_or_create(video=video, defaults={"levels": levels})
    model = study.trained_models.create(method="context", ready=True)
    marks = [
        [*interval, 0.9] for interval in view(WALK, make_crowd()[0], Interval(0, WALK.duration_ms)).marked
    ]
    model.predictions.create(video=video, basis="held_out", marks=marks, scores=dice.randbytes(DURATION_S))
    Choice.objects.create(study=study, model=model)


if __name__ == "__main__":
    start_django()
    from django.db import transaction

    with transaction.atomic():
        fill()
