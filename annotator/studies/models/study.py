from django.db import models

from engine.chunks import CHUNK_S, OVERLAP_S


def engagement_questions() -> list[dict[str, object]]:
    return [
        {"key": "touched", "text": "Was the object touched?", "choices": ["Yes", "No"]},
        {"key": "clarity", "text": "How clear is it?", "choices": ["Obvious", "Fairly clear", "Subtle"]},
        {"key": "description", "text": "What drew their attention?", "choices": []},
    ]


class Study(models.Model):
    """One question, asked of a set of videos."""

    class Rule(models.TextChoices):
        WEIGHTED = "weighted"
        MAJORITY = "majority"

    name = models.CharField(max_length=200)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    label = models.CharField(max_length=60, default="engaged")
    questions = models.JSONField(default=engagement_questions)
    min_interval_ms = models.PositiveIntegerField(default=1000)

    chunk_s = models.PositiveIntegerField(default=CHUNK_S)
    overlap_s = models.PositiveIntegerField(default=OVERLAP_S)
    proxy_fps = models.PositiveSmallIntegerField(default=15)
    proxy_longest_side = models.PositiveSmallIntegerField(default=640)

    annotators_per_chunk = models.PositiveSmallIntegerField(default=10)
    stop_early = models.BooleanField(default=False)  # ask for 3 people, then more while they disagree
    consensus_rule = models.CharField(max_length=10, choices=Rule, default=Rule.WEIGHTED)

    @property
    def folder(self) -> str:
        """Every stored file of the study has a key under this, and goes when the study is deleted."""
        return f"studies/{self.pk}"
