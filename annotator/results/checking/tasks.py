"""What the Check page is given, and what it sends back. Owners and coders reach it by different routes."""

from collections.abc import Callable
from typing import Any

from annotator.results.checking import handout
from annotator.results.checking.handout import Checker
from annotator.results.checking.jobs import is_updating
from annotator.results.checking.models import Checking
from annotator.results.checking.serializers import CheckAnswerSerializer
from annotator.results.detection.predictions import VisiblePrediction, chosen_predictions
from annotator.results.truth.queries import stored_marks
from annotator.studies.videos.clips import Clip, video_clip
from annotator.web.api import validated
from annotator.work.marks import StoredMark, in_order, lenient
from annotator.work.models import SpotCheck
from annotator.work.tasks import describe_rules
from engine.checking.planning import CONTEXT_MS
from engine.intervals import Intervals
from engine.marks import Role


def next_stretches(checker: Checker, url_of: Callable[[int], str]) -> dict[str, Any]:
    """`url_of` gives a check's address by its id."""
    checker.require_allowed()
    study = checker.study
    updating = is_updating(study)  # read this first, or a queue that fills meanwhile would look finished
    checks = handout.take(checker)
    predicted = chosen_predictions({check.video for check in checks if check.role == Role.CHECKED})
    stretches = [
        {
            "id": check.pk,
            "url": url_of(check.pk),
            "role": check.role,
            **check.stretch._asdict(),
            "clip": clip,
            "marks": _suggestion(check, predicted.get(check.video_id, {})),
        }
        for check in checks
        if (clip := _clip(checker, check))
    ]
    return {
        "running": Checking.of(study).running,
        "more_soon": updating or len(stretches) < len(checks),
        "context_ms": CONTEXT_MS,
        **describe_rules([lenient(label.spec) for label in study.scheme.active]),
        "stretches": stretches,
    }


def fresh_clip(checker: Checker, check_id: int) -> dict[str, Any]:
    checker.require_allowed()
    return {"clip": _clip(checker, handout.taken_check(checker, check_id))}


def save_answer(checker: Checker, check_id: int, sent: object) -> dict[str, Any]:
    checker.require_allowed()
    handout.taken_check(checker, check_id)  # someone else's check gives a 404 before the body is validated
    return {"version": handout.answer(checker, check_id, **validated(CheckAnswerSerializer, sent)).version}


def _clip(checker: Checker, check: SpotCheck) -> Clip | None:
    return video_clip(check.video, checker.audience)


def _suggestion(check: SpotCheck, predicted: dict[str, VisiblePrediction]) -> list[StoredMark]:
    """The model's marks within the stretch.

    None outside it are sent, as that time may be marked blind later.
    """
    active = check.video.study.scheme.active if check.role == Role.CHECKED else ()
    stretch = Intervals([check.stretch])
    return in_order(
        mark
        for label in active
        if label.key in predicted
        for mark in stored_marks(label.key, predicted[label.key].truth.within(stretch))
    )
