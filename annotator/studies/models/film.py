from django.db import models

from annotator.studies.models.video import Video
from engine.intervals import Interval
from engine.video.recipe import Recipe


class Audience(models.IntegerChoices):
    """Who watches a film, from the most trusted to the least. Each may also see the later ones' films."""

    MEMBERS = 0
    NAMED = 1  # recorders and coders
    CROWD = 2


class Film(models.Model):
    """A stretch of a video as a file to play: the whole of it, a chunk or an example."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="films")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    # The least trusted audience that may see it.
    audience = models.PositiveSmallIntegerField(choices=Audience)
    made_by = models.JSONField()  # a `Recipe`
    key = models.CharField(max_length=500)  # the video's `proxy_key`, if the recipe adds nothing to that
    thumbnails = models.JSONField(default=dict)
    waveform_key = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["audience", "-pk"]
        indexes = [models.Index(fields=["video", "start_ms"], name="films_by_start")]

    @property
    def interval(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)

    @property
    def recipe(self) -> Recipe:
        return Recipe.from_json(self.made_by)

    @property
    def sheets(self) -> list[str]:
        return self.thumbnails.get("sheets", [])
