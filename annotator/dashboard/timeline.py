"""All that one video's timeline shows, as JSON. serializers.py describes it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annotator.dashboard.motion import motion_levels
from annotator.results.detection.predictions import video_predictions
from annotator.results.truth.queries import Result, events_of, stored_truth
from annotator.results.truth.viewings import submitted_viewings
from annotator.studies.models import Video
from annotator.work.spans import to_scored_spans, to_spans
from engine.intervals import Intervals
from engine.labels.ballots import Ballot, cast_ballots
from engine.labels.votes import Votes
from engine.marks import Mark, Role, Track
from engine.metrics import compare, overlap

Json = dict[str, Any]


def timeline_of(video: Video, key: str) -> Json:
    truth = stored_truth([video]).get(video.pk, {}).get(key)
    viewings = [viewing for viewing in submitted_viewings([video]) if viewing.label == key]
    crowd, recorders = (
        cast_ballots((viewing for viewing in viewings if viewing.role == role), video.duration_ms)
        for role in (Role.CROWD, Role.RECORDER)
    )
    layers = [
        *(_truth_layers(truth) if truth else ()),
        *_model_layers(video, key, truth),
        *(
            _person_layer("recorder", ballot, comparison=_comparison(ballot.track, truth))
            for ballot in recorders
        ),
        *(_person_layer("annotator", ballot) for ballot in crowd),
    ]
    return {
        "private": to_spans(video.private),
        "layers": layers,
        "votes": _votes(crowd, video.duration_ms),
        "motion": motion_levels(video),
    }


def _truth_layers(result: Result) -> Iterator[Json]:
    if result.roles:
        name = "Corrected" if Role.CORRECTED in result.roles else "With references"
        yield _layer("corrected", "corrected", name, result.events, result.truth.seen)
    if result.seen_by_crowd:
        yield _layer("consensus", "consensus", "Consensus", events_of(result.consensus), result.seen_by_crowd)


def _model_layers(video: Video, key: str, truth: Result | None) -> Iterator[Json]:
    for shown in (each for each in video_predictions(video) if each.row.label == key):
        model, track = shown.row.model, shown.track
        yield _layer(
            *(f"model-{model.pk}", "model", model.title, shown.events, track.seen),
            note=shown.explanation,
            scores=shown.curve,
            held_out=shown.held_out,
            comparison=_comparison(track, truth),
        )


def _person_layer(kind: str, ballot: Ballot, **more: object) -> Json:
    key = f"{kind}-{ballot.annotator}"
    return _layer(key, kind, ballot.annotator, _apart(ballot.marks), ballot.track.seen, **more)


def _apart(marks: Iterable[Mark]) -> Iterator[Mark]:
    """Imported marks may overlap, and a row's bars may not."""
    reached_ms = 0
    for mark in marks:
        if mark.end_ms > reached_ms:
            yield mark if mark.start_ms >= reached_ms else mark._replace(start_ms=reached_ms)
            reached_ms = mark.end_ms


def _layer(key: str, kind: str, name: str, marks: Iterable[Mark], seen: Intervals, **more: object) -> Json:
    rows = to_scored_spans(marks)
    plain: Json = {"note": "", "scores": [], "held_out": None, "comparison": None}
    return {"key": key, "kind": kind, "name": name, "marks": rows, "seen": to_spans(seen), **plain, **more}


def _comparison(track: Track, truth: Result | None) -> Json | None:
    if truth is None or not (shared := track.seen & truth.track.seen):
        return None
    f1 = overlap(track, truth.track).f1 if truth.speaks_for_video else None
    return {
        "compared_ms": shared.total_ms,
        "frame_f1": f1,
        "boundary_f1": None if f1 is None else compare(track, truth.track).boundary.f1,
        "misses": to_spans((truth.track.marked - track.marked) & shared),
        "false_alarms": to_spans((track.marked - truth.track.marked) & shared),
    }


def _votes(crowd: Sequence[Ballot], duration_ms: int) -> Json:
    if not crowd:
        return {"edges_ms": [], "marked": [], "seen": []}
    votes = Votes.of(crowd, duration_ms)
    marked, seen = (people.astype(int).tolist() for people in votes.count())
    return {"edges_ms": votes.edges_ms.tolist(), "marked": marked, "seen": seen}
