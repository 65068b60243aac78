"""All that one video's timeline shows, as JSON. serializers.py describes it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotator.dashboard.figures import Match, match_of, mean_match, share_of
from annotator.dashboard.lanes import lanes_of
from annotator.dashboard.motion import motion_levels
from annotator.results.checking.final import FINAL, final_of
from annotator.results.detection.models import Choice
from annotator.results.detection.predictions import VisiblePrediction, video_predictions, warnings_of
from annotator.results.truth.queries import LabelResult, stored_truth
from annotator.results.truth.viewings import submitted_viewings
from annotator.studies.models import Label, Video
from annotator.work.spans import to_scored_spans, to_spans
from engine.detection.label_set import marking_everything
from engine.intervals import Interval, Intervals
from engine.labels.labelling import Labelling
from engine.labels.votes import Votes, collect_votes
from engine.marks import Mark, Role, Track
from engine.metrics import TOLERANCE_MS, compare, match_times

Json = dict[str, Any]
LAYER_NAMES = {Role.CORRECTED: "Corrected", Role.REFERENCE: "With references"}


def timeline_of(video: Video, opened: Label | None, model_id: int | None = None) -> Json:
    """Every layer of the opened label or, if none is opened, each label's truth and predictions."""
    scheme, truths = video.study.scheme, stored_truth([video]).get(video.pk, {})
    labels = [opened] if opened else list(scheme)
    layers = [
        layer
        for label in labels
        if label.key in truths
        for layer in _truth_layers(truths[label.key], with_overruled=bool(opened))
    ]
    models, predicted = [], video_predictions(video, model_id)
    layers = _final_layers(video, labels, truths, predicted) + layers
    for predictions in _by_model(predicted, labels):
        model, model_layers = _model(predictions, truths, with_scores=bool(opened))
        models.append(model)
        layers += model_layers
    people, votes = _people(video, opened, truths.get(opened.key)) if opened else ([], _votes(None))
    return {
        "label": opened and opened.key,
        "labels": [_label(label, truths.get(label.key)) for label in scheme],
        "lanes": [
            {"name": name, "labels": [label.key for label in labels]} for name, labels in lanes_of(scheme)
        ],
        "models": models,
        "private": to_spans(video.private),
        "layers": layers + people,
        "votes": votes,
        "motion": motion_levels(video),
    }


def _label(label: Label, truth: LabelResult | None) -> Json:
    return {field: getattr(label, field) for field in ("key", "name", "kind", "colour")} | {
        "open_questions": sorted(label.free_text),
        "share": share_of(truth),
        "agreement": truth and truth.agreement,
    }


def _truth_layers(result: LabelResult, with_overruled: bool) -> Iterator[Json]:
    key = result.label.key
    if result.layers:
        name = next((name for role, name in LAYER_NAMES.items() if role in result.layers), "With checks")
        yield _layer(key, "corrected", "corrected", name, result.events, result.truth.seen)
    if result.seen_by_crowd and (with_overruled or not result.layers):
        marks = result.consensus.events
        yield _layer(key, "consensus", "consensus", "Consensus", marks, result.seen_by_crowd)


def _final_layers(
    video: Video,
    labels: Sequence[Label],
    truths: Mapping[str, LabelResult],
    predictions: Sequence[VisiblePrediction],
) -> list[Json]:
    """The final layers.

    They exist only if the study uses checking and the model or a check adds something.
    """
    chosen = Choice.objects.filter(study=video.study_id, study__checking__isnull=False)
    model_id = chosen.values_list("model", flat=True).first()
    if not (of_model := [prediction for prediction in predictions if prediction.row.model_id == model_id]):
        return []
    finals = final_of(video, truths, of_model)
    return [
        _layer(label.key, FINAL, FINAL, "Final", final.attributed().events, final.truth.seen)
        | {"made_by": {maker.value: to_spans(time) for maker, time in final.times.items()}}
        for label in labels
        if (final := finals.get(label.key)) and (final.by_model or final.checked)
    ]


def _by_model(
    predictions: Iterable[VisiblePrediction], labels: Sequence[Label]
) -> list[list[VisiblePrediction]]:
    keys, by_model = {label.key for label in labels}, defaultdict(list)
    for prediction in predictions:
        if prediction.row.label in keys:
            by_model[prediction.row.model_id].append(prediction)
    return list(by_model.values())


def _model(
    predictions: Sequence[VisiblePrediction], truths: Mapping[str, LabelResult], with_scores: bool
) -> tuple[Json, list[Json]]:
    """The model's details, and its layer for each label."""
    model = predictions[0].row.model
    key, layers, matches = f"model-{model.pk}", [], []
    for prediction in predictions:
        track, truth = prediction.track, truths.get(prediction.row.label)
        matches.append(match_of(track, truth))
        layer = _layer(prediction.row.label, key, "model", model.title, prediction.events, track.seen)
        layer |= {
            "note": prediction.origin,
            "held_out": prediction.held_out,
            "scores": prediction.curve if with_scores else [],
        }
        layers.append(layer | {"comparison": _comparison(track, truth, matches[-1])})
    mean = mean_match(matches)
    said = {"key": key, "name": model.title, "warnings": warnings_of(predictions)}
    return said | {"mean": mean and mean._asdict()}, layers


def _people(video: Video, label: Label, truth: LabelResult | None) -> tuple[list[Json], Json]:
    """Each person's layer, and the votes. Points take no time, so they have no votes to draw."""
    viewings = [viewing for viewing in submitted_viewings([video]) if viewing.label == label.key]
    durations = {video.name: video.duration_ms}
    crowd, recorders = (
        collect_votes(viewings, durations, role).get(video.name, {}).get(label.key)
        for role in (Role.CROWD, Role.RECORDER)
    )
    layers = [
        _person_layer(label, "recorder", name, given)
        | {"comparison": _comparison(given.track, truth, match_of(given.track, truth))}
        for name, given in (recorders.labellings.items() if recorders else ())
    ]
    if crowd:
        layers += (_person_layer(label, "annotator", *person) for person in crowd.labellings.items())
    return layers, _votes(None if label.is_point else crowd)


def _person_layer(label: Label, kind: str, name: str, given: Labelling) -> Json:
    marks = replace(given, marks=tuple(_apart(given.marks))).events
    return _layer(label.key, f"{kind}-{name}", kind, name, marks, given.seen)


def _apart(marks: Iterable[Mark]) -> Iterator[Mark]:
    """Remove overlaps: imported marks may have them, but the bars of one row must not."""
    reached_ms = 0
    for mark in marks:
        if mark.end_ms > reached_ms:
            yield mark if mark.start_ms >= reached_ms else mark._replace(start_ms=reached_ms)
            reached_ms = mark.end_ms


def _layer(label: str, key: str, kind: str, name: str, marks: Iterable[Mark], seen: Intervals) -> Json:
    names = {"key": key, "label": label, "kind": kind, "name": name}
    plain: Json = {"note": "", "scores": [], "held_out": None, "comparison": None}
    return names | {"marks": to_scored_spans(marks), "seen": to_spans(seen)} | plain


def _comparison(track: Track, truth: LabelResult | None, match: Match | None) -> Json | None:
    if truth is None or not (shared := track.seen & truth.track.seen):
        return None
    figures = dict.fromkeys(("frame_f1", "event_f1", "trivial_f1", "boundary_f1", "trivial_boundary_f1"))
    if match and truth.label.is_point:
        figures |= {"event_f1": match.f1, "trivial_f1": match.trivial_f1}
    elif match:
        of_model, trivial = (
            compare(each, truth.track).boundary.f1 for each in (track, marking_everything(shared))
        )
        figures |= {"frame_f1": match.f1, "trivial_f1": match.trivial_f1}
        figures |= {"boundary_f1": of_model, "trivial_boundary_f1": trivial}
    ours, theirs = track.within(shared), truth.track.within(shared)
    pairs = match_times(ours.points_ms, theirs.points_ms, TOLERANCE_MS)
    return figures | {
        "compared_ms": shared.total_ms,
        "misses": _alone_in(theirs, ours, {index for _, index in pairs}),
        "false_alarms": _alone_in(ours, theirs, {index for index, _ in pairs}),
    }


def _alone_in(track: Track, other: Track, paired: set[int]) -> list[dict[str, int]]:
    points = (Interval(ms, ms) for index, ms in enumerate(track.points_ms) if index not in paired)
    return to_spans([*(track.marked - other.marked), *points])


def _votes(votes: Votes | None) -> Json:
    if not votes:
        return {"edges_ms": [], "marked": [], "seen": []}
    marked, seen = (people.astype(int).tolist() for people in votes.count())
    return {"edges_ms": votes.edges_ms.tolist(), "marked": marked, "seen": seen}
