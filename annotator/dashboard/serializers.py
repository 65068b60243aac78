"""The shape of a timeline, for the API's description. The data is too large to send through them."""

from typing import Any

from rest_framework import serializers

from annotator.results.api import ScoredSpanSerializer, SpanSerializer


class TimelineComparisonSerializer(serializers.Serializer[Any]):
    compared_ms = serializers.IntegerField(help_text="The time that both saw")
    frame_f1 = serializers.FloatField(allow_null=True, help_text="Null if little is known, or nothing marked")
    boundary_f1 = serializers.FloatField(allow_null=True)
    misses = SpanSerializer(many=True, help_text="Marked by the truth alone")
    false_alarms = SpanSerializer(many=True, help_text="Marked by this layer alone")


class TimelineLayerSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Names the layer in the page's address")
    kind = serializers.ChoiceField(["corrected", "consensus", "model", "recorder", "annotator"])
    name = serializers.CharField()
    note = serializers.CharField(allow_blank=True)
    marks = ScoredSpanSerializer(many=True)
    seen = SpanSerializer(many=True, help_text="Of other time, the layer says nothing")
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
    private = SpanSerializer(many=True)
    layers = TimelineLayerSerializer(many=True, help_text="The most authoritative comes first")
    votes = TimelineVotesSerializer()
    motion = serializers.ListField(child=serializers.FloatField(), help_text="From 0 to 1, for each second")
