from functools import cached_property
from typing import Any

from django.db import models

from annotator.studies.models.label import Label, Scheme, labels_of
from engine.chunks import CHUNK_S, OVERLAP_S
from engine.intervals import Interval
from engine.scheme import LabelSpec, Question

ENGAGEMENT_INSTRUCTIONS = """\
This video comes from a camera worn on someone's head. Imagine that you are that person, and mark each \
stretch in which you are **engaged**: some object has caught your interest, and you pause what you were \
doing to find out more about it.

People who are engaged often:

- move in or lean toward the object,
- keep their eyes on it for a while,
- look at it from another side,
- pick it up or touch it.

Merely standing still, as in a queue, does not count, and neither does a passing glance. A person can be \
engaged while walking, for instance slowly along a shelf.

Make each interval tight: start when the interest begins, and end as soon as it is over.
"""


def engagement_questions() -> list[Question]:
    clarity = ["Obvious", "Fairly clear", "Subtle"]
    return [
        Question(key="touched", text="Was the object touched?", choices=["Yes", "No"], optional=False),
        Question(key="clarity", text="How clear is it?", choices=clarity, optional=False),
        Question(key="description", text="What drew their attention?", choices=[], optional=False),
    ]


ENGAGEMENT = LabelSpec("engaged", shortest_ms=1000, questions=engagement_questions())


class Study(models.Model):
    """A set of videos, and a scheme of things to mark in them."""

    class Rule(models.TextChoices):
        WEIGHTED = "weighted"
        MAJORITY = "majority"

    class Sound(models.TextChoices):
        NOBODY = "nobody", "Nobody"
        TEAM = "team", "Members, recorders and named coders"
        EVERYONE = "everyone", "Everyone, a crowd included"

    name = models.CharField(max_length=200)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    restored_to = models.DateTimeField(null=True)  # its backup's time, while it waits to be resumed

    instructions = models.TextField(default=ENGAGEMENT_INSTRUCTIONS)  # Markdown, as is the consent
    consent = models.TextField(blank=True)
    must_watch = models.BooleanField(default=True)
    pass_score = models.FloatField(default=0.6)  # the mean score over the entry tests

    chunk_s = models.PositiveIntegerField(default=CHUNK_S)
    overlap_s = models.PositiveIntegerField(default=OVERLAP_S)
    proxy_fps = models.PositiveSmallIntegerField(default=15)
    proxy_longest_side = models.PositiveSmallIntegerField(default=640)
    blur_faces = models.BooleanField(null=True)  # null until an owner has chosen
    sound = models.CharField(max_length=10, choices=Sound, default=Sound.NOBODY)  # who hears it
    sound_changed_at = models.DateTimeField(null=True)

    annotators_per_chunk = models.PositiveSmallIntegerField(default=10)
    stop_early = models.BooleanField(default=False)  # ask for 3 people, then more while they disagree
    consensus_rule = models.CharField(max_length=10, choices=Rule, default=Rule.WEIGHTED)

    @property
    def folder(self) -> str:
        """Every stored file of the study has a key under this, and goes when the study is deleted."""
        return f"studies/{self.pk}"

    @property
    def video_columns(self) -> list[str]:
        return list(self.columns.values_list("name", flat=True))

    @cached_property
    def scheme(self) -> Scheme:
        return self.read_scheme()

    def read_scheme(self) -> Scheme:
        """Read the scheme afresh. Use this after taking the study's lock."""
        return Scheme(self.pk, labels_of(self.pk))

    def forget_scheme(self) -> None:
        vars(self).pop("scheme", None)

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self.forget_scheme()
        super().refresh_from_db(*args, **kwargs)


class Example(models.Model):
    """A few whole seconds of a video, shown with the instructions."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="examples")
    video = models.ForeignKey("studies.Video", models.CASCADE, related_name="examples")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    # Null if it illustrates the whole scheme.
    label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="examples")
    caption = models.CharField(max_length=300)

    class Meta:
        ordering = ["pk"]

    @property
    def interval(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)

    @property
    def is_private(self) -> bool:
        return any(self.video.private.overlapping(self.interval))
