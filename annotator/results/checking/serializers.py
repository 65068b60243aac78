from typing import Any

from rest_framework import serializers

from annotator.results.api import SpanSerializer
from annotator.results.truth.serializers import CorrectedMarkSerializer
from engine.marks import CHECKING_ROLES

MOST_MARKS = 2000  # in a stretch of a few seconds


class CheckAnswerSerializer(serializers.Serializer[Any]):
    labels = serializers.ListField(
        child=serializers.CharField(),
        max_length=MOST_MARKS,
        help_text="The keys of those that were looked for",
    )
    marks = serializers.ListField(
        child=CorrectedMarkSerializer(), max_length=MOST_MARKS, help_text="All that is in the stretch"
    )
    version = serializers.IntegerField(
        min_value=0, default=0, help_text="That of the answer which this one replaces, or 0 for the first"
    )
    active_ms = serializers.IntegerField(min_value=0, default=0, help_text="How long it took")


class CheckVersionSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()


class CheckClipSerializer(serializers.Serializer[Any]):
    clip = serializers.DictField(allow_null=True, help_text="As the video's clip; null while it is withdrawn")


class CheckStretchSerializer(SpanSerializer, CheckClipSerializer):
    id = serializers.IntegerField()
    url = serializers.CharField(help_text="Where its answer goes")
    role = serializers.ChoiceField([role.value for role in CHECKING_ROLES])
    marks = CorrectedMarkSerializer(many=True, help_text="The model's suggestion, if the role is `checked`")


class NextStretchesSerializer(serializers.Serializer[Any]):
    running = serializers.BooleanField()
    more_soon = serializers.BooleanField(help_text="If there are no stretches, whether to ask again")
    context_ms = serializers.IntegerField(help_text="How much to play before and after a stretch")
    labels = serializers.ListField(child=serializers.DictField())
    max_marks = serializers.IntegerField()
    max_bytes = serializers.IntegerField()
    stretches = CheckStretchSerializer(many=True)


class BoundedSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField(help_text="The share of time that is right")
    low = serializers.FloatField(help_text="The lower end of its 95% interval")
    high = serializers.FloatField(help_text="The upper end")


class AccuracySerializer(BoundedSerializer):
    stretches = serializers.IntegerField(help_text="The blind stretches that it rests on")
    seen_ms = serializers.IntegerField(help_text="Their length")


class LabelAccuracySerializer(AccuracySerializer):
    trivial = serializers.FloatField(help_text="The accuracy of marking nothing or everything, if better")


class MilestoneSerializer(serializers.Serializer[Any]):
    model_title = serializers.CharField()
    spent_ms = serializers.IntegerField(help_text="The time that people have spent on checking")
    by_person_ms = serializers.IntegerField(help_text="Video that people marked with no suggestion")
    checked_ms = serializers.IntegerField(help_text="Video in which they checked the model's suggestion")
    remainder_ms = serializers.IntegerField(help_text="Video that is left to the model")
    overall = AccuracySerializer(allow_null=True, help_text="Of the remainder: all labels are right at once")
    labels = serializers.DictField(child=LabelAccuracySerializer(), help_text="Of the remainder, by key")
    final = BoundedSerializer(allow_null=True, help_text="Of the final layer, taking people to be right")


class CheckingSerializer(serializers.Serializer[Any]):
    running = serializers.BooleanField(required=False, help_text="Whether stretches are handed out")
    coders_too = serializers.BooleanField(required=False, help_text="Whether named coders may check")
    current = serializers.BooleanField(read_only=True, help_text="False while the figures are being updated")
    milestones = MilestoneSerializer(many=True, read_only=True, help_text="The last one is the present")
