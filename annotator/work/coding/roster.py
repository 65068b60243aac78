"""A study's coders, and how far each has got."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from annotator.accounts.models import User
from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.work import people, seats
from annotator.work.coding.duties import duties_of, with_states
from annotator.work.models import Annotator, Assignment, Ticket
from engine.errors import InputError
from engine.formats.values import name_key

MAX_CODERS = 30


def coders_of(study: Study) -> QuerySet[Annotator]:
    return study.annotators.filter(is_coder=True).order_by("pk")


def working_coders(study: Study) -> QuerySet[Annotator]:
    """Those among whom videos are shared by default. A coder with no link has left, or was erased."""
    linked = Ticket.objects.filter(annotator__study=study, revoked_at=None).values("annotator")
    return coders_of(study).filter(excluded=False, pk__in=linked)


@transaction.atomic
def add_coders(study: Study, names: Sequence[str]) -> list[Annotator]:
    """Add coders by name. A name that the study knows from a link or an import stays the same person."""
    people.ensure_links(study, names)
    wanted = set(map(name_key, names))
    named = [each for each in study.annotators.exclude(identity="") if name_key(each.identity) in wanted]
    if new := [each for each in named if not each.is_coder]:
        study.annotators.filter(pk__in=[each.pk for each in new]).update(is_coder=True)
        if coders_of(study).count() > MAX_CODERS:
            raise InputError(f"A study can have {MAX_CODERS} coders. For more people, make links.")
        work = Assignment.objects.filter(annotator__in=new)
        seats.free(work)
        seats.work_changed(study, set(work.values_list("video", flat=True)))
    return list(coders_of(study).filter(pk__in=[each.pk for each in named]))


@transaction.atomic
def owners_ticket(study: Study, user: User) -> Ticket:
    """An owner's ticket to their own list. This makes them a coder if they are not one yet."""
    lock_study(study.pk)
    coder = coders_of(study).filter(user=user).first() or add_coders(study, [user.email])[0]
    study.annotators.filter(pk=coder.pk).update(user=user, was_owner=True)
    return coder.tickets.filter(revoked_at=None).last() or coder.tickets.create()


@dataclass
class CoderProgress:
    coder: Annotator
    given: int = 0
    done: int = 0
    given_ms: int = 0
    done_ms: int = 0

    @property
    def ticket(self) -> Ticket | None:
        return next(iter(self.coder.tickets.all()), None)


def coder_progress(study: Study) -> list[CoderProgress]:
    live = Prefetch("tickets", Ticket.objects.filter(revoked_at=None).order_by("-pk"))
    progress = {coder.pk: CoderProgress(coder) for coder in coders_of(study).prefetch_related(live)}
    for duty in with_states(duties_of(study)):
        of_coder, length_ms = progress[duty.coder_id], duty.stretch.length_ms
        of_coder.given += 1
        of_coder.given_ms += length_ms
        of_coder.done += duty.is_submitted
        of_coder.done_ms += length_ms * duty.is_submitted
    return list(progress.values())
