"""The job that plans what to check next, estimates the model's accuracy, and has it trained again."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.db.models import Count, QuerySet, Sum

from annotator.jobs.attempt import Attempt
from annotator.results.checking.handout import held
from annotator.results.checking.models import Checking, Milestone, Queued
from annotator.results.detection import library
from annotator.results.detection.jobs import TRAIN
from annotator.results.detection.models import Choice, Prediction, TrainedModel
from annotator.results.detection.predictions import chosen_predictions
from annotator.results.detection.queries import choice_of
from annotator.results.truth.queries import LabelResult, Results, current_truth
from annotator.results.truth.viewings import rule_of
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Study, Video
from annotator.work.counting import answered
from annotator.work.models import SpotCheck
from engine.checking import planning
from engine.checking.coverage import Coverage
from engine.checking.estimate import BlindStretch, estimate, fair_sample
from engine.detection.label_set import LabelSet
from engine.intervals import NO_TIME, Intervals
from engine.marks import Role

QUEUE_LENGTH = 100
FEWEST_BLIND = 5  # with fewer stretches, the confidence interval is too wide to be useful
MILESTONE_GROWTH, LEAST_MILESTONE_MS = 1.05, 20_000


def update(attempt: Attempt, study: int) -> None:
    checking = Checking.objects.select_related("study").filter(pk=study).first()
    if checking is None:
        return
    began = time.monotonic()
    choice, ready = choice_of(checking.study), checking.study.videos.filter(state=Video.State.READY)
    predicted = ready.filter(pk__in=Prediction.objects.filter(model=choice.model_id).values("video"))
    videos = list(predicted if choice.model else ready)
    checks = SpotCheck.objects.filter(video__study=study)
    # Read the held checks before the truth. Otherwise an answer arriving in between would be in neither.
    taken = _time_by_video(held(checks))
    truths = current_truth(videos)
    passed = _time_by_video(Queued.objects.filter(video__study=study, passed=True))
    covered = [_coverage(video, truths.get(video.pk, {}), taken, passed) for video in videos]
    picks = _picks(checking.study, choice.model, covered, taken, checks) if checking.running else []
    milestone = _milestone(checking.study, choice.model, videos, covered, truths)
    milestone.spent_ms = answered(checks).aggregate(total=Sum("active_ms", default=0))["total"]
    with commit_in_turn(attempt, study):
        present = set(checking.study.videos.values_list("pk", flat=True))
        Queued.objects.filter(video__study=study, passed=False).delete()
        Queued.objects.bulk_create(
            Queued(video_id=pick.video, role=pick.role or "", **pick.stretch._asdict())
            for pick in picks
            if pick.video in present
        )
        _record(milestone)
        checking.refresh_from_db()
        if checking.running and any(truth.events for labels in truths.values() for truth in labels.values()):
            blind_ms = sum(coverage.blind.total_ms for coverage in covered)
            _train_if_grown(checking, milestone.total_ms - milestone.remainder_ms - blind_ms)
        checking.took_s = time.monotonic() - began
        checking.save(update_fields=["took_s", "trained_at_ms"])


def _time_by_video(rows: QuerySet[SpotCheck] | QuerySet[Queued]) -> dict[int, Intervals]:
    stretches = defaultdict(list)
    for video_id, start_ms, end_ms in rows.values_list("video", "start_ms", "end_ms"):
        stretches[video_id].append((start_ms, end_ms))
    return {video_id: Intervals(parts) for video_id, parts in stretches.items()}


def _united(times: Iterable[Intervals]) -> Intervals:
    return Intervals(part for time in set(times) for part in time)


def _coverage(
    video: Video,
    results: Mapping[str, LabelResult],
    taken: Mapping[int, Intervals],
    passed: Mapping[int, Intervals],
) -> Coverage:
    blind = _united(result.decided_by(Role.BLIND) for result in results.values())
    labelled = _united(result.track.seen for result in results.values()) - blind
    unlabelled = video.public - labelled
    # A blind stretch that was passed and then abandoned is open to all again.
    still_blind = blind | taken.get(video.pk, NO_TIME)
    return Coverage(video.pk, unlabelled, blind, passed.get(video.pk, NO_TIME) & still_blind)


def _picks(
    study: Study,
    model: TrainedModel | None,
    covered: Sequence[Coverage],
    taken: Mapping[int, Intervals],
    checks: QuerySet[SpotCheck],
) -> list[planning.Pick]:
    if model is None:
        return planning.starters(covered, taken, QUEUE_LENGTH)
    counts = (answered(checks) | held(checks)).values_list("role").annotate(Count("pk")).order_by()
    doubts = _doubts(study, model, {coverage.number for coverage in covered})
    return planning.plan(covered, doubts, taken, {Role(role): count for role, count in counts}, QUEUE_LENGTH)


def _doubts(study: Study, model: TrainedModel, video_ids: set[int]) -> Iterator[tuple[int, np.ndarray]]:
    keys = tuple(label.key for label in study.scheme.active)
    choices = LabelSet(keys, rule_of(study).groups).only(keys).choices
    rows = Prediction.objects.filter(model=model, label__in=keys).order_by("video")
    for video_id, of_video in groupby(rows.values_list("video", "label", "scores").iterator(), itemgetter(0)):
        if video_id in video_ids:
            scores = {label: np.frombuffer(levels, np.uint8) / 255 for _, label, levels in of_video}
            yield video_id, planning.doubts(scores, choices)


def _milestone(
    study: Study,
    model: TrainedModel | None,
    videos: Sequence[Video],
    covered: Sequence[Coverage],
    truths: Results,
) -> Milestone:
    public_ms = sum(video.duration_ms - video.private.total_ms for video in videos)
    remainder_ms = sum(coverage.remainder.total_ms for coverage in covered)
    checked_ms = sum(
        _united(result.decided_by(Role.CHECKED) for result in labels.values()).total_ms
        for labels in truths.values()
    )
    milestone = Milestone(
        study=study,
        model_title=model.title if model else "",
        by_person_ms=public_ms - remainder_ms - checked_ms,
        checked_ms=checked_ms,
        remainder_ms=remainder_ms,
    )
    sample = list(fair_sample(covered))
    sampled = {number for number, _ in sample}
    predicted = chosen_predictions(video for video in videos if video.pk in sampled)
    if len(sample) < FEWEST_BLIND or not remainder_ms or sampled - predicted.keys():
        return milestone
    tracks = {
        number: [{key: truth.track for key, truth in side[number].items()} for side in (truths, predicted)]
        for number in sampled
    }
    observed = [BlindStretch(stretch, *tracks[number]) for number, stretch in sample]
    if found := estimate(observed, [label.key for label in study.scheme.active], remainder_ms):
        milestone.overall = found.overall._asdict()
        milestone.labels = {
            key: label.accuracy._asdict() | {"trivial": label.trivial} for key, label in found.labels.items()
        }
    return milestone


def _record(milestone: Milestone) -> None:
    """Store a milestone.

    It replaces the newest one, unless that is far enough from its predecessor to keep.
    """
    newest = list(milestone.study.milestones.order_by("-pk")[:2])
    before_ms = newest[1].spent_ms if len(newest) > 1 else 0
    if newest and newest[0].spent_ms < max(MILESTONE_GROWTH * before_ms, before_ms + LEAST_MILESTONE_MS):
        milestone.pk = newest[0].pk
    milestone.save()


def _train_if_grown(checking: Checking, labelled_ms: int) -> None:
    """Train again once enough has been labelled.

    A model that an owner chose, or that learned from more, is kept.
    """
    choice = choice_of(checking.study)
    trained_ms = max(checking.trained_at_ms, choice.model.labelled_ms) if choice.model else 0
    others = checking.study.trained_models.exclude(pk__in=Choice.objects.exclude(model=None).values("model"))
    unfinished = others.filter(ready=False) | others.filter(by_checking=True, pk__gt=choice.model_id or 0)
    if unfinished and not choice.model:  # the last try failed, and would again on the same marks
        trained_ms = checking.trained_at_ms
    if (choice.by_hand and choice.model) or not planning.is_time_to_train(labelled_ms, trained_ms):
        return
    if any(TRAIN.is_unfinished(model_id=model.pk) for model in unfinished):
        return
    for failed in unfinished.filter(by_checking=True):
        library.delete_model(failed)
    if checking.study.trained_models.count() < library.MAX_MODELS:
        last = choice.model
        without_pictures = last and last.learns_from == "motion alone" and not last.wants_pictures
        library.request_training(checking.study, pictures=not without_pictures, by_checking=True)
        checking.trained_at_ms = labelled_ms
