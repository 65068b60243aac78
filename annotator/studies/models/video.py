from django.db import models

from annotator.studies.models.study import Study
from engine.intervals import Interval, Intervals


class Column(models.Model):
    """Something that a study records of its videos, such as a condition or an age."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="columns")
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_column_per_name")]


class Video(models.Model):
    BUILT_IN_DETAILS = ("recorder", "scenario")

    class State(models.TextChoices):
        AWAITED = "awaited"  # marks were imported for it, and its file has not come
        PREPARING = "preparing"
        READY = "ready"

    study = models.ForeignKey(Study, models.CASCADE, related_name="videos")
    name = models.CharField(max_length=255)
    recorder = models.CharField(max_length=100, blank=True)
    scenario = models.CharField(max_length=100, blank=True)
    columns = models.JSONField(default=dict)  # texts by `Column.name`, with blank ones left out
    released = models.BooleanField(default=False)
    held_by_restore = models.BooleanField(default=False)  # it was released when its backup was made
    private_stretches = models.JSONField(default=list)  # [start_ms, end_ms] pairs
    created_at = models.DateTimeField(auto_now_add=True)

    content_hash = models.CharField(max_length=64)
    source_key = models.CharField(max_length=500)  # if it has chapters, the first
    began_at = models.DateTimeField(null=True)  # by the camera's clock
    # An owner said that it is not a chapter of another video.
    stands_alone = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    duration_ms = models.PositiveIntegerField(default=0)
    fps = models.PositiveSmallIntegerField(default=15)  # this, and the size, are the proxy's
    width = models.PositiveSmallIntegerField(default=0)
    height = models.PositiveSmallIntegerField(default=0)
    proxy_key = models.CharField(max_length=500, blank=True)  # silent, unblurred, and black where private
    motion_key = models.CharField(max_length=500, blank=True)
    has_sound = models.BooleanField(null=True)  # unknown until the study first wants it
    sound_key = models.CharField(max_length=500, blank=True)  # includes private time, so it is never served
    warnings = models.JSONField(default=list)

    blacked_out = models.JSONField(default=list)  # the private stretches that the stored proxy hides
    withdrawn_key = models.CharField(max_length=500, blank=True)  # the proxy, while nobody may see it

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_video_per_name"),
            models.UniqueConstraint(
                fields=["study", "content_hash"],
                condition=~models.Q(content_hash=""),
                name="one_video_per_content",
            ),
        ]

    @property
    def folder(self) -> str:
        """Every stored file made from the video has a key under this, and goes when the video is deleted."""
        return f"{Study(pk=self.study_id).folder}/videos/{self.pk}"

    @property
    def private(self) -> Intervals:
        return Intervals(map(tuple, self.private_stretches))

    @property
    def public(self) -> Intervals:
        """All of the video's time that is not private."""
        return Intervals([self.interval]) - self.private

    @property
    def source_files(self) -> list["Chapter"]:
        whole = Chapter(name=self.name, content_hash=self.content_hash, key=self.source_key)
        return list(self.chapters.all()) or [whole]

    @property
    def black(self) -> Intervals:
        return Intervals(map(tuple, self.blacked_out))

    @property
    def interval(self) -> Interval:
        return Interval(0, self.duration_ms)

    def detail(self, name: str) -> str:
        return getattr(self, name) if name in self.BUILT_IN_DETAILS else self.columns.get(name, "")


class Chapter(models.Model):
    """One of the files of a video that came as several."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="chapters")
    name = models.CharField(max_length=255)
    content_hash = models.CharField(max_length=64, db_index=True)
    key = models.CharField(max_length=500)

    class Meta:
        ordering = ["pk"]


class Chunk(models.Model):
    video = models.ForeignKey(Video, models.CASCADE, related_name="chunks")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    withdrawn = models.BooleanField(default=False)  # it is all private, or the crowd's film is being made

    # `results` writes these two, and `work` reads them.
    wanted = models.PositiveSmallIntegerField()  # its seats: how many people should mark it
    priority = models.FloatField(default=0)  # higher goes out first

    # `work/seats.py` maintains these three.
    coders = models.PositiveSmallIntegerField(default=0)  # 0, unless it was given to coders; then `wanted`
    taken = models.PositiveSmallIntegerField(default=0)  # seats, by people who are working or have submitted
    submitted = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["video_id", "start_ms"]
        indexes = [
            models.Index(
                fields=["video"], condition=models.Q(taken__lt=models.F("wanted")), name="open_chunks"
            )
        ]

    @property
    def interval(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)
