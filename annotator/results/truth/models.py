"""What is derived from the marks, and the researcher's corrections to it. Labels are named by their keys.

Every change to a study's marks raises `Analysis.changes`. Derived rows record the count that they were
made from, so a slow job cannot overwrite a newer result, and a reader can tell whether they are current.
"""

from django.db import models
from django.utils import timezone

from annotator.studies.models import Study, Video
from annotator.work.models import Annotator
from annotator.work.spans import time_by_label
from engine.intervals import Intervals


class Analysis(models.Model):
    """The results that depend on a whole study: people's reliabilities, and the agreement figures."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="analysis")
    changes = models.PositiveBigIntegerField(default=0)
    # The value of `changes` at the last change that affected every video.
    all_changed_at = models.PositiveBigIntegerField(default=0)

    reliabilities = models.JSONField(default=dict)  # a `Reliability` for each label
    fitted_from = models.PositiveBigIntegerField(default=0)

    figures = models.JSONField(null=True)  # what `agreement_figures` gave
    finished_from = models.PositiveBigIntegerField(default=0)
    took_s = models.FloatField(default=0)

    @property
    def current(self) -> bool:
        return self.finished_from == self.changes


class VideoConsensus(models.Model):
    """All of a video's labels share a row, as a group's are decided together and must be read together."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="consensus")
    labels = models.JSONField(default=dict)  # a `StoredConsensus` for each label that the crowd looked for
    people = models.PositiveIntegerField(default=0)
    provisional = models.BooleanField(default=True)  # some chunk still wants people
    lacks_labels = models.BooleanField(default=False)  # some people did not look for all of today's labels
    peer_comparisons = models.JSONField(default=dict)  # `PeerComparison`s by assignment id

    # The value of `Analysis.changes` when its marks last changed.
    changed_at = models.PositiveBigIntegerField(default=0)
    made_from = models.PositiveBigIntegerField(default=0)
    fitted_from = models.PositiveBigIntegerField(default=0)


class Profile(models.Model):
    """Figures on one person's submitted work, including what was rejected."""

    annotator = models.OneToOneField(Annotator, models.CASCADE, primary_key=True, related_name="profile")
    chunks = models.PositiveIntegerField()
    rejected = models.PositiveIntegerField(default=0)
    seen_ms = models.PositiveBigIntegerField()
    active_ms = models.PositiveBigIntegerField(null=True)  # unknown for imported marks, as are the next two
    pace = models.FloatField(null=True)  # minutes of work for a minute of video
    watched_share = models.FloatField(null=True)

    labels = models.JSONField(default=dict)  # the next three, for each label
    compared_ms = models.PositiveBigIntegerField(default=0)  # the time that others saw too
    agreement = models.FloatField(null=True)  # the mean over labels
    bias = models.FloatField(null=True)  # the largest among the labels

    tests = models.PositiveIntegerField(default=0)
    test_score = models.FloatField(null=True)
    checks = models.PositiveIntegerField(default=0)
    check_score = models.FloatField(null=True)
    flags = models.JSONField(default=list)  # `Flag`s


class Correction(models.Model):
    """Within a label's `stretches`, its `marks` take the place of its consensus. No job ever writes here."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="correction")
    stretches = models.JSONField(default=list)  # [{label, start_ms, end_ms}]
    marks = models.JSONField(default=list)  # `StoredMark`s
    settled = models.JSONField(default=list)  # those parts of the stretches where coders were reconciled
    version = models.PositiveIntegerField(default=0)  # raised by each save, to catch a stale tab
    updated_at = models.DateTimeField(default=timezone.now)

    @property
    def time_by_label(self) -> dict[str, Intervals]:
        return time_by_label(self.stretches)
