"""Each annotator's work in figures."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from statistics import fmean

from annotator.results.truth.flags import effort, profile_flags, typical_agreement
from annotator.results.truth.models import Profile
from annotator.results.truth.standing import Standing
from annotator.studies.models import Study
from annotator.work.models import Assignment, Purpose

_FIELDS = ("annotator", "ticket", "chunk", "purpose", "start_ms", "end_ms", "watched", "active_ms", "score")


def draw_up_profiles(study: Study, standings: Mapping[int, Standing]) -> list[Profile]:
    submitted = Assignment.objects.filter(video__study=study, state=Assignment.State.SUBMITTED)
    rows = submitted.only(*_FIELDS).order_by("annotator_id").iterator()
    profiles = [_profile(pk, list(own), standings) for pk, own in groupby(rows, lambda row: row.annotator_id)]
    typical = typical_agreement(profile.agreement for profile in profiles)
    for profile in profiles:
        profile.flags = [flag.reason for flag in profile_flags(study, profile, typical)]
    return profiles


def _profile(annotator_id: int, assignments: list[Assignment], standings: Mapping[int, Standing]) -> Profile:
    def mean_score(purpose: Purpose) -> float | None:
        return _mean(own.score for own in assignments if own.purpose == purpose and own.score is not None)

    work = [own for own in assignments if own.purpose in (Purpose.LABEL, Purpose.CHECK)]
    compared = [standings[own.pk] for own in work if own.pk in standings]
    shared_ms = sum(own.shared_ms for own in compared)
    pace, watched_share = effort(work)
    return Profile(
        annotator_id=annotator_id,
        chunks=len(work),
        seen_ms=sum(own.seen.length_ms for own in work),
        active_ms=None if pace is None else sum(own.active_ms for own in work),
        pace=pace,
        watched_share=watched_share,
        agreement=_pooled_f1(compared),
        bias=sum(own.own_ms - own.others_ms for own in compared) / shared_ms if shared_ms else None,
        test_score=mean_score(Purpose.TEST),
        check_score=mean_score(Purpose.CHECK),
    )


def _pooled_f1(standings: list[Standing]) -> float | None:
    """Frame F1 over all the chunks as one, so that a nearly empty chunk cannot swing it."""
    marked_ms = [own.own_ms + own.others_ms for own in standings]
    return fmean([own.f1 for own in standings], marked_ms if any(marked_ms) else None) if standings else None


def _mean(values: Iterable[float]) -> float | None:
    return fmean(own) if (own := list(values)) else None
