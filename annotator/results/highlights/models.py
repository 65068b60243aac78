from django.db import models

from annotator.studies.models import Video


class Highlights(models.Model):
    """The film that was last asked for of a video. It has no key until it is made."""

    class Basis(models.TextChoices):
        CONSENSUS = "consensus", "Consensus, with corrections"
        PREDICTION = "prediction", "The model's prediction"

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="highlights")
    basis = models.CharField(max_length=10, choices=Basis, default=Basis.CONSENSUS)
    max_seconds = models.PositiveIntegerField(null=True, blank=True)

    key = models.CharField(max_length=500, blank=True)
    stretches = models.JSONField(
        default=list
    )  # [start_ms, end_ms] pairs of the video, as the film shows them
    duration_ms = models.PositiveIntegerField(default=0)
