"""What the page's forms and the API send and get."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from annotator.results.api import SpanSerializer
from annotator.results.exchange.models import Import
from annotator.results.exchange.reading import MAX_IMPORT_BYTES
from engine.formats.registry import WRITERS
from engine.formats.source import MB, Source
from engine.marks import Role

MAX_FILES = 100


def row_id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1, required=False, **options)


def name_option(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=255, required=False, allow_blank=True, help_text=help_text)


class ExportQuerySerializer(serializers.Serializer[Any]):
    to = serializers.ChoiceField(
        list(WRITERS), default="csv", help_text="For elan and vtt, a zip archive unless video_id is given"
    )
    video_id = row_id(help_text="Only this video")
    model_id = row_id(help_text="Only this model's predictions; by default those of the model in use")
    identities = serializers.BooleanField(
        default=False, help_text="For owners: names and platform ids in place of pseudonyms"
    )


class ImportOptionsSerializer(serializers.Serializer[Any]):
    label = name_option("Pick this label from files that have several")  # type: ignore[assignment]
    video = name_option("Name the files' video, or pick one of several")
    annotator = name_option("Name the files' annotator, or pick one of several")
    fps = serializers.FloatField(
        min_value=0.01, max_value=10_000, required=False, allow_null=True, help_text="For Label Studio"
    )
    skip_unknown_videos = serializers.BooleanField(default=False)

    def validate_fps(self, fps: float | None) -> float | None:
        if fps != fps:  # NaN passes both limits
            raise serializers.ValidationError("Give a number.")
        return fps


class LabelFilesSerializer(ImportOptionsSerializer):
    files = serializers.ListField(
        child=serializers.FileField(max_length=255), min_length=1, max_length=MAX_FILES
    )

    def validate_files(self, files: list[UploadedFile]) -> list[Source]:
        if sum(file.size or 0 for file in files) > MAX_IMPORT_BYTES:
            raise serializers.ValidationError(f"Import at most {MAX_IMPORT_BYTES // MB} MB at a time.")
        return [Source(str(file.name), file.read()) for file in files]


class SeenSerializer(SpanSerializer):
    def validate(self, span: dict[str, Any]) -> dict[str, Any]:
        if span["end_ms"] <= span["start_ms"]:
            raise serializers.ValidationError("An interval must end after it starts.")
        return span


class AnsweredIntervalSerializer(SeenSerializer):
    answers = serializers.DictField(child=serializers.CharField(max_length=10_000), default=dict)


class ViewingSerializer(serializers.Serializer[Any]):
    """One person's look at one stretch of a video. With no marks, they looked and found nothing."""

    video = serializers.CharField(max_length=255, help_text="The video's name")
    annotator = serializers.CharField(max_length=200)
    role = serializers.ChoiceField([role.value for role in Role], default=Role.CROWD.value)
    seen = SeenSerializer(required=False, allow_null=True, help_text="By default the whole video")
    marks = AnsweredIntervalSerializer(many=True)


class NewMarksSerializer(serializers.Serializer[Any]):
    viewings = ViewingSerializer(many=True, allow_empty=False)


class SubmissionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="pk")
    video_id = serializers.IntegerField()
    chunk_id = serializers.IntegerField(allow_null=True)
    viewings = ViewingSerializer(many=True, help_text="One, unless private time splits or hides it")


class MarksQuerySerializer(serializers.Serializer[Any]):
    video_id = row_id()
    annotator = name_option("A pseudonym")


class PreviewPersonSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="As in the files")
    pseudonym = serializers.CharField(help_text="As in the study's results")
    new = serializers.BooleanField()
    roles = serializers.ListField(child=serializers.CharField())
    videos = serializers.IntegerField()
    intervals = serializers.IntegerField()
    marked_ms = serializers.IntegerField()


class PreviewMarkSerializer(AnsweredIntervalSerializer):
    video = serializers.CharField()
    annotator = serializers.CharField()


class ImportPreviewSerializer(serializers.Serializer[Any]):
    problems = serializers.ListField(child=serializers.CharField(), help_text="Any of these stops the import")
    warnings = serializers.ListField(child=serializers.CharField())
    label = serializers.CharField()  # type: ignore[assignment]
    labels = serializers.ListField(child=serializers.CharField(), default=list, help_text="To choose from")
    videos = serializers.IntegerField()
    annotators = serializers.IntegerField()
    intervals = serializers.IntegerField()
    marked_ms = serializers.IntegerField()
    people = PreviewPersonSerializer(many=True, help_text="The first 20, until the import is confirmed")
    first_marks = PreviewMarkSerializer(many=True)


class ImportSerializer(serializers.ModelSerializer[Import]):
    file_names = serializers.ListField(child=serializers.CharField())
    options = ImportOptionsSerializer()
    preview = ImportPreviewSerializer()

    class Meta:
        model = Import
        fields = ["id", "state", "created_at", "file_names", "options", "preview"]
