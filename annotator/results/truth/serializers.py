from typing import Any

from rest_framework import serializers

from annotator.results.api import AnsweredSpanSerializer, ScoredSpanSerializer, SpanSerializer
from annotator.results.truth.models import Profile
from annotator.work.models import Reference

MAX_INTERVALS = 10_000


class AgreedSerializer(SpanSerializer):
    support = serializers.FloatField(help_text="The share of those who saw it that marked it.")
    people = serializers.IntegerField()
    start_spread_ms = serializers.IntegerField(allow_null=True)
    end_spread_ms = serializers.IntegerField(allow_null=True)
    answers = serializers.JSONField(help_text="For each question, [answer, people] pairs, most common first.")


class ConsensusSerializer(serializers.Serializer[Any]):
    video = serializers.IntegerField()
    name = serializers.CharField()
    provisional = serializers.BooleanField(help_text="Some chunk still wants people.")
    current = serializers.BooleanField(help_text="False while newer marks are being taken in.")
    agreement = serializers.FloatField(allow_null=True)
    consensus = AgreedSerializer(many=True, help_text="The crowd's intervals.")
    truth = ScoredSpanSerializer(many=True, help_text="With corrections: what models and exports use.")
    seen = SpanSerializer(many=True, help_text="Outside these stretches the truth is unknown.")


class CorrectionSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(
        required=False, help_text="Send back the one you read, to be safe from overwriting."
    )
    stretches = serializers.ListField(child=SpanSerializer(), max_length=MAX_INTERVALS)
    marks = serializers.ListField(child=AnsweredSpanSerializer(), max_length=MAX_INTERVALS)


class ReferenceSerializer(serializers.Serializer[Any]):
    use = serializers.ChoiceField(Reference.Use.choices, allow_blank=True)
    marks = serializers.ListField(child=SpanSerializer(), max_length=MAX_INTERVALS)


class AgreementSerializer(serializers.Serializer[Any]):
    current = serializers.BooleanField(help_text="False while newer marks are being taken in.")
    figures = serializers.JSONField(allow_null=True, help_text="As `linger agreement --json` prints them.")


class ProfileSerializer(serializers.ModelSerializer[Profile]):
    name = serializers.CharField(source="annotator.name")
    excluded = serializers.BooleanField(source="annotator.excluded")

    class Meta:
        model = Profile
        fields = "__all__"


class ExclusionSerializer(serializers.Serializer[Any]):
    excluded = serializers.BooleanField()
