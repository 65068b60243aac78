from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from annotator.studies.models import Member


class Download(models.Model):
    """One member's request for a large file, and the file once a job has made it."""

    FOLDER = "downloads"
    LIFETIME = timedelta(days=1)
    HANDOVER = timedelta(minutes=1)  # how long a file that lacks the newest marks can still be fetched

    member = models.ForeignKey(Member, models.CASCADE, related_name="downloads")
    what = models.CharField(max_length=20)  # a key of `orders.PLANNERS`
    query = models.JSONField()  # "name=value" texts
    for_spreadsheets = models.BooleanField()
    title = models.CharField(max_length=200)
    asked_at = models.DateTimeField(default=timezone.now)

    # Set when the job begins: the study's `Fingerprint` at that moment, and where the file will be stored.
    facts = models.BinaryField(default=b"")
    version = models.CharField(max_length=32, blank=True)
    key = models.CharField(max_length=100, blank=True)

    # Set when the job ends: the file's name and size, or else why the request was refused.
    finished_at = models.DateTimeField(null=True)
    name = models.CharField(max_length=255, blank=True)
    size = models.PositiveBigIntegerField(null=True)
    refusal = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def expires_at(self) -> datetime:
        return self.asked_at + self.LIFETIME


UNMADE = {
    "facts": b"",
    "version": "",
    "key": "",
    "finished_at": None,
    "name": "",
    "size": None,
    "refusal": "",
}
"""The fields of a download whose job has not begun."""
