"""Handing stretches to those who check, and storing their answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.results.checking.jobs import request_update
from annotator.results.checking.models import Checking, Queued
from annotator.studies import events
from annotator.studies.locking import lock_study
from annotator.studies.models import Audience, Study, Video
from annotator.web.errors import GoneError
from annotator.web.shown import ChangedError
from annotator.work.counting import answered
from annotator.work.marks import Origin, read_marks
from annotator.work.models import Annotator, Assignment, Duty, SpotCheck, Ticket
from annotator.work.people import owes_consent
from annotator.work.privacy import keep_hidden
from engine.errors import InputError
from engine.intervals import Interval
from engine.marks import Role

IN_HAND = 3
"""How many stretches a person holds at once: the one on screen, and those that are loading."""
HOLD = timedelta(minutes=5)
MOST_ACTIVE_MS = 300_000


@dataclass(frozen=True)
class Checker:
    """An owner, or a coder."""

    study: Study
    user: User | None = None
    coder: Annotator | None = None

    @classmethod
    def of(cls, ticket: Ticket) -> "Checker":
        return cls(ticket.annotator.study, coder=ticket.annotator)

    @property
    def checks(self) -> QuerySet[SpotCheck]:
        return SpotCheck.objects.filter(video__in=self.videos, user=self.user, coder=self.coder)

    @property
    def audience(self) -> Audience:
        return Audience.NAMED if self.coder else Audience.MEMBERS

    @property
    def videos(self) -> QuerySet[Video]:
        ready = self.study.videos.filter(state=Video.State.READY)
        return ready.filter(released=True) if self.coder else ready

    def coded_video_ids(self) -> set[int]:
        """The ids of the videos that this person codes. They must not see the model's suggestions there."""
        selves = self.study.annotators.filter(Q(pk=self.coder.pk) if self.coder else Q(user=self.user))
        drafts = Assignment.objects.filter(annotator__in=selves).exclude(state=Assignment.State.SUBMITTED)
        rows = (Duty.objects.filter(coder__in=selves), drafts)
        return {video_id for queryset in rows for video_id in queryset.values_list("video", flat=True)}

    def require_allowed(self) -> None:
        """Refuse someone who may not check.

        An answer is still accepted after checking has stopped, so none is lost.
        """
        if not (coder := self.coder):
            return
        is_invited = coder.is_coder and Checking.objects.filter(pk=self.study.pk, coders_too=True).exists()
        if not is_invited or coder.excluded or owes_consent(coder):
            raise PermissionDenied("The study’s owner has not asked you to check the model’s marks.")


def held(checks: QuerySet[SpotCheck]) -> QuerySet[SpotCheck]:
    """The checks that someone is working on. A late answer still counts, unless another check overlaps it."""
    return checks.filter(version=0, taken_at__gt=timezone.now() - HOLD)


@transaction.atomic
def change_checking(study: Study, **changes: bool) -> Checking:
    lock_study(study.pk)
    if changes.get("running") and not study.read_scheme().active:
        raise InputError("This study has no labels yet. Add some under Settings first.")
    checking, _ = Checking.objects.update_or_create(study=study, defaults=changes)
    request_update(study.pk, at_once=True)
    return checking


@transaction.atomic
def take(checker: Checker) -> list[SpotCheck]:
    """The person's unanswered checks, topped up from the queue. Asking again gives the same ones."""
    lock_study(checker.study.pk)
    if not Checking.of(checker.study).running:
        return []
    in_hand = list(held(checker.checks).select_related("video").order_by("pk"))
    waiting = Queued.objects.filter(video__in=checker.videos, passed=False)
    waiting = waiting.exclude(video__in=checker.coded_video_ids(), role__in=(Role.CHECKED, ""))
    for queued in waiting.select_related("video").order_by("pk")[: 10 * IN_HAND]:
        if len(in_hand) >= IN_HAND:
            break
        if not queued.role:
            Queued.objects.filter(pk=queued.pk).update(passed=True)
            continue
        there = _overlapping(queued.video, queued.stretch)
        if not (answered(there) | held(there)).exists():
            in_hand.append(
                queued.video.spot_checks.create(
                    role=queued.role, user=checker.user, coder=checker.coder, **queued.stretch._asdict()
                )
            )
        queued.delete()
    return in_hand


def taken_check(checker: Checker, check_id: int) -> SpotCheck:
    if check := checker.checks.select_related("video").filter(pk=check_id).first():
        return check
    raise GoneError("This stretch is no longer there. Its video may have been deleted or withdrawn.")


@transaction.atomic
def answer(
    checker: Checker,
    check_id: int,
    labels: Sequence[str],
    marks: Sequence[Mapping[str, Any]],
    version: int = 0,
    active_ms: int = 0,
) -> SpotCheck:
    """Store an answer. `labels` are those looked for, and `version` is that of the answer it replaces."""
    lock_study(checker.study.pk)
    check, scheme = taken_check(checker, check_id), checker.study.read_scheme()
    if not labels or not set(labels) <= set(scheme.keys):
        raise ChangedError("The study’s labels have changed since this stretch was shown.")
    specs = [label.spec for label in scheme if label.key in labels]
    kept = keep_hidden(read_marks(marks, specs, check.stretch, Origin.RESEARCHER), check.marks, check.video)
    keys = [spec.key for spec in specs]
    if check.version and (check.labels, check.marks) == (keys, kept):
        return check  # probably a repeat of a request whose response was lost
    if version != check.version:
        raise ChangedError(
            "You have answered this stretch differently in another tab, and that answer stands."
        )
    if answered(_overlapping(check.video, check.stretch)).exclude(pk=check.pk).exists():
        raise ChangedError("This stretch was open for so long that it has been checked again meanwhile.")
    scheme.use(keys)
    check.labels, check.marks, check.version = keys, kept, version + 1
    check.active_ms += min(active_ms, MOST_ACTIVE_MS)
    check.save()
    events.CORRECTED.announce(check.video)
    return check


def _overlapping(video: Video, stretch: Interval) -> QuerySet[SpotCheck]:
    return video.spot_checks.filter(start_ms__lt=stretch.end_ms, end_ms__gt=stretch.start_ms)
