from typing import Any

from rest_framework import serializers

from annotator.results.truth.models import Profile
from annotator.work.models import Reference
from annotator.work.validation import MAX_ANSWER_CHARACTERS, MAX_NUMBER

MAX_INTERVALS = 10_000


class SpanSerializer(serializers.Serializer[Any]):
    start_ms = serializers.IntegerField(min_value=0, max_value=MAX_NUMBER)
    end_ms = serializers.IntegerField(min_value=0, max_value=MAX_NUMBER)


class AnswersField(serializers.DictField):
    """By question. Merged answers can be much longer than one person's."""

    child = serializers.CharField(
        allow_blank=True, trim_whitespace=False, max_length=100 * MAX_ANSWER_CHARACTERS
    )

    def to_internal_value(self, data: Any) -> Any:
        answers = super().to_internal_value(data)
        for question in answers:
            serializers.CharField().run_validation(question)
        return answers


class AnsweredSpanSerializer(SpanSerializer):
    answers = AnswersField(required=False)


class ScoredSpanSerializer(AnsweredSpanSerializer):
    score = serializers.FloatField(help_text="The support, or 1 for the researcher's own intervals.")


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
