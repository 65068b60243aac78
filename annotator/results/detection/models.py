"""Trained models, what they predict, and comparisons between methods."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotator.studies.models import Study, Video
from engine.detection import registry
from engine.detection.figures import SPLIT_TITLES

FOREST_SIZES = [MinValueValidator(1), MaxValueValidator(registry.MAX_TREES)]


class TrainedModel(models.Model):
    """A detector, trained here or uploaded. Its job fills in the fields from `ready` on."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="trained_models")
    method = models.CharField(max_length=40, blank=True)  # an upload's is unknown until it has been read
    trees = models.PositiveIntegerField(default=registry.DEFAULT_TREES, validators=FOREST_SIZES)
    uploaded_as = models.CharField(max_length=255, blank=True)
    file_key = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    ready = models.BooleanField(default=False)
    video_count = models.PositiveIntegerField(default=0)
    labelled_ms = models.PositiveBigIntegerField(default=0)
    video_names = models.JSONField(default=list)  # an upload does not tell them
    labels_stamp = models.CharField(max_length=64, blank=True)
    held_out = models.JSONField(null=True)  # `split`, and F1s for the `model` and for `stillness`
    untested_because = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def title(self) -> str:
        return f"{self.method or 'model'} #{self.pk}"

    @property
    def held_out_split(self) -> str:
        return SPLIT_TITLES[self.held_out["split"]] if self.held_out else ""


class Choice(models.Model):
    """The model that predicts the study's new videos, and may order its chunks."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="model_choice")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")
    by_hand = models.BooleanField(default=False)  # if not, a newer model may take over
    least_sure_first = models.BooleanField(default=False)


class Prediction(models.Model):
    """It covers private time too, which `queries` hides: so it stays right when that time changes."""

    class Basis(models.TextChoices):
        UNSEEN = "unseen", "This model did not train on this video."
        HELD_OUT = "held_out", "Predicted by the same method, trained without this video."
        TRAINED_ON = (
            "trained_on",
            "This model trained on this video, and there is no version of it that did not. "
            "The prediction therefore looks better than it would on new video.",
        )

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="predictions")
    video = models.ForeignKey(Video, models.CASCADE, related_name="predictions")
    basis = models.CharField(max_length=10, choices=Basis)
    marks = models.JSONField()  # [[start_ms, end_ms, score]]
    scores = models.BinaryField()  # a byte for each second, where 255 is a score of 1

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "video"], name="one_prediction_per_model")]


class Evaluation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="evaluations")
    split = models.CharField(max_length=10)  # a key of SPLIT_TITLES
    test_study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")
    methods = models.JSONField()
    trees = models.PositiveIntegerField(default=registry.DEFAULT_TREES, validators=FOREST_SIZES)
    title = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    ready = models.BooleanField(default=False)
    labels_stamp = models.CharField(max_length=64, blank=True)
    figures = models.JSONField(null=True)  # `engine.detection.evaluation.Evaluation.figures`
    plots = models.JSONField(default=list)  # [{title, url}], each a data URL of an SVG

    class Meta:
        ordering = ["-pk"]
