"""Reasons for a reviewer to look closer. Nothing here, or anywhere, acts on them."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from django.db.models import Avg

from annotator.results.truth.models import Profile
from annotator.results.truth.standing import Standing, standings_of
from annotator.studies.models import Study
from annotator.work.models import Assignment, Purpose

MIN_WATCHED_SHARE = 0.9
MIN_PACE = 0.4  # watching once at double speed takes 0.5
MIN_COMPANY = 2
MIN_AGREEMENT = 0.4
MIN_DISPUTED_SHARE = 0.1
NEARLY_ALL = 0.9
MAX_BIAS = 0.2
MIN_CHUNKS_FOR_HABITS = 2
SHARE_OF_TYPICAL_AGREEMENT = 0.7


class Flag(NamedTuple):
    """`disagreement` is set if the flag rests only on what other annotators marked."""

    reason: str
    disagreement: bool = False


def flags(study: Study, assignments: Iterable[Assignment]) -> dict[int, list[Flag]]:
    """For each assignment's id, in three queries."""
    assignments = list(assignments)
    standings = standings_of(assignments)
    people = {assignment.annotator_id for assignment in assignments}
    checks = Assignment.objects.filter(annotator__in=people, purpose=Purpose.CHECK).values("annotator")
    check_scores = dict(checks.annotate(mean=Avg("score")).values_list("annotator", "mean"))
    # Someone who marks at random can agree well enough on one chunk by luck.
    profiles = list(Profile.objects.filter(annotator__study=study).values_list("pk", "agreement", "chunks"))
    typical = typical_agreement(agreement for _, agreement, _ in profiles)
    habits = {
        pk: _agreement_flags(agreement, chunks, typical) for pk, agreement, chunks in profiles if pk in people
    }
    return {
        assignment.pk: [
            *_effort_flags(*effort([assignment])),
            *_check_flags(study, check_scores.get(assignment.annotator_id)),
            *_standing_flags(standings.get(assignment.pk)),
            *habits.get(assignment.annotator_id, []),
        ]
        for assignment in assignments
    }


def typical_agreement(agreements: Iterable[float | None]) -> float:
    return median([agreement for agreement in agreements if agreement is not None] or [0])


def profile_flags(study: Study, profile: Profile, typical: float) -> list[Flag]:
    found = [
        *_effort_flags(profile.pace, profile.watched_share),
        *_check_flags(study, profile.check_score),
        *_agreement_flags(profile.agreement, profile.chunks, typical),
    ]
    if profile.bias is not None and profile.chunks >= MIN_CHUNKS_FOR_HABITS and abs(profile.bias) > MAX_BIAS:
        direction = "more" if profile.bias > 0 else "less"
        found.append(Flag(f"Marks {abs(profile.bias):.0%} {direction} of the video than the others.", True))
    return found


def effort(assignments: Iterable[Assignment]) -> tuple[float | None, float | None]:
    """Working time over video time, and the share watched.

    Only work on chunks has them: imports are not timed, and recorders need not watch their videos through.
    """
    timed = [own for own in assignments if own.chunk_id and (own.ticket_id or own.active_ms)]
    seen_ms = sum(own.seen.length_ms for own in timed)
    if not seen_ms:
        return None, None
    watched_ms = sum(own.watched_share * own.seen.length_ms for own in timed)
    return sum(own.active_ms for own in timed) / seen_ms, watched_ms / seen_ms


def _effort_flags(pace: float | None, watched_share: float | None) -> Iterator[Flag]:
    if watched_share is not None and watched_share < MIN_WATCHED_SHARE:
        yield Flag(f"Watched only {watched_share:.0%} of the video.")
    if pace is not None and pace < MIN_PACE:
        yield Flag(f"Spent only {60 * pace:.0f} s on each minute of video.")


def _check_flags(study: Study, score: float | None) -> Iterator[Flag]:
    if score is not None and score < study.pass_score:
        yield Flag(f"Scores {score:.2f} on hidden checks, where {study.pass_score:.2f} passes.")


def _agreement_flags(agreement: float | None, chunks: int, typical: float) -> list[Flag]:
    if (
        agreement is None
        or chunks < MIN_CHUNKS_FOR_HABITS
        or agreement >= SHARE_OF_TYPICAL_AGREEMENT * typical
    ):
        return []
    return [Flag(f"Agrees {agreement:.2f} with the others overall, where {typical:.2f} is typical.", True)]


def _standing_flags(standing: Standing | None) -> Iterator[Flag]:
    if not standing or standing.company < MIN_COMPANY or standing.disputed_share < MIN_DISPUTED_SHARE:
        return
    own, others = standing.own_ms / standing.shared_ms, standing.others_ms / standing.shared_ms
    if not own:
        yield Flag(f"Marked nothing, where the others marked {others:.0%}.", True)
    elif own > NEARLY_ALL and own - others > MAX_BIAS:
        yield Flag(f"Marked {own:.0%} of the chunk, where the others marked {others:.0%}.", True)
    elif standing.f1 < MIN_AGREEMENT:
        yield Flag(f"Agrees only {standing.f1:.2f} with the others.", True)
