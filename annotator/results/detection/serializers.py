from typing import Any

from rest_framework import serializers

from annotator.jobs.serializers import JobSerializer
from annotator.results.api import SpanSerializer
from engine.detection import registry


class OptionsSerializer(serializers.Serializer[Any]):
    pictures = serializers.BooleanField(
        required=False, allow_null=True, help_text="False to learn from motion alone"
    )
    trees = serializers.IntegerField(
        min_value=1, max_value=registry.MAX_TREES, default=registry.DEFAULT_TREES
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Treat a flag that a form leaves out as not given. DRF would treat it as false."""
        return attrs | {"pictures": attrs.get("pictures") is not False}


class TrainingSerializer(OptionsSerializer):
    method = serializers.ChoiceField(registry.TRAINABLE, default=registry.DEFAULT_METHOD)


class ModelFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(max_length=255)
    label = serializers.CharField(  # type: ignore[assignment]
        required=False, help_text="Which of several labels a model of one label marks"
    )


class TrainedModelSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="model.pk")
    method = serializers.CharField(source="model.method")
    trees = serializers.IntegerField(source="model.trees")
    uploaded_as = serializers.CharField(source="model.uploaded_as")
    created_at = serializers.DateTimeField(source="model.created_at")
    ready = serializers.BooleanField(source="model.ready")
    job = JobSerializer(allow_null=True, help_text="Null once the model has no work left")
    chosen = serializers.BooleanField()
    video_count = serializers.IntegerField(source="model.video_count")
    video_names = serializers.ListField(child=serializers.CharField())
    labelled_ms = serializers.IntegerField(source="model.labelled_ms")
    newer_labels = serializers.BooleanField()
    held_out = serializers.DictField(
        source="model.held_out",
        allow_null=True,
        help_text="The split, and results beside the trivial answer's",
    )
    warning = serializers.CharField(
        source="verdict.warning", default="", help_text="If it is no better than that"
    )
    labels = serializers.ListField(child=serializers.CharField())
    pictures = serializers.BooleanField(source="model.pictures", help_text="Whether it has learned from them")
    no_pictures_because = serializers.CharField(source="model.no_pictures_because")


class ModelChoiceSerializer(serializers.Serializer[Any]):
    model_id = serializers.IntegerField(required=False, help_text="It predicts videos as they arrive")
    least_sure_first = serializers.BooleanField(required=False)


class ScoredIntervalSerializer(SpanSerializer):
    score = serializers.FloatField()


class PredictionSerializer(serializers.Serializer[Any]):
    model_id = serializers.IntegerField(source="row.model_id")
    video_id = serializers.IntegerField(source="video.pk")
    video = serializers.CharField(source="video.name")
    label = serializers.CharField(source="row.label", help_text="Its key")  # type: ignore[assignment]
    unfamiliar = serializers.BooleanField(
        source="row.unfamiliar", help_text="Whether it is unlike all training video"
    )
    held_out = serializers.BooleanField(
        help_text="Whether it is from a model that did not train on the video"
    )
    explanation = serializers.CharField()
    intervals = ScoredIntervalSerializer(source="events", many=True)


class PredictionCurveSerializer(PredictionSerializer):
    scores = serializers.ListField(
        source="curve", child=serializers.FloatField(), help_text="One for each second; 0 in private time"
    )


class EvaluatingSerializer(OptionsSerializer):
    split = serializers.CharField(
        default="recorder", help_text="recorder, scenario, both, video, or a column of the videos"
    )
    test_study = serializers.IntegerField(
        required=False, help_text="Another study of yours, in place of a split"
    )
    methods = serializers.ListField(
        child=serializers.ChoiceField(list(registry.METHODS)),
        min_length=1,
        default=list(registry.DEFAULT_COMPARISON),
    )


class EvaluationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="evaluation.pk")
    title = serializers.CharField(source="evaluation.title")
    split = serializers.CharField(source="evaluation.split")
    methods = serializers.ListField(source="evaluation.methods", child=serializers.CharField())
    created_at = serializers.DateTimeField(source="evaluation.created_at")
    ready = serializers.BooleanField(source="evaluation.ready")
    job = JobSerializer(allow_null=True, help_text="Null once it is done")
    newer_labels = serializers.BooleanField()
