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
    """The token in the link that makes the first account, or None once there is an account."""
    return None if User.objects.exists() else salted_hmac("first account", "", algorithm="sha256").hexdigest()


def first_account_path() -> str | None:
    token = first_account_token()
    return token and reverse("first_account", args=[token])


@transaction.atomic
def create_first_account(user: User) -> None:
    """Create the administrator. They become the owner of any studies that commands made earlier."""
    user.is_admin = True
    user.save()
    for study in Study.objects.filter(members=None):
        study.members.create(user=user, role=Member.Role.OWNER)


def invite(study: Study, role: str, made_by: User | None = None) -> Invitation:
    expires_at = timezone.now() + INVITATION_LIFETIME
    return study.invitations.create(role=role, made_by=made_by, expires_at=expires_at)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def already_has_role(user: User, invitation: Invitation) -> bool:
    """Whether the user already has all that the invitation would give."""
    members = invitation.study.members.filter(user=user.pk)
    return members.filter(role__in=[invitation.role, Member.Role.OWNER]).exists()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Accept an invitation, and save the user if they are new.

    If it would give them nothing, it stays unused.
    """
    lock_study(invitation.study_id)
    if already_has_role(user, invitation):
        return
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise InputError("Someone has just used this invitation. Ask the study's owner for another.")
    user.save()
    invitation.study.members.update_or_create(user=user, defaults={"role": invitation.role})
