from typing import Any

from rest_framework import serializers

from annotator.jobs.serializers import JobSerializer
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


class LabelQuerySerializer(serializers.Serializer[Any]):
    label = serializers.CharField(required=False, help_text="Only the label with this key or name")  # type: ignore[assignment]


class LabelResultSerializer(serializers.Serializer[Any]):
    agreement = serializers.FloatField(
        allow_null=True, required=False, help_text="The mean F1 of each person against the others."
    )
    compared_ms = serializers.IntegerField(required=False, help_text="The time that two or more people saw.")
    consensus = AgreedSerializer(many=True, required=False, help_text="The crowd's intervals or points.")
    truth = ScoredSpanSerializer(
        many=True, required=False, help_text="With corrections: what models and exports use."
    )
    seen = SpanSerializer(many=True, required=False, help_text="Outside these the truth is unknown.")


class ConsensusSerializer(LabelResultSerializer):
    """If the study has one label, or one was asked for, its results stand at the top level too."""

    video = serializers.IntegerField()
    name = serializers.CharField()
    provisional = serializers.BooleanField(help_text="Some chunk still wants people.")
    current = serializers.BooleanField(help_text="False while newer marks are being taken in.")
    labels = serializers.DictField(child=LabelResultSerializer(), help_text="By key.")


class LabelledSpanSerializer(SpanSerializer):
    label = serializers.CharField(required=False, help_text="A label's key")  # type: ignore[assignment]


class CorrectedMarkSerializer(LabelledSpanSerializer, AnsweredSpanSerializer):
    """A point ends where it starts. In a study of one label, `label` can be left out."""


class CorrectionSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(
        required=False, help_text="Send back the one you read, to be safe from overwriting."
    )
    stretches = serializers.ListField(
        child=LabelledSpanSerializer(), max_length=MAX_INTERVALS, help_text="One with no label is for all."
    )
    marks = serializers.ListField(child=CorrectedMarkSerializer(), max_length=MAX_INTERVALS)
    settled = serializers.ListField(
        child=LabelledSpanSerializer(),
        max_length=MAX_INTERVALS,
        required=False,
        help_text="The parts of the stretches in which the coders' disagreements have been settled, if any.",
    )


class ReferenceSerializer(serializers.Serializer[Any]):
    version = serializers.CharField(required=False, help_text="Send it back, to be safe from overwriting.")
    use = serializers.ChoiceField(Reference.Use.choices, allow_blank=True)
    labels = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Those that it answers; by default all."
    )
    marks = serializers.ListField(child=LabelledSpanSerializer(), max_length=MAX_INTERVALS)


class ListedReferenceSerializer(serializers.Serializer[Any]):
    chunk_id = serializers.IntegerField()
    video_id = serializers.IntegerField(source="chunk.video_id")
    start_ms = serializers.IntegerField(source="chunk.start_ms")
    end_ms = serializers.IntegerField(source="chunk.end_ms")
    use = serializers.CharField()
    labels = serializers.ListField(child=serializers.CharField())


class CodersMarksSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    marks = CorrectedMarkSerializer(many=True)
    seen = LabelledSpanSerializer(many=True)


class DisputeSerializer(LabelledSpanSerializer):
    coders = serializers.ListField(child=serializers.IntegerField(), help_text="Their places, from 0")


class DisputesSerializer(serializers.Serializer[Any]):
    coders = CodersMarksSerializer(many=True, help_text="Empty unless the video has two to six")
    disputes = DisputeSerializer(many=True)


class AgreementSerializer(serializers.Serializer[Any]):
    current = serializers.BooleanField(help_text="False while newer marks are being taken in.")
    figures = serializers.JSONField(allow_null=True, help_text="As `linger agreement --json` prints them.")
    job = JobSerializer(allow_null=True, help_text="The latest update, unless the figures are current.")


class ProfileSerializer(serializers.ModelSerializer[Profile]):
    name = serializers.CharField(source="annotator.name")
    excluded = serializers.BooleanField(source="annotator.excluded")
    flags = serializers.SerializerMethodField()

    class Meta:
        model = Profile
        fields = "__all__"

    def get_flags(self, profile: Profile) -> list[str]:
        return [flag["reason"] for flag in profile.flags]


class ExclusionSerializer(serializers.Serializer[Any]):
    excluded = serializers.BooleanField()
