from django.db import models

from annotator.studies.models import Label, Study
from annotator.work.models import Annotator, Assignment, SpotCheck


class Import(models.Model):
    """Label files on their way into a study, and afterwards the record of what they added.

    preview -> done -> undone
    """

    class State(models.TextChoices):
        PREVIEW = "preview"
        DONE = "done"
        UNDONE = "undone"

    study = models.ForeignKey(Study, models.CASCADE, related_name="imports")
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    created_at = models.DateTimeField(auto_now_add=True)
    file_names = models.JSONField(default=list)
    options = models.JSONField(default=dict)  # `options.ImportOptions`
    preview = models.JSONField(default=dict)  # `preview_of` its plan; empty until the files are read
    is_large = models.BooleanField(default=False)  # jobs read and store it

    assignments = models.ManyToManyField(Assignment, related_name="imports")
    spot_checks = models.ManyToManyField(SpotCheck, related_name="imports")
    new_annotators = models.ManyToManyField(Annotator, related_name="imports")
    new_labels = models.ManyToManyField(Label, related_name="imports")
    # As they were stored, so that an undo can tell those that were edited since.
    corrections = models.JSONField(default=dict)  # versions by video id
    references = models.JSONField(default=dict)  # marks by chunk id

    class Meta:
        ordering = ["-pk"]


class PendingFile(models.Model):
    """A piece of an uploaded file, kept only until its import is confirmed or discarded."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    data = models.BinaryField()

    class Meta:
        ordering = ["pk"]
