from django.db import models

from annotator.accounts.models import User
from annotator.studies.models.study import Study
from annotator.web.links import new_token


class Member(models.Model):
    class Role(models.TextChoices):
        VIEWER = "viewer"
        OWNER = "owner"

    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_per_member")]


class Invitation(models.Model):
    """A link that lets one person join a study. Using it, or revoking it, deletes the row."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Member.Role)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")  # only they see its link
    expires_at = models.DateTimeField()
