"""Trained models, what they predict, and comparisons between methods."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotator.studies.models import Study, Video
from engine.detection import registry
from engine.detection.figures import split_title
from engine.detection.verdict import Verdict

FOREST_SIZES = [MinValueValidator(1), MaxValueValidator(registry.MAX_TREES)]


class TrainedModel(models.Model):
    """A detector, trained here or uploaded. Its job fills in the fields from `ready` on."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="trained_models")
    method = models.CharField(max_length=40, blank=True)  # an upload's is unknown until it has been read
    trees = models.PositiveIntegerField(default=registry.DEFAULT_TREES, validators=FOREST_SIZES)
    # True until the pictures are read, or prove unavailable.
    wants_pictures = models.BooleanField(default=False)
    uploaded_as = models.CharField(max_length=255, blank=True)
    # Trained automatically by checking, and replaced by the next.
    by_checking = models.BooleanField(default=False)
    file_key = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    ready = models.BooleanField(default=False)
    video_count = models.PositiveIntegerField(default=0)
    labelled_ms = models.PositiveBigIntegerField(default=0)
    video_ids = models.JSONField(default=list)  # the training videos; empty for an uploaded model
    label_keys = models.JSONField(default=dict)  # by the names that the labels have in the model's file
    pictures = models.BooleanField(default=False)
    no_pictures_because = models.TextField(blank=True)
    labels_stamp = models.CharField(max_length=64, blank=True)
    held_out = models.JSONField(null=True)  # `Verdict.as_json`, by label keys

    class Meta:
        ordering = ["-pk"]

    @property
    def title(self) -> str:
        return f"{self.method or 'model'} #{self.pk}"

    @property
    def verdict(self) -> Verdict | None:
        return Verdict.from_json(self.held_out) if self.held_out and self.held_out.get("results") else None

    @property
    def learns_from(self) -> str:
        """What the model learned from, in words. Empty for a method that always uses the same input."""
        if not (self.ready and registry.METHODS[self.method].reads_pictures):
            return ""
        return "motion and pictures" if self.pictures else "motion alone"


class Choice(models.Model):
    """The model that predicts the study's new videos, and may order its chunks."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="model_choice")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")
    by_hand = models.BooleanField(default=False)  # if not, a newer model may take over
    least_sure_first = models.BooleanField(default=False)


class Prediction(models.Model):
    """A model's output for one label in one video.

    Read it through `predictions.py`, which hides private time.
    """

    class Basis(models.TextChoices):
        UNSEEN = "unseen", "This model did not train on this video."
        HELD_OUT = (
            "held_out",
            "The parts of this video that people have marked were predicted by a copy of the model "
            "that did not train on them.",
        )
        TRAINED_ON = (
            "trained_on",
            "This model trained on this video, and there is no version of it that did not. "
            "The prediction therefore looks better than it would on new video.",
        )

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="predictions")
    video = models.ForeignKey(Video, models.CASCADE, related_name="predictions")
    label = models.CharField(max_length=70)  # its key
    # Whether pictures were used; an old prediction may differ from its model.
    pictures = models.BooleanField(default=False)
    unfamiliar = models.BooleanField(default=False)
    basis = models.CharField(max_length=10, choices=Basis)
    marks = models.JSONField()  # [[start_ms, end_ms, score]]; a point ends where it starts
    scores = models.BinaryField()  # a byte for each second, where 255 is a score of 1

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["model", "video", "label"], name="one_prediction_per_label")
        ]


class Evaluation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="evaluations")
    split = models.CharField(max_length=100)  # one of `registry.SPLITS`, a column, or "test"
    test_study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")
    methods = models.JSONField()
    trees = models.PositiveIntegerField(default=registry.DEFAULT_TREES, validators=FOREST_SIZES)
    pictures = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    ready = models.BooleanField(default=False)
    labels_stamp = models.CharField(max_length=64, blank=True)
    figures = models.JSONField(null=True)  # `EvaluationResult.figures`, with the folds' videos as ids
    plots = models.JSONField(default=list)  # [{title, url}], each a data URL of an SVG

    class Meta:
        ordering = ["-pk"]

    @property
    def title(self) -> str:
        if self.split != "test":
            return split_title(self.split)
        return f"On the study “{self.test_study.name}”" if self.test_study else "On a deleted study"
