"""The state of a study's checking. The answers themselves are `work.SpotCheck`s."""

from django.db import models

from annotator.studies.models import Study, Video
from engine.intervals import Interval


class Checking(models.Model):
    """Exists once an owner has first started to check."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="checking")
    running = models.BooleanField(default=False)
    coders_too = models.BooleanField(default=True)
    # How much time was labelled when the last training began.
    trained_at_ms = models.PositiveBigIntegerField(default=0)
    took_s = models.FloatField(default=0)  # how long the last update took

    @classmethod
    def of(cls, study: Study) -> "Checking":
        return cls.objects.filter(pk=study.pk).first() or cls(study=study)


class Queued(models.Model):
    """A stretch that waits to be checked.

    They are handed out in order of id, and each update replaces them.
    """

    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    role = models.CharField(max_length=10, blank=True)
    passed = models.BooleanField(default=False)  # the queue has reached it, and it has no role

    @property
    def stretch(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)


class Milestone(models.Model):
    """The state of checking after some amount of work.

    The newest row is kept current, and older ones are history.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="milestones")
    model_title = models.CharField(max_length=60, blank=True)
    spent_ms = models.PositiveBigIntegerField()
    by_person_ms = models.PositiveBigIntegerField()
    checked_ms = models.PositiveBigIntegerField()
    remainder_ms = models.PositiveBigIntegerField()
    overall = models.JSONField(null=True)  # the fields of an `Accuracy`
    labels = models.JSONField(default=dict)  # for each label's key, an `Accuracy` and `trivial`

    class Meta:
        ordering = ["pk"]

    @property
    def total_ms(self) -> int:
        return self.by_person_ms + self.checked_ms + self.remainder_ms

    @property
    def final(self) -> dict[str, float] | None:
        """The accuracy of the final layer as a whole, taking people to be right."""
        if not (self.overall and self.total_ms):
            return None
        share = self.remainder_ms / self.total_ms
        return {end: 1 - share * (1 - self.overall[end]) for end in ("value", "low", "high")}
