"""Data that pages need but would be too slow to compute. Jobs fill both tables."""

from django.db import models

from annotator.studies.models import Video


class MotionLevels(models.Model):
    """How much the picture moves in each second, from 0 to 1."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="+")
    levels = models.JSONField()


class Descriptions(models.Model):
    """What people wrote about a video, ready for searching."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="+")
    entries = models.JSONField()  # [[start_ms, end_ms, text, label key]], in order of time
    folded = models.TextField()  # a line for each entry: its text without case or accents
