"""A small study with results, in figures that can be checked by eye."""

from annotator.results.detection.models import Choice, Prediction
from annotator.work import people
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import record, submit
from tests.support.schemes import WALKS, set_scheme
from tests.support.viewings import saw

KETTLE = {"touched": "Yes", "description": "A red kettle"}
CAFE = {"touched": "No", "description": "The Café’s <b>menu</b>"}


def mark_up(video):
    """The consensus is 10-20 s and 30-40 s. Cy alone marks 50-55 s, and the recorder only 10-20 s."""
    chunk = video.chunks.first()
    for name in ("ann", "bob"):
        submit(chunk, name, (10, 20, KETTLE), (30, 40, CAFE))
    submit(chunk, "cy", (10, 20, KETTLE), (30, 40, CAFE), (50, 55, {"description": "Своя собака"}))
    recorder = people.admit(video.study, recorder="rita").annotator
    record(recorder, video, saw("rita", (10, 20)).marks)
    run_jobs()
    return video


def predict(video, *marks, basis="held_out", label="", **fields):
    """Stores a prediction, in seconds, of the study's chosen model."""
    study = video.study
    model = study.trained_models.first() or study.trained_models.create(method="context", ready=True)
    Choice.objects.get_or_create(study=study, model=model)
    seconds = range(video.duration_ms // 1000)
    scores = bytes(255 * any(start <= second < end for start, end in marks) for second in seconds)
    stored = [[1000 * start, 1000 * end, 0.9] for start, end in marks]
    return Prediction.objects.create(
        model=model,
        video=video,
        label=label or study.scheme.keys[0],
        basis=basis,
        marks=stored,
        scores=scores,
        **fields,
    )


def judge(study, *results):
    """Gives the chosen model its figures on held-out video: (label keys, measure, score, trivial)."""
    rows = [dict(zip(("labels", "measure", "score", "trivial"), result, strict=True)) for result in results]
    study.trained_models.update(held_out={"split": "video", "results": rows})


def code_walk(video):
    """Gives the study WALKS. Two people agree: walking 0-30 s, waiting 30-40 s, glances at 5 and 50 s.

    The model walks for 5 s too long, finds the first glance, and makes one up.
    """
    set_scheme(video.study, *WALKS)
    video.study.forget_scheme()
    times = [("walking", 0, 30), ("glance", 5, 5), ("waiting", 30, 40), ("glance", 50, 50)]
    marks = [{"label": key, "start_ms": 1000 * start, "end_ms": 1000 * end} for key, start, end in times]
    for name in ("ann", "bob"):
        record(video.study.annotators.create(name=name), video.chunks.first(), marks)
    run_jobs()
    predict(video, (0, 35), label="walking")
    predict(video, (35, 40), label="waiting")
    predict(video, label="handling")
    predict(video, (5, 5), (20, 20), label="glance")
    return video


def three_videos(study):
    """People agree on "kitchen", where the model is perfect; less on "shop"; and "park" is unmarked."""
    kitchen = video_rows(study, "kitchen", 60_000, recorder="rita", scenario="home")
    shop = video_rows(study, "shop", 60_000, recorder="sam", scenario="town")
    video_rows(study, "park", 60_000, recorder="sam", scenario="outdoors")
    submit(shop.chunks.get(), "ann", (0, 30, {"description": "a blue kettle"}))
    submit(shop.chunks.get(), "bob", (0, 20, {"description": "something blue"}))
    submit(shop.chunks.get(), "cy", (0, 10), (40, 60))
    mark_up(kitchen)
    predict(kitchen, (10, 20), (30, 40))
    predict(shop, (40, 60), basis="trained_on")
    return kitchen, shop
