"""The shape of a timeline, for the API's description. The data is too large to send through them."""

from typing import Any

from rest_framework import serializers


class TimelineSpanSerializer(serializers.Serializer[Any]):
    start_ms = serializers.IntegerField()
    end_ms = serializers.IntegerField()


class TimelineMarkSerializer(TimelineSpanSerializer):
    score = serializers.FloatField(allow_null=True, help_text="A consensus's support, or a model's score")
    answers = serializers.DictField(child=serializers.CharField(), help_text="By question")


class TimelineComparisonSerializer(serializers.Serializer[Any]):
    frame_f1 = serializers.FloatField()
    boundary_f1 = serializers.FloatField()
    misses = TimelineSpanSerializer(many=True, help_text="Marked by the truth alone")
    false_alarms = TimelineSpanSerializer(many=True, help_text="Marked by this layer alone")


class TimelineLayerSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Names the layer in the page's address")
    kind = serializers.ChoiceField(["corrected", "consensus", "model", "recorder", "annotator"])
    name = serializers.CharField()
    note = serializers.CharField(allow_blank=True)
    marks = TimelineMarkSerializer(many=True)
    seen = TimelineSpanSerializer(many=True, help_text="Of other time, the layer says nothing")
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
    private = TimelineSpanSerializer(many=True)
    layers = TimelineLayerSerializer(many=True, help_text="The most authoritative comes first")
    votes = TimelineVotesSerializer()
    motion = serializers.ListField(child=serializers.FloatField(), help_text="From 0 to 1, for each second")
