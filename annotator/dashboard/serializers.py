"""These only describe the timeline in the API's schema. Serializing it through them would be too slow."""

from typing import Any

from rest_framework import serializers

from annotator.results.api import ScoredSpanSerializer, SpanSerializer
from annotator.work.fields import MAX_NUMBER


class TimelineQuerySerializer(serializers.Serializer[Any]):
    label = serializers.CharField(  # type: ignore[assignment]
        required=False, allow_blank=True, help_text="The key or name of the label to open"
    )
    model = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_NUMBER, help_text="A model to put before the chosen one"
    )


class TimelineLabelSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.CharField(help_text="state or point")
    colour = serializers.CharField()
    open_questions = serializers.ListField(child=serializers.CharField(), help_text="Answered in free text")
    share = serializers.FloatField(allow_null=True, help_text="Of the time seen; null if that is little")
    agreement = serializers.FloatField(allow_null=True, help_text="Each person's F1 against the others")


class TimelineLaneSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Of an exclusive group, or of a label by itself")
    labels = serializers.ListField(child=serializers.CharField())


class TimelineMeanSerializer(serializers.Serializer[Any]):
    f1 = serializers.FloatField()
    trivial_f1 = serializers.FloatField(help_text="Of marking everything")
    compared_ms = serializers.IntegerField()
    labels = serializers.IntegerField(help_text="How many of them either side marked")


class TimelineModelSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="That of its layers")
    name = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField(), help_text="Show them with its layers")
    mean = TimelineMeanSerializer(allow_null=True, help_text="Over the labels in `layers`, on this video")


class TimelineComparisonSerializer(serializers.Serializer[Any]):
    compared_ms = serializers.IntegerField(help_text="The time that both saw")
    frame_f1 = serializers.FloatField(allow_null=True, help_text="Null if little is known, or nothing marked")
    event_f1 = serializers.FloatField(allow_null=True, help_text="In its place, for a point")
    trivial_f1 = serializers.FloatField(allow_null=True, help_text="The same figure, for marking everything")
    boundary_f1 = serializers.FloatField(allow_null=True)
    trivial_boundary_f1 = serializers.FloatField(allow_null=True)
    misses = SpanSerializer(many=True, help_text="Marked by the truth alone")
    false_alarms = SpanSerializer(many=True, help_text="Marked by this layer alone")


class TimelineLayerSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Names the layer in the page's address")
    label = serializers.CharField()  # type: ignore[assignment]
    kind = serializers.ChoiceField(["final", "corrected", "consensus", "model", "recorder", "annotator"])
    name = serializers.CharField()
    note = serializers.CharField(allow_blank=True)
    marks = ScoredSpanSerializer(many=True)
    seen = SpanSerializer(many=True, help_text="Of other time, the layer says nothing")
    made_by = serializers.DictField(
        child=SpanSerializer(many=True),
        required=False,
        help_text="Of the final layer: the time of `person`, of `checked` and of `model`",
    )
    scores = serializers.ListField(child=serializers.FloatField(), help_text="A model's, for each second")
    held_out = serializers.BooleanField(allow_null=True, help_text="Whether the model never trained on it")
    comparison = TimelineComparisonSerializer(
        allow_null=True, help_text="A model or recorder against the corrected layer, else the consensus"
    )


class TimelineVotesSerializer(serializers.Serializer[Any]):
    edges_ms = serializers.ListField(child=serializers.IntegerField(), help_text="Where any vote changes")
    marked = serializers.ListField(child=serializers.IntegerField(), help_text="People, between two edges")
    seen = serializers.ListField(child=serializers.IntegerField(), help_text="People, between two edges")


class TimelineSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(allow_null=True, help_text="The open one")  # type: ignore[assignment]
    labels = TimelineLabelSerializer(many=True, help_text="The whole scheme")
    lanes = TimelineLaneSerializer(many=True)
    models = TimelineModelSerializer(many=True)
    private = SpanSerializer(many=True)
    layers = TimelineLayerSerializer(many=True, help_text="The most authoritative comes first")
    votes = TimelineVotesSerializer()
    motion = serializers.ListField(child=serializers.FloatField(), help_text="From 0 to 1, for each second")
