"""Reasons for a reviewer to look closer. Nothing here, or anywhere, acts on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from django.db.models import Avg
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from annotator.results.truth.models import Profile
from annotator.results.truth.peers import PeerComparison, stored_comparisons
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
    """`disagreement` is set if the flag rests only on what others marked. `title` fits a table's cell."""

    reason: str
    disagreement: bool = False
    title: str = ""


def chunk_flags(study: Study, assignment: Assignment, comparison: PeerComparison | None) -> list[Flag]:
    """The flags on one chunk. Drafts, practice chunks and entry tests never have any."""
    if not _is_judged(assignment):
        return []
    return [*_effort_flags(*effort([assignment])), *_peer_flags(study, comparison)]


def review_flags(study: Study, lots: Sequence[Sequence[Assignment]]) -> list[list[Flag]]:
    """For each list of one person's chunks, at most one flag of each kind. It takes three queries in all.

    Chunks are numbered by their position in the list.
    """
    comparisons = stored_comparisons(assignment for lot in lots for assignment in lot)
    habits = _habits(study, {lot[0].annotator_id for lot in lots if lot})
    found = []
    for lot in lots:
        by_title: dict[str, dict[int, Flag]] = defaultdict(dict)
        for number, assignment in enumerate(lot, 1):
            for flag in chunk_flags(study, assignment, comparisons.get(assignment.pk)):
                by_title[flag.title][number] = flag
        merged_flags = [_as_one(alike, numbered=len(lot) > 1) for alike in by_title.values()]
        found.append(merged_flags + habits[lot[0].annotator_id] if any(map(_is_judged, lot)) else [])
    return found


def flag_profiles(study: Study, profiles: Sequence[Profile]) -> None:
    """Gives each profile its flags, some of which depend on what is typical of all."""
    agreement = _typical(profile.agreement for profile in profiles)
    biases = {
        key: _typical(profile.labels[key]["bias"] for profile in profiles if key in profile.labels)
        for key in study.scheme.keys
    }
    for profile in profiles:
        raised = [
            *_effort_flags(profile.pace, profile.watched_share),
            *_check_flags(study, profile.check_score),
            *_agreement_flags(profile.agreement, profile.chunks, agreement),
            *_bias_flags(study, profile, biases),
        ]
        profile.flags = [flag._asdict() for flag in raised]


def effort(assignments: Iterable[Assignment]) -> tuple[float | None, float | None]:
    """Working time over video time, and the share watched.

    Only work on chunks has them: imports are not timed, and recorders need not watch their videos through.
    """
    timed = [
        assignment
        for assignment in assignments
        if assignment.chunk_id and (assignment.ticket_id or assignment.active_ms)
    ]
    seen_ms = sum(assignment.end_ms - assignment.start_ms for assignment in timed)
    if not seen_ms:
        return None, None
    watched_ms = sum(end_ms - start_ms for assignment in timed for start_ms, end_ms in assignment.watched)
    return sum(assignment.active_ms for assignment in timed) / seen_ms, watched_ms / seen_ms


def _typical(figures: Iterable[float | None]) -> float:
    return median([figure for figure in figures if figure is not None] or [0])


def _is_judged(assignment: Assignment) -> bool:
    is_work = assignment.purpose in (Purpose.LABEL, Purpose.CHECK)
    return is_work and assignment.state == Assignment.State.SUBMITTED


def _as_one(by_number: dict[int, Flag], numbered: bool) -> Flag:
    """Merge flags of one kind into one, with the first chunk's reason."""
    (first, flag), *others = by_number.items()
    if not numbered:
        return flag
    likewise = f" Likewise chunk{pluralize(others)} {get_text_list([str(n) for n, _ in others], 'and')}."
    return flag._replace(reason=f"Chunk {first}: {flag.reason}{likewise if others else ''}")


def _habits(study: Study, people: set[int]) -> dict[int, list[Flag]]:
    """Flags from all of a person's work, as someone who marks at random can do well on one chunk by luck."""
    checks = Assignment.objects.filter(annotator__in=people, purpose=Purpose.CHECK).values("annotator")
    check_scores = dict(checks.annotate(mean=Avg("score")).values_list("annotator", "mean"))
    habits = {pk: list(_check_flags(study, check_scores.get(pk))) for pk in people}
    profiles = list(Profile.objects.filter(annotator__study=study).values_list("pk", "agreement", "chunks"))
    typical = _typical(agreement for _, agreement, _ in profiles)
    for pk, agreement, chunks in profiles:
        if pk in people:
            habits[pk] += _agreement_flags(agreement, chunks, typical)
    return habits


def _effort_flags(pace: float | None, watched_share: float | None) -> Iterator[Flag]:
    if watched_share is not None and watched_share < MIN_WATCHED_SHARE:
        yield Flag(f"Watched only {watched_share:.0%} of the video.", title="Watched little")
    if pace is not None and pace < MIN_PACE:
        yield Flag(f"Spent only {60 * pace:.0f} s on each minute of video.", title="Too fast")


def _check_flags(study: Study, score: float | None) -> Iterator[Flag]:
    if score is not None and score < study.pass_score:
        reason = f"Scores {score:.2f} on hidden checks, where {study.pass_score:.2f} passes."
        yield Flag(reason, title="Failed checks")


def _agreement_flags(agreement: float | None, chunks: int, typical: float) -> Iterator[Flag]:
    if agreement is None or chunks < MIN_CHUNKS_FOR_HABITS:
        return
    if agreement < SHARE_OF_TYPICAL_AGREEMENT * typical:
        reason = f"Agrees {agreement:.2f} with the others overall, where {typical:.2f} is typical."
        yield Flag(reason, True, title="Disagrees often")


def _bias_flags(study: Study, profile: Profile, typical: Mapping[str, float]) -> Iterator[Flag]:
    """Flag a bias only if it also stands out from other people's.

    One person who marks everything shifts all the rest.
    """
    biases = {
        key: bias
        for key, label_profile in profile.labels.items()
        if (bias := label_profile["bias"]) is not None and min(abs(bias), abs(bias - typical[key])) > MAX_BIAS
    }
    if biases and profile.chunks >= MIN_CHUNKS_FOR_HABITS:
        key, bias = max(biases.items(), key=lambda pair: abs(pair[1]))
        amount = f"{abs(bias):.0%} {'more' if bias > 0 else 'less'}"
        reason = f"Marks {amount} of the video{_as(study, key)} than the others do on average."
        yield Flag(reason, True, title="Marks much" if bias > 0 else "Marks little")


def _peer_flags(study: Study, comparison: PeerComparison | None) -> Iterator[Flag]:
    if not comparison or comparison.company < MIN_COMPANY or comparison.disputed_share < MIN_DISPUTED_SHARE:
        return
    shares = {
        key: (overlap.ours / comparison.shared_ms, overlap.theirs / comparison.shared_ms)
        for key, overlap in comparison.labels.items()
    }
    key = max(shares, key=lambda key: abs(shares[key][0] - shares[key][1]))
    theirs, others = shares[key]
    if not comparison.overall.ours:
        reason = f"Marked nothing, where the others marked {others:.0%}{_as(study, key)}."
        yield Flag(reason, True, title="Marked nothing")
    elif theirs > NEARLY_ALL and theirs - others > MAX_BIAS:
        reason = f"Marked {theirs:.0%} of the chunk{_as(study, key)}, where the others marked {others:.0%}."
        yield Flag(reason, True, title="Marked nearly all")
    elif (f1 := comparison.overall.f1) is not None and f1 < MIN_AGREEMENT:
        yield Flag(f"Agrees only {f1:.2f} with the others.", True, title="Disagrees")


def _as(study: Study, key: str) -> str:
    """The words that name a label in a flag. They are left out if the study has only one label."""
    label = study.scheme.get(key)
    return f" as “{label.name}”" if label and not study.scheme.only else ""
