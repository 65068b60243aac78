"""What is derived from the marks, and the researcher's corrections to it.

Every change to a study's marks raises `Analysis.changes`. Derived rows record the count that they were
made from, so a slow job cannot overwrite a newer result, and a reader can tell whether they are current.
"""

from django.db import models
from django.utils import timezone

from annotator.studies.models import Study, Video
from annotator.work.models import Annotator


class Analysis(models.Model):
    """What is worked out over a whole study."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="analysis")
    changes = models.PositiveBigIntegerField(default=0)

    reliability = models.JSONField(null=True)
    fitted_from = models.PositiveBigIntegerField(default=0)

    figures = models.JSONField(null=True)  # `Agreement.as_dict`
    finished_from = models.PositiveBigIntegerField(default=0)
    took_s = models.FloatField(default=0)

    @property
    def current(self) -> bool:
        return self.finished_from == self.changes


class VideoConsensus(models.Model):
    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="consensus")
    intervals = models.JSONField(default=list)  # `Agreed` as dictionaries
    seen = models.JSONField(default=list)  # [[start_ms, end_ms]]
    people = models.PositiveIntegerField(default=0)
    agreement = models.FloatField(null=True)  # the mean frame F1 of each person against the others
    provisional = models.BooleanField(default=True)  # some chunk still wants people
    standings = models.JSONField(default=dict)  # `Standing`s by assignment id

    made_from = models.PositiveBigIntegerField(default=0)
    fitted_from = models.PositiveBigIntegerField(default=0)


class Profile(models.Model):
    """One person's submitted chunks, rejected ones too, in figures."""

    annotator = models.OneToOneField(Annotator, models.CASCADE, primary_key=True, related_name="profile")
    chunks = models.PositiveIntegerField()
    seen_ms = models.PositiveBigIntegerField()
    active_ms = models.PositiveBigIntegerField(null=True)  # unknown for imported marks, as are the next two
    pace = models.FloatField(null=True)  # minutes of work for a minute of video
    watched_share = models.FloatField(null=True)
    agreement = models.FloatField(null=True)
    bias = models.FloatField(null=True)
    test_score = models.FloatField(null=True)
    check_score = models.FloatField(null=True)
    flags = models.JSONField(default=list)  # the reasons


class Correction(models.Model):
    """Within `stretches`, `marks` take the place of the consensus. No job ever writes here."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="correction")
    stretches = models.JSONField(default=list)  # [{start_ms, end_ms}]
    marks = models.JSONField(default=list)  # [{start_ms, end_ms, answers}]
    version = models.PositiveIntegerField(default=0)  # raised by each save, to catch a stale tab
    updated_at = models.DateTimeField(default=timezone.now)
