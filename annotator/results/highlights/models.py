from typing import NotRequired, TypedDict

from django.db import models

from annotator.studies.models import Video
from engine.intervals import Intervals


class Basis(models.TextChoices):
    CONSENSUS = "consensus", "Consensus, with corrections"
    PREDICTION = "prediction", "The model's prediction"


class FilmRequest(TypedDict):
    """What the user asked a highlights film to show."""

    basis: str
    label: str  # its key, or empty for all labels
    max_seconds: int | None
    show_faces: NotRequired[bool]  # although the study blurs them


class Highlights(models.Model):
    """A video's latest request for a highlights film, and the latest film that was made."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="highlights")
    asked = models.JSONField(default=dict)  # a `FilmRequest`

    # These are empty until a film is made, and change only when the next one is.
    made = models.JSONField(default=dict)  # its `FilmRequest`
    made_by = models.JSONField(default=dict)  # its `Recipe`
    key = models.CharField(max_length=500, blank=True)
    stretches = models.JSONField(default=list)  # [start_ms, end_ms] pairs of the video, as the film has them
    duration_ms = models.PositiveIntegerField(default=0)
    warnings = models.JSONField(default=list)  # about the prediction that it follows

    @property
    def shown(self) -> Intervals:
        return Intervals(map(tuple, self.stretches))
