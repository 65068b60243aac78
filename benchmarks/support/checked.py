"""A simulated model, and checks of its marks, for `lab.add_study`. It runs in an installation's Django."""

from itertools import groupby
from operator import attrgetter

import numpy as np
from django.db import transaction

from annotator.accounts.models import User
from annotator.results.detection.models import Choice, Prediction
from annotator.studies.models import Study, Video
from annotator.work.models import SpotCheck
from benchmarks.support.crowds import coded_scheme
from engine.checking.coverage import BLIND_MS, Coverage
from engine.intervals import Interval, Intervals
from engine.marks import Role, Viewing

BLIND, CHECKED = 4, 16  # in each video


@transaction.atomic
def add_model_and_checks() -> None:
    """One simulated coder plays the model, and another the person who checks."""
    study, random = Study.objects.get(), np.random.default_rng(0)
    keys = study.scheme.keys
    study.scheme.use(keys)
    model = study.trained_models.create(method="temporal", ready=True, label_keys={key: key for key in keys})
    Choice.objects.create(study=study, model=model, by_hand=True)
    viewings, _ = coded_scheme(study.videos.count(), len(keys), people=2)
    for name, of_video in groupby(viewings, attrgetter("video")):
        video, both = study.videos.get(name=name), list(of_video)
        Prediction.objects.bulk_create(
            Prediction(
                model=model,
                video=video,
                label=viewing.label,
                basis=Prediction.Basis.UNSEEN,
                marks=[[*mark.interval, 0.9] for mark in viewing.marks],
                scores=random.integers(
                    255 // len(keys), size=video.duration_ms // 1000, dtype="u1"
                ).tobytes(),
            )
            for viewing in both[: len(keys)]
        )
        _add_checks(video, both[len(keys) :])


def _add_checks(video: Video, truth: list[Viewing]) -> None:
    """The blind stretches are those that Linger would have drawn first."""
    whole, user = Intervals([video.interval]), User.objects.get()
    cells = Coverage(video.pk, whole).lots().argsort()[: BLIND + CHECKED].tolist()
    stretches = (Interval(cell * BLIND_MS, (cell + 1) * BLIND_MS) for cell in cells)
    SpotCheck.objects.bulk_create(
        SpotCheck(
            video=video,
            **stretch._asdict(),
            role=Role.BLIND if number < BLIND else Role.CHECKED,
            user=user,
            version=1,
            labels=[viewing.label for viewing in truth],
            marks=[
                {"label": viewing.label, **mark.interval._asdict(), "answers": {}}
                for viewing in truth
                for mark in viewing.within(stretch).marks
            ],
            active_ms=2 * BLIND_MS,
        )
        for number, stretch in enumerate(stretches)
    )
