from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video


def suspend_all(backed_up_at: datetime) -> None:
    """Suspend every study. Until `resume`, it admits only owners who have opened the link of `links.py`."""
    Study.objects.filter(restored_to=None).update(restored_to=backed_up_at)
    Video.objects.filter(released=True).update(released=False, held_by_restore=True)
    User.objects.exclude(token_hash="").update(token_suspended=True)


def suspended_tokens(study: Study) -> QuerySet[User]:
    return User.objects.filter(memberships__study=study, token_suspended=True).exclude(token_hash="")


@transaction.atomic
def resume(study: Study, held_videos: Collection[int] = (), revoked_tokens: Collection[int] = ()) -> None:
    """Resume the study. `held_videos` stay unreleased, and the users in `revoked_tokens` lose their token."""
    lock_study(study.pk)
    if not Study.objects.filter(pk=study.pk).exclude(restored_to=None).update(restored_to=None):
        return
    study.videos.filter(held_by_restore=True).exclude(pk__in=held_videos).update(released=True)
    study.videos.update(held_by_restore=False)
    suspended_tokens(study).filter(pk__in=revoked_tokens).update(token_hash="")
    suspended_tokens(study).update(token_suspended=False)
