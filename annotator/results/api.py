"""What the routes of all results share."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework import serializers

from annotator.work.fields import MAX_NUMBER
from annotator.work.marks import MAX_ANSWER_CHARACTERS


def attachment(name: str, content: bytes | str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return HttpResponse(content, content_type=content_type, headers=headers)


class SpanSerializer(serializers.Serializer[Any]):
    start_ms = serializers.IntegerField(min_value=0, max_value=MAX_NUMBER)
    end_ms = serializers.IntegerField(min_value=0, max_value=MAX_NUMBER)


class AnswersField(serializers.DictField):
    """Answers by question. A consensus joins several people's answers, so they may be very long."""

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
    score = serializers.FloatField(
        allow_null=True, help_text="A consensus's support, a model's score, or 1 for the researcher's own"
    )
