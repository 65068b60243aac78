from django.db import models

from annotator.studies.models.video import Video
from engine.intervals import Interval, Intervals, ms_to_frame


class FaceSearch(models.Model):
    """How far the work on a video's faces has come."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="face_search")
    searched_stretches = models.JSONField(default=list)  # [start_ms, end_ms] pairs
    is_following = models.BooleanField(default=False)  # some drawn box has no path yet
    version = models.PositiveIntegerField(default=0)  # rises with each change to what is blurred

    @property
    def searched(self) -> Intervals:
        return Intervals(map(tuple, self.searched_stretches))


class MovingBox(models.Model):
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    path = models.JSONField(null=True)  # for each frame, [left, top, right, bottom] in fractions

    class Meta:
        abstract = True

    @property
    def interval(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)

    def frames(self, fps: int) -> range:
        return range(ms_to_frame(self.start_ms, fps), ms_to_frame(self.end_ms, fps))


class FoundBox(MovingBox):
    """What the detector took for a face."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="found_boxes")
    doubtful = models.BooleanField()  # the detector's opinion, which sets the first value of `blurred`
    blurred = models.BooleanField()
    sample = models.JSONField()  # its clearest view, as {"time_ms", "box"}

    class Meta:
        ordering = ["start_ms", "pk"]
        indexes = [models.Index(fields=["video", "start_ms"], name="found_boxes_by_start")]


class DrawnBox(MovingBox):
    """A box that an owner drew by hand."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="drawn_boxes")
    keyframes = models.JSONField()  # {"time_ms", "box"}, in order
    follows = models.BooleanField()  # between keyframes it moves with the picture, and not in a line
    version = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["start_ms", "pk"]

    def boxes_by_frame(self, fps: int) -> dict[int, list[float]]:
        return {ms_to_frame(each["time_ms"], fps): each["box"] for each in self.keyframes}
