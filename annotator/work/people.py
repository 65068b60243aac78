"""Making annotators and their links, and what a researcher decides about them and their work."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.web.links import renew_tokens
from annotator.work import counting, seats
from annotator.work.models import Annotator, Assignment, OpenLink, Ticket
from engine.errors import InputError
from engine.formats.values import name_key


@transaction.atomic
def admit(
    study: Study, identity: str = "", *, quota: int | None = None, finish_route: str = "", recorder: str = ""
) -> Ticket:
    """Make a ticket for the person with this identity. A new or empty identity creates a new annotator."""
    lock_study(study.pk)  # two arrivals must not get one name
    role = Annotator.Role.RECORDER if recorder else Annotator.Role.CROWD
    known = study.annotators.filter(role=role, recorder=recorder)
    annotator = known.first() if recorder else identity and known.filter(identity=identity).first()
    if not annotator:
        name = _pseudonym(
            study, "recorder" if recorder else "annotator", study.annotators.filter(role=role).count() + 1
        )
        annotator = study.annotators.create(name=name, identity=identity, role=role, recorder=recorder)
    return annotator.tickets.create(quota=quota, finish_route=finish_route)


@transaction.atomic
def ensure_links(study: Study, names: Iterable[str] = (), recorder: str = "") -> None:
    """Make sure that each named person has a link.

    An existing link is kept, and a revoked one is replaced.
    """
    lock_study(study.pk)
    live = Ticket.objects.filter(annotator__study=study, revoked_at=None)
    known = {name_key(name): name for name in study.annotators.values_list("identity", flat=True)}
    for typed in names:
        name = known.setdefault(name_key(typed), typed)
        if study.annotators.filter(identity=name, role=Annotator.Role.RECORDER).exists():
            raise InputError(f"“{name}” is a recorder in this study. Use another name for their other work.")
        if not live.filter(annotator__identity=name).exists():
            admit(study, name)
    if recorder and not live.filter(annotator__recorder=recorder).exists():
        admit(study, recorder=recorder)


def _pseudonym(study: Study, word: str, number: int) -> str:
    while study.annotators.filter(name=f"{word}-{number:03}").exists():
        number += 1
    return f"{word}-{number:03}"


def owes_consent(annotator: Annotator) -> bool:
    """Whether the person must agree to the consent text. If it has changed, they are asked again."""
    return annotator.study.consent not in ("", annotator.consent)


def record_consent(annotator: Annotator) -> None:
    annotator.consent, annotator.consented_at = annotator.study.consent, timezone.now()
    annotator.save(update_fields=["consent", "consented_at"])


@transaction.atomic
def revoke(study: Study, tickets: QuerySet[Ticket]) -> None:
    lock_study(study.pk)
    seats.free(Assignment.objects.filter(ticket__in=tickets))
    tickets.filter(revoked_at=None).update(revoked_at=timezone.now())


@transaction.atomic
def close_open_link(link: OpenLink, everyone: bool) -> None:
    """Close the link. With `everyone`, also revoke the personal links of those who came by it."""
    lock_study(link.study_id)
    link.revoked_at = link.revoked_at or timezone.now()
    link.save(update_fields=["revoked_at"])
    if everyone:
        revoke(link.study, link.tickets.all())


def replace_links(study: Study) -> None:
    """Replace the study's links.

    Recruited people keep theirs, which they need to be paid and cannot be sent again.
    """
    renew_tokens(Ticket.objects.filter(annotator__study=study, revoked_at=None, finish_route=""))
    renew_tokens(study.open_links.filter(revoked_at=None))


@transaction.atomic
def review(assignments: Iterable[Assignment], decision: str, reason: str = "") -> None:
    """Store a decision on this work. While it is rejected, it has no vote and holds no seat."""
    rows = Assignment.objects.filter(pk__in=[assignment.pk for assignment in assignments])
    study = Study.objects.filter(pk__in=rows.values("video__study")).first()
    if study is None:
        return
    lock_study(study.pk)
    rejected = Assignment.Review.REJECTED
    moved = rows.exclude(review=rejected) if decision == rejected else rows.filter(review=rejected)
    video_ids = set(moved.values_list("video", flat=True))
    rows.update(review=decision, review_reason=reason)
    seats.work_changed(study, video_ids)


@transaction.atomic
def set_excluded(annotator: Annotator, excluded: bool) -> None:
    """An excluded person gets no more chunks, and none of their work counts."""
    lock_study(annotator.study_id)
    annotator.excluded = excluded
    annotator.save(update_fields=["excluded"])
    seats.free(annotator.assignments.all())
    work = counting.submitted(annotator.assignments.all())
    rows = (work, annotator.duties, annotator.spot_checks)
    videos = {video_id for of_kind in rows for video_id in of_kind.values_list("video", flat=True)}
    seats.work_changed(annotator.study, videos)
