from django.db import models

from annotator.studies.models import Video


class TrueGaze(models.Model):
    """An eye tracker's file, as uploaded. Of those that could be read, the newest counts."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="true_gaze")
    name = models.CharField(max_length=255)
    key = models.CharField(max_length=500)
    proxy_frames_key = models.CharField(max_length=500, blank=True)  # the same, in the proxy's frames
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    @property
    def job_arguments(self) -> dict[str, int]:
        """With `video_id`, by which the job is deleted along with the video."""
        return {"video_id": self.video_id, "truth_id": self.pk}


class GazeRun(models.Model):
    """A video has at most two: the finished one that is shown, and one that will replace it."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="gaze_runs")
    method = models.CharField(max_length=30)
    finished = models.BooleanField(default=False)
    scores = models.JSONField(default=dict)  # by method, against true gaze

    class Meta:
        ordering = ["pk"]


class GazeSecond(models.Model):
    """Private stretches are whole seconds too, so the transaction that marks one can delete its pictures."""

    run = models.ForeignKey(GazeRun, models.CASCADE, related_name="seconds", db_index=False)
    second = models.PositiveIntegerField()
    unsteadiness = models.FloatField()  # how far the gaze and the head moved, in frame widths
    points = models.JSONField()  # for each frame, [x, y]
    true_points = models.JSONField()  # for each frame, a list of [x, y]
    heat = models.BinaryField()  # a grey JPEG of the frames' maps, one below the other
    thumbnail = models.BinaryField()  # a JPEG of what was looked at

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "second"], name="one_gaze_row_per_second")]
