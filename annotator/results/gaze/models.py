from django.db import models

from annotator.studies.models import Study, Video


class TrueGaze(models.Model):
    """An eye tracker's file, as uploaded. Of those that could be read, the newest counts."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="true_gaze")
    name = models.CharField(max_length=255)
    key = models.CharField(max_length=500)
    proxy_frames_key = models.CharField(max_length=500, blank=True)  # the same, in the proxy's frames
    rows = models.PositiveIntegerField(null=True)  # in the file; with `points`, unknown until it is read
    points = models.PositiveIntegerField(null=True)  # the rows that could be used
    notes = models.JSONField(default=list)  # warnings from reading the file
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    @property
    def job_arguments(self) -> dict[str, int]:
        """The arguments of its job. They include `video_id`, so that deleting the video deletes the job."""
        return {"video_id": self.video_id, "truth_id": self.pk}


class GazeAdaptation(models.Model):
    """The readout of `learned`, fitted to a study's true gaze, and how it did on videos left out."""

    OTHER_VIDEOS = "others"

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    basis = models.JSONField()  # see basis.py
    videos = models.PositiveIntegerField()
    frames = models.PositiveIntegerField()
    shipped_auc = models.FloatField()
    auc = models.FloatField()
    kept = models.BooleanField()
    weights = models.JSONField()  # for each video's id, fitted without that video; also for OTHER_VIDEOS


class GazeRun(models.Model):
    """One prediction of a video's gaze. A video has at most two: the one shown, and its replacement."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="gaze_runs")
    method = models.CharField(max_length=30)
    stood_in = models.BooleanField(default=False)  # another method was used, as `learned` had no weights
    adapted_to = models.JSONField(default=list)  # the basis of the adaptation that it used, if any
    finished = models.BooleanField(default=False)
    scores = models.JSONField(default=dict)  # by method, against true gaze

    class Meta:
        ordering = ["pk"]

    @property
    def adapted(self) -> bool:
        return bool(self.adapted_to)


class GazeSecond(models.Model):
    """One second of gaze. Private time is whole seconds too, so its rows can be deleted at once."""

    run = models.ForeignKey(GazeRun, models.CASCADE, related_name="seconds", db_index=False)
    second = models.PositiveIntegerField()
    unsteadiness = models.FloatField()  # how far the gaze and the head moved, in frame widths
    tracked = models.BooleanField(default=False)  # it has true gaze, which its thumbnail follows
    points = models.JSONField()  # for each frame, [x, y]
    true_points = models.JSONField()  # for each frame, a list of [x, y]
    heat = models.BinaryField()  # a grey JPEG of the frames' maps, one below the other
    thumbnail = models.BinaryField()  # a JPEG of what was looked at

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "second"], name="one_gaze_row_per_second")]
