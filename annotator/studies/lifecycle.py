"""Making and deleting studies."""

from collections.abc import Sequence

from django.db import transaction

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.jobs.upkeep import DELETE_FILES
from annotator.studies import events
from annotator.studies.design.labels import store_scheme
from annotator.studies.design.revising import Wish
from annotator.studies.locking import lock_study
from annotator.studies.models import Member, Study
from annotator.studies.models.study import ENGAGEMENT
from engine.errors import InputError
from engine.scheme import LabelSpec


@transaction.atomic
def create_study(
    name: str, owner: User | None, labels: Sequence[LabelSpec] | None = None, **design: object
) -> Study:
    """With no owner, the study waits for the first account. Without `labels`, it asks about engagement."""
    study = Study.objects.create(name=name, **design if labels is None else {"instructions": ""} | design)
    store_scheme(study, [Wish(label).as_new() for label in ([ENGAGEMENT] if labels is None else labels)])
    if owner:
        study.members.create(user=owner, role=Member.Role.OWNER)
    return study


def study_named(name: str) -> Study:
    """Find or create the study of this name. It is for commands, which act as the administrator."""
    name = name.strip()
    if not 0 < len(name) <= 200:
        raise InputError("A study's name needs 1 to 200 characters.")
    studies = Study.objects.filter(name__iexact=name)
    if len(studies) > 1:
        raise InputError(f"{len(studies)} studies are called “{name}”. Rename one on its Settings page.")
    return studies[0] if studies else create_study(name, User.objects.filter(is_admin=True).first())


@transaction.atomic
def delete_study(study: Study) -> None:
    lock_study(study.pk)
    events.DELETING_STUDY.announce(study)
    Job.objects.filter(study_id=study.pk).delete()
    DELETE_FILES.request(None, folder=study.folder)
    study.delete()
