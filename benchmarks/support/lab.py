"""A simulated lab's archive: two coders' BORIS exports of each of many videos."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from random import Random

import numpy as np

from engine.formats.bundle import Bundle
from engine.formats.registry import labels_bytes
from engine.marks import Mark, Point, Viewing

STATES, POINT = ("feeding", "resting", "walking", "grooming"), "call"
DURATION_MS = 3_600_000
MARKS_A_FILE = 900  # about 150 kB


def exports(videos: int) -> Iterator[tuple[str, bytes]]:
    for coder in ("ann", "ben"):
        chance = Random(coder)
        edges_ms = sorted(chance.sample(range(DURATION_MS), MARKS_A_FILE))
        marks = [Mark(*edges_ms[number : number + 2]) for number in range(MARKS_A_FILE - 1)]
        viewings = [
            Viewing("VIDEO.mp4", coder, tuple(marks[n::5]), label=state) for n, state in enumerate(STATES)
        ]
        viewings.append(Viewing("VIDEO.mp4", coder, label=POINT, points=tuple(map(Point, edges_ms[4::5]))))
        table = labels_bytes(Bundle.of(viewings, {"VIDEO.mp4": DURATION_MS}), "boris")
        for number in range(videos):
            yield f"{coder} {number}.csv", table.replace(b"VIDEO", b"pen %04d" % number)


def add_videos(study_id: int, videos: int) -> None:
    """Runs in an installation's Django. No film is behind them."""
    from django.db import transaction

    from annotator.studies.models import Study
    from tests.support.cast import video_rows

    study = Study.objects.get(pk=study_id)
    with transaction.atomic():
        for number in range(videos):
            video_rows(study, f"pen {number:04}.mp4", DURATION_MS)


def add_stored_motion(study_id: int, table: str) -> None:
    """Runs in an installation's Django. Adds the table's videos with their cached motion, and no films."""
    from annotator.storage import media
    from annotator.studies.models import Study
    from engine.formats import read_videos
    from engine.video.motion import cached_motion
    from tests.support.cast import video_rows

    study = Study.objects.get(pk=study_id)
    for info in read_videos(Path(table)):
        key = f"{study.folder}/{info.name}.npy"
        np.save(file := BytesIO(), cached_motion(info.path))
        video_rows(
            study, info.name, info.duration_ms, recorder=info.recorder, motion_key=media.save(key, file)
        )


def add_study(videos: int, duration_ms: int, labels: int) -> dict[str, str]:
    """Runs in an installation's Django. Gives, by pattern, each path that needs only a study or a video."""
    from annotator.accounts.models import User
    from annotator.studies.lifecycle import create_study
    from engine.scheme import LabelSpec
    from tests.support.cast import video_rows
    from tests.support.routes import all_routes

    specs = [LabelSpec(f"label{number:02}", group="activity") for number in range(labels)]
    study = create_study("Pens", User.objects.get(), specs)
    rows = [video_rows(study, f"video{number:04}", duration_ms) for number in range(videos)]
    ids = {"study_id": study.pk, "video_id": rows[0].pk}
    routes = (route for route in all_routes() if "study_id" in route.parameters)
    lacking = re.compile("/(gaze|highlights|thumbnail)/")  # no film is behind the videos
    routes = (route for route in routes if not lacking.search(route.pattern))
    return {route.pattern: route.path(ids) for route in routes if ids.keys() >= set(route.parameters)}
