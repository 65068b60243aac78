from django.db import models

from annotator.studies.models.study import Study
from annotator.studies.models.video import Video
from annotator.web.links import new_token


class Upload(models.Model):
    """A file on its way in. Its pieces go straight to storage, so any web process can take the next."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    fingerprint = models.CharField(max_length=100, blank=True)  # lets the sender resume the same file

    received = models.PositiveBigIntegerField(default=0)
    pieces = models.JSONField(default=list)  # names in the folder, in order
    touched_at = models.DateTimeField(auto_now=True)

    # How it ended: a new video, a refusal, or both if the video was there already.
    video = models.ForeignKey(Video, models.CASCADE, null=True, related_name="uploads")
    refusal = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    @property
    def folder(self) -> str:
        return f"{Study(pk=self.study_id).folder}/uploads/{self.pk}"

    @property
    def complete(self) -> bool:
        return self.received == self.size
