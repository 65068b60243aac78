from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.accounts.models import User
from annotator.studies.locking import lock_study
from annotator.studies.models import Invitation, Member, Study
from engine.errors import InputError

INVITATION_LIFETIME = timedelta(days=7)


def first_account_token() -> str | None:
    """Valid only while there is no account."""
    return None if User.objects.exists() else salted_hmac("first account", "", algorithm="sha256").hexdigest()


def first_account_path() -> str | None:
    token = first_account_token()
    return token and reverse("first_account", args=[token])


@transaction.atomic
def create_first_account(user: User) -> None:
    """It runs the installation, and owns the studies that commands made before it."""
    user.is_admin = True
    user.save()
    for study in Study.objects.filter(members=None):
        study.members.create(user=user, role=Member.Role.OWNER)


def invite(study: Study, role: str) -> Invitation:
    return study.invitations.create(role=role, expires_at=timezone.now() + INVITATION_LIFETIME)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Stores the user too, if new. An invitation never lowers the role of someone who is already in."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise InputError("Someone has just used this invitation. Ask the study's owner for another.")
    user.save()
    members = invitation.study.members
    if not members.filter(user=user, role=Member.Role.OWNER).exists():
        members.update_or_create(user=user, defaults={"role": invitation.role})


@transaction.atomic
def remove(member: Member) -> None:
    lock_study(member.study_id)
    owners = member.study.members.filter(role=Member.Role.OWNER)
    if list(owners) == [member]:
        raise InputError("A study needs an owner. Invite another before you remove this one.")
    if member.role == Member.Role.OWNER:
        member.study.invitations.all().delete()  # they have seen the links, and could come back by one
    member.delete()
