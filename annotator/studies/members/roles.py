"""Changing what a member may do. An owner has seen the study's links, and may have copied them."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.studies import events
from annotator.studies.locking import lock_study
from annotator.studies.members.joining import open_invitations
from annotator.studies.models import Invitation, Member
from annotator.web.links import renew_tokens
from engine.errors import InputError


def invitations_seen_by(member: Member) -> QuerySet[Invitation]:
    return open_invitations().filter(Q(made_by=member.user_id) | Q(made_by=None), study=member.study_id)


@transaction.atomic
def change_role(member: Member, role: str | None, replace_links: bool = False) -> None:
    """A role of None removes the member."""
    lock_study(member.study_id)
    owners = list(member.study.members.filter(role=Member.Role.OWNER))
    if member in owners and role != Member.Role.OWNER:
        if len(owners) == 1:
            raise InputError("A study needs an owner. Make someone else an owner first.")
        _shut_out(member, replace_links)
    row = Member.objects.filter(pk=member.pk)
    if role:
        row.update(role=role)
    else:
        row.delete()


def _shut_out(owner: Member, replace_links: bool) -> None:
    """Give new links to the invitations that this former owner has seen, so that they cannot rejoin."""
    seen = invitations_seen_by(owner)
    renew_tokens(seen)
    seen.update(made_by=None)
    if replace_links:
        events.REPLACING_LINKS.announce(owner.study)
