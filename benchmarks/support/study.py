"""The one builder of large simulated studies. It runs in an installation's Django: see `running.inside`.

Rows are written in bulk, and the real jobs derive the rest. No long film exists: if the study has an
ingested video, the others borrow its files. The model and the gaze are stand-ins of the real size.
"""

from datetime import timedelta
from io import BytesIO
from itertools import islice
from math import ceil
from random import Random

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.crowd.models import Budget, Entry, Submission
from annotator.crowd.platforms.base import Phase, Status
from annotator.dashboard.models import MotionLevels
from annotator.demo.annotators import crowd_viewings, make_crowd, recorder_viewing, view
from annotator.demo.script import Walk, make_recorder, plan_corpus, plan_walk
from annotator.jobs.models import Job
from annotator.results.detection.library import request_evaluation
from annotator.results.detection.models import Choice
from annotator.results.detection.queries import labels_stamp
from annotator.results.gaze.models import GazeSecond
from annotator.storage import media
from annotator.studies import events
from annotator.studies.lifecycle import study_named
from annotator.studies.models import Chunk, Film, Study, Video
from annotator.studies.videos.recipes import orders
from annotator.work import people
from annotator.work.models import Annotator, Assignment, Ticket
from annotator.work.tokens import ticket_path
from engine.chunks import plan_chunks
from engine.detection.verdict import HeldOutResult, Verdict
from engine.intervals import Interval
from engine.marks import Viewing
from engine.video import MOTION_FPS
from engine.video.thumbnails import COLUMNS, MAX_SHEETS, MIN_STEP_S, ROWS
from tests.support.cast import run_jobs
from tests.support.marking import record

NAME = "Walks"
SEED = 7
LONG_S = 5 * 3600
CLIPS_A_SUBMISSION = 4
REWARD_CENTS = 300
HEAT_BYTES, THUMBNAIL_BYTES = 6000, 4000


@transaction.atomic
def fill(hours: int, videos: int, crowd: int, per_chunk: int = 10, long_videos: int = 0) -> int:
    """Finished work on `videos` that last `hours` in all, and on five-hour ones. Counts the assignments."""
    study = study_named(NAME)
    study.simulated, study.annotators_per_chunk = True, per_chunk
    study.must_watch = False  # or each task would take a minute and a half
    study.save()
    persons = make_crowd(crowd, crowd // 20, SEED)
    annotators = Annotator.objects.bulk_create(
        Annotator(study=study, name=person.name, identity=f"link:{person.name}") for person in persons
    )
    by_name = {annotator.name: annotator for annotator in annotators}
    for walk in _walks(hours, videos, long_videos):
        video = _add_video(study, walk, done=per_chunk)
        chunks = {chunk.interval: chunk for chunk in video.chunks.all()}
        Assignment.objects.bulk_create(
            _submitted(viewing, by_name[viewing.annotator], video, chunks[viewing.seen])
            for viewing in crowd_viewings(walk, persons, per_chunk)
        )
    return Assignment.objects.count()


@transaction.atomic
def open_seats(videos: int, newcomers: int) -> list[str]:
    """Half-hour videos that nobody has marked, and a link for each newcomer. Real films go out first."""
    study = study_named(NAME)
    Chunk.objects.filter(taken=0).update(priority=1)
    for number in range(videos):
        _add_video(study, plan_walk(f"unmarked-{number}", "mall", make_recorder("late"), 1800, SEED), done=0)
    return [ticket_path(people.admit(study)) for _ in range(newcomers)]


@transaction.atomic
def add_results(hours: int, videos: int, long_videos: int = 0) -> None:
    """For the same sizes as `fill`: recorders' marks, motion, a model and its predictions."""
    study = study_named(NAME)
    walks = {study.videos.get(name=walk.name): walk for walk in _walks(hours, videos, long_videos)}
    for video, walk in walks.items():
        recorder = people.admit(study, recorder=walk.recorder.name).annotator
        record(recorder, video, recorder_viewing(walk).marks)
        dice = walk.dice("levels")  # noise is the slowest curve to draw
        levels = [round(dice.random(), 2) for _ in range(walk.duration_ms // 1000)]
        MotionLevels.objects.create(video=video, levels=levels)
    _add_model(study, walks)


def derive() -> None:
    """Runs the jobs. One update of the whole study replaces the waiting updates of single videos."""
    Job.objects.filter(state=Job.State.PENDING, arguments__has_key="video_id").delete()
    events.STUDY_CHANGED.announce(study_named(NAME))
    run_jobs()


def add_evaluation() -> None:
    """Asks for a real one across recorders, of the two quickest methods. The videos share one motion file."""
    study, file = study_named(NAME), BytesIO()
    videos = study.videos.filter(motion_key="")
    np.save(file, np.ones((videos.first().duration_ms * MOTION_FPS // 1000 - 1, 12, 16, 2), np.float32))
    videos.update(motion_key=media.save(f"{study.folder}/motion.npy", ContentFile(file.getvalue())))
    request_evaluation(study, methods=["random", "always"])


@transaction.atomic
def add_gaze(video: Video) -> None:
    run, dice = video.gaze_runs.create(method="fused", finished=True), Random(SEED)
    GazeSecond.objects.bulk_create(
        GazeSecond(
            run=run,
            second=second,
            unsteadiness=dice.random(),
            points=[[round(dice.random(), 4), round(dice.random(), 4)] for _ in range(video.fps)],
            true_points=[[]] * video.fps,
            heat=dice.randbytes(HEAT_BYTES),
            thumbnail=dice.randbytes(THUMBNAIL_BYTES),
        )
        for second in range(video.duration_ms // 1000)
    )


@transaction.atomic
def add_payments() -> None:
    """All work so far came through one recruitment. Half is approved, and half of that is paid."""
    study, now = study_named(NAME), timezone.now()
    lots = []
    for annotator in study.annotators.filter(identity__startswith="link:"):
        assignments = annotator.assignments.only("annotator").iterator()
        while lot := list(islice(assignments, CLIPS_A_SUBMISSION)):
            lots.append((Ticket(annotator=annotator, quota=len(lot), finish_route="crowd:finish"), lot))
    Random(SEED).shuffle(lots)
    Ticket.objects.bulk_create(ticket for ticket, _ in lots)
    places = len(lots) + 100
    User.objects.update(may_spend=True)
    Budget.objects.create(study=study, currency="USD", cap_cents=2 * places * REWARD_CENTS)
    recruitment = study.recruitments.create(
        platform_name="link",
        title="Mark a walk",
        settings={"id_parameter": "participantId"},
        clips=CLIPS_A_SUBMISSION,
        reading_minutes=2,
        minutes=20,
        currency="USD",
        reward_cents=REWARD_CENTS,
        **dict.fromkeys(("places", "places_sent", "most_places"), places),
        phase=Phase.OPEN,
        launched_at=now - timedelta(days=1),
    )
    for number, (ticket, lot) in enumerate(lots):
        is_approved = number < len(lots) / 2
        review = Assignment.Review.APPROVED if is_approved else Assignment.Review.PENDING
        Assignment.objects.filter(pk__in=[each.pk for each in lot]).update(ticket=ticket, review=review)
        submission = Submission.objects.create(
            recruitment=recruitment,
            ticket=ticket,
            status=Status.APPROVED if is_approved else Status.SUBMITTED,
            arrived_at=now - timedelta(minutes=20),
            finished_at=now,
            decision=review,
            decided_at=now if is_approved else None,
        )
        if is_approved:
            state = Entry.State.DONE if number % 2 else Entry.State.DUE
            submission.entries.create(kind=Entry.Kind.REWARD, cents=REWARD_CENTS, state=state)


def _walks(hours: int, videos: int, long_videos: int) -> list[Walk]:
    """The simulated walks. Each recorder has three, as in the paper."""
    long = [plan_walk(f"long-{n}", "market", make_recorder("long"), LONG_S, SEED) for n in range(long_videos)]
    return long + (plan_corpus(60 * hours, SEED, recorders=videos // 3) if videos else [])


def _add_video(study: Study, walk: Walk, done: int) -> Video:
    lender = study.videos.order_by("pk").first() or Video()
    video = study.videos.create(
        name=walk.name,
        content_hash=walk.name,
        recorder=walk.recorder.name,
        scenario=walk.scenario,
        duration_ms=walk.duration_ms,
        state=Video.State.READY,
        released=True,
        **{field: getattr(lender, field) for field in ("source_key", "proxy_key", "width", "height")},
    )
    Chunk.objects.bulk_create(
        Chunk(
            video=video,
            **seen._asdict(),
            wanted=study.annotators_per_chunk,
            taken=done,
            submitted=done,
        )
        for seen in plan_chunks(walk.duration_ms)
    )
    lent = lender.films.first().thumbnails if lender.pk else {}
    Film.objects.bulk_create(
        Film(
            video=video,
            **stretch._asdict(),
            audience=audience,
            made_by=recipe.as_json(),
            key=lender.proxy_key,
            thumbnails=_thumbnails(lent, stretch.length_ms),
        )
        for stretch, recipe, audience in orders(video)
    )
    return video


def _thumbnails(lent: dict, duration_ms: int) -> dict:
    if not lent:
        return {}
    every_ms = 1000 * max(MIN_STEP_S, ceil(duration_ms / 1000 / (MAX_SHEETS * ROWS * COLUMNS)))
    sheets = ceil(duration_ms / (every_ms * ROWS * COLUMNS))
    return lent | {"every_ms": every_ms, "sheets": lent["sheets"][:1] * sheets}


def _submitted(viewing: Viewing, annotator: Annotator, video: Video, chunk: Chunk) -> Assignment:
    return Assignment(
        annotator=annotator,
        video=video,
        chunk=chunk,
        **chunk.interval._asdict(),
        fps=video.fps,
        labels=["engaged"],
        marks=[
            {"id": str(number), "label": "engaged", **mark.interval._asdict(), "answers": dict(mark.answers)}
            for number, mark in enumerate(viewing.marks)
        ],
        watched=[chunk.interval],
        active_ms=2 * chunk.interval.length_ms,
        state=Assignment.State.SUBMITTED,
        submitted_at=timezone.now(),
    )


def _add_model(study: Study, walks: dict[Video, Walk]) -> None:
    key = study.scheme.keys[0]
    model = study.trained_models.create(
        method="context",
        ready=True,
        file_key=media.save(f"{study.folder}/models/stand-in", ContentFile(b"")),
        video_count=len(walks),
        labelled_ms=sum(video.duration_ms for video in walks),
        video_ids=[video.pk for video in walks],
        label_keys={"": key},
        labels_stamp=labels_stamp(study),
        held_out=Verdict("recorder", (HeldOutResult((key,), "frame_f1", 0.8, 0.6),)).as_json(),
    )
    for video, walk in walks.items():
        guessed = view(walk, make_crowd()[0], Interval(0, walk.duration_ms)).marked
        model.predictions.create(
            video=video,
            label=key,
            basis="held_out",
            marks=[[*interval, 0.9] for interval in guessed],
            scores=walk.dice("scores").randbytes(walk.duration_ms // 1000),
        )
    Choice.objects.create(study=study, model=model)
