"""Each annotator's work in figures.

Agreement and bias on work that votes are taken from the study's agreement figures, so that every page gives
one number for one person. Work that does not vote is compared here, and weighed in by its time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

from annotator.results.truth.flags import effort, flag_profiles
from annotator.results.truth.models import Profile
from annotator.results.truth.peers import PeerComparison, tracks_of
from annotator.studies.models import Study
from annotator.work import entry
from annotator.work.counting import submitted
from annotator.work.models import Assignment, Purpose
from engine.labels.merging import Consensus
from engine.marks import Role, Viewing, by_label
from engine.metrics import Overlap

_FIELDS = (
    *("annotator_id", "annotator__name", "ticket_id", "chunk_id", "purpose", "review"),
    *("start_ms", "end_ms", "watched", "active_ms", "score"),
)


class PersonFigures(NamedTuple):
    """Some of one person's work on one label, against the others'."""

    name: str
    label: str
    compared_ms: int
    agreement: float | None
    bias: float | None


def compare_non_voters(
    work: Mapping[int, list[Viewing]], merged: Mapping[str, Consensus], compared: Mapping[int, PeerComparison]
) -> Iterator[PersonFigures]:
    """The figures of one video's work that has no vote: recorders', and what was rejected or excluded."""
    for pk, viewings in work.items():
        if pk in compared and viewings[0].role in (Role.RECORDER, Role.REJECTED):
            name, labels = viewings[0].annotator, by_label(viewings)
            for key, track in zip(labels, tracks_of(list(labels.values())).each, strict=True):
                if key in merged:
                    lean, f1 = merged[key].lean(name, track), compared[pk].labels.get(key, Overlap()).f1
                    yield PersonFigures(name, key, round(lean.shared_ms), f1, lean.bias)


def compare_voters(study: Study, figures: Mapping[str, Any] | None) -> Iterator[PersonFigures]:
    for key, label_figures in figures["labels"].items() if figures else ():
        f1 = "event_f1" if study.scheme[key].is_point else "frame_f1"
        for name, person in label_figures["people"].items():
            yield PersonFigures(name, key, round(1000 * person["compared_s"]), person.get(f1), person["bias"])


def draw_up_profiles(study: Study, comparisons: Iterable[PersonFigures]) -> list[Profile]:
    by_name: dict[str, dict[str, list[PersonFigures]]] = defaultdict(lambda: defaultdict(list))
    for compared in comparisons:
        if compared.compared_ms:
            by_name[compared.name][compared.label].append(compared)
    work = Assignment.objects.filter(annotator__in=study.annotators.all())
    tests = defaultdict(list)
    for test in entry.tests_taken(work).only("annotator", "state", "score"):
        tests[test.annotator_id].append(test)
    # As plain rows, which cost a fraction of models. There is one for each chunk that anyone has marked.
    rows = submitted(work).order_by("annotator_id").values_list(*_FIELDS, named=True)
    profiles = [
        Profile(annotator_id=pk, **_effort(list(assignments), tests[pk]), **_agreement(study, by_name[name]))
        for (pk, name), assignments in groupby(rows.iterator(), itemgetter(0, 1))
    ]
    flag_profiles(study, profiles)
    return profiles


def _effort(assignments: list[Any], tests: list[Assignment]) -> dict[str, Any]:
    work = [assignment for assignment in assignments if assignment.purpose in (Purpose.LABEL, Purpose.CHECK)]
    checks = [
        assignment.score
        for assignment in assignments
        if assignment.purpose == Purpose.CHECK and assignment.score is not None
    ]
    pace, watched_share = effort(work)
    return {
        "chunks": len(work),
        "rejected": sum(assignment.review == Assignment.Review.REJECTED for assignment in work),
        "seen_ms": sum(assignment.end_ms - assignment.start_ms for assignment in work),
        "active_ms": None if pace is None else sum(assignment.active_ms for assignment in work),
        "pace": pace,
        "watched_share": watched_share,
        "tests": len(tests),
        "test_score": entry.mean_score(tests),
        "checks": len(checks),
        "check_score": fmean(checks) if checks else None,
    }


def _agreement(study: Study, parts: Mapping[str, list[PersonFigures]]) -> dict[str, Any]:
    labels: dict[str, dict[str, Any]] = {
        label.key: {
            "compared_ms": sum(part.compared_ms for part in of_label),
            "agreement": _mean((part.agreement, part.compared_ms) for part in of_label),
            "bias": None if label.is_point else _mean((part.bias, part.compared_ms) for part in of_label),
        }
        for label in study.scheme
        if (of_label := parts.get(label.key))
    }
    biases = [label["bias"] for label in labels.values() if label["bias"] is not None]
    return {
        "labels": labels,
        "compared_ms": max((label["compared_ms"] for label in labels.values()), default=0),
        "agreement": _mean((label["agreement"], 1) for label in labels.values()),
        "bias": max(biases, key=abs, default=None),
    }


def _mean(weighted: Iterable[tuple[float | None, int]]) -> float | None:
    known = [(value, weight) for value, weight in weighted if value is not None]
    return fmean(*zip(*known, strict=True)) if known else None
