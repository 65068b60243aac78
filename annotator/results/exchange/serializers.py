"""What the page's forms and the API send and get."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotator.jobs.serializers import JobSerializer
from annotator.results.api import SpanSerializer
from annotator.results.exchange.jobs import open_jobs
from annotator.results.exchange.models import Import
from annotator.results.exchange.uploads import MAX_IMPORT_BYTES, MAX_IMPORT_FILES
from annotator.web.api import id_field
from engine.formats.input_file import MB
from engine.formats.registry import WRITERS
from engine.marks import Role


def _optional_id(**options: Any) -> serializers.IntegerField:
    return id_field(required=False, **options)


def name_option(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=255, required=False, allow_blank=True, help_text=help_text)


class ExportQuerySerializer(serializers.Serializer[Any]):
    to = serializers.ChoiceField(
        list(WRITERS), default="csv", help_text="For elan and vtt, a zip archive unless video_id is given"
    )
    video_id = _optional_id(help_text="Only this video")
    model_id = _optional_id(help_text="Only this model's predictions; by default those of the model in use")
    label = name_option("Only this label, by key or name")  # type: ignore[assignment]
    identities = serializers.BooleanField(
        default=False, help_text="For owners: names and platform ids in place of pseudonyms"
    )


class ReadingOptionsSerializer(serializers.Serializer[Any]):
    label_column = name_option("The column that holds the labels")
    video = name_option("Name the files' video, or pick one of several")
    annotator = name_option("Name the files' annotator, or pick one of several")
    fps = serializers.FloatField(
        min_value=0.01,
        max_value=10_000,
        required=False,
        allow_null=True,
        help_text="Where frames are counted",
    )
    time_unit = serializers.ChoiceField(
        ["s", "ms", "frames"],
        required=False,
        allow_blank=True,
        help_text="Where a table's header does not say",
    )

    def validate_fps(self, fps: float | None) -> float | None:
        if fps != fps:  # NaN passes both limits
            raise serializers.ValidationError("Give a number.")
        return fps

    def validate(self, options: dict[str, Any]) -> dict[str, Any]:
        """Only what was chosen is kept, so that two forms which say the same give equal options."""
        if "by_file" in options:
            options["by_file"] = {
                name: file_options for name, file_options in options["by_file"].items() if file_options
            }
        return {name: value for name, value in options.items() if value}


class FileOptionsSerializer(ReadingOptionsSerializer):
    skip = serializers.BooleanField(required=False, help_text="Leave this file out")


def names_option(help_text: str) -> serializers.DictField:
    return serializers.DictField(
        child=serializers.CharField(max_length=255, allow_blank=True), required=False, help_text=help_text
    )


class ImportOptionsSerializer(ReadingOptionsSerializer):
    label = name_option("Take only this label")  # type: ignore[assignment]
    by_file = serializers.DictField(
        child=FileOptionsSerializer(),
        required=False,
        help_text="Options for single files, by their names in the preview",
    )
    video_names = names_option("For a video of the files, the study's video; empty to leave it out")
    label_names = names_option("For a label of the files, a label to use or to add; empty to leave it out")
    skip_unknown_videos = serializers.BooleanField(default=False)
    await_unknown_videos = serializers.BooleanField(
        default=False, help_text="Import their marks now. This is what a study with no videos does anyway"
    )
    all_labels_seen = serializers.BooleanField(
        default=False, help_text="The people also looked for the labels that the files lack, and found none"
    )


class LabelFilesSerializer(ImportOptionsSerializer):
    files = serializers.ListField(
        child=serializers.FileField(max_length=255), min_length=1, max_length=MAX_IMPORT_FILES
    )

    def validate_files(self, files: list[UploadedFile]) -> list[UploadedFile]:
        if sum(file.size or 0 for file in files) > MAX_IMPORT_BYTES:
            raise serializers.ValidationError(f"Import at most {MAX_IMPORT_BYTES // MB} MB at a time.")
        return files


class SeenSerializer(SpanSerializer):
    def validate(self, span: dict[str, Any]) -> dict[str, Any]:
        if span["end_ms"] <= span["start_ms"]:
            raise serializers.ValidationError("An interval must end after it starts.")
        return span


class MarkSerializer(SpanSerializer):
    """A point ends where it starts."""

    label = name_option("A label's key or name. A study of one label needs none.")  # type: ignore[assignment]
    answers = serializers.DictField(child=serializers.CharField(max_length=10_000), default=dict)


class ViewingSerializer(serializers.Serializer[Any]):
    """One person's look at one stretch of a video. With no marks, they looked and found nothing."""

    video = serializers.CharField(max_length=255, help_text="The video's name")
    annotator = serializers.CharField(max_length=200)
    role = serializers.ChoiceField([role.value for role in Role], default=Role.CROWD.value)
    seen = SeenSerializer(required=False, allow_null=True, help_text="By default the whole video")
    labels = serializers.ListField(
        child=serializers.CharField(max_length=255),
        required=False,
        allow_empty=False,
        help_text="Those that were looked for; by default all in use",
    )
    marks = MarkSerializer(many=True)


class NewMarksSerializer(serializers.Serializer[Any]):
    viewings = ViewingSerializer(many=True, allow_empty=False)


class SubmittedMarksSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    video_id = serializers.IntegerField()
    chunk_id = serializers.IntegerField(allow_null=True)
    viewings = ViewingSerializer(many=True, help_text="One, unless private time splits or hides it")


class MarksQuerySerializer(serializers.Serializer[Any]):
    video_id = _optional_id()
    annotator = name_option("A pseudonym")


class PreviewPersonSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="As in the files")
    pseudonym = serializers.CharField(help_text="As in the study's results")
    new = serializers.BooleanField()
    roles = serializers.ListField(child=serializers.CharField())
    videos = serializers.IntegerField()
    intervals = serializers.IntegerField()
    points = serializers.IntegerField(default=0)
    marked_ms = serializers.IntegerField()


class PreviewMarkSerializer(MarkSerializer):
    video = serializers.CharField()
    annotator = serializers.CharField()


class PreviewLabelSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="As in the files")
    label = serializers.CharField(help_text="As in the study; empty if it is left out")  # type: ignore[assignment]
    new = serializers.BooleanField(help_text="Whether the import adds it to the scheme")
    intervals = serializers.IntegerField()
    points = serializers.IntegerField()


class PreviewFileSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    marks = serializers.IntegerField()
    needs_attention = serializers.BooleanField()


class ImportPreviewSerializer(serializers.Serializer[Any]):
    problems = serializers.ListField(child=serializers.CharField(), help_text="Any of these stops the import")
    warnings = serializers.ListField(child=serializers.CharField())
    label = serializers.CharField()  # type: ignore[assignment]
    labels = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Those of the files"
    )
    label_uses = PreviewLabelSerializer(many=True, default=list)
    unknown_videos = serializers.ListField(child=serializers.CharField(), default=list)
    files = PreviewFileSerializer(
        many=True, default=list, help_text="Up to 50, those that need attention first"
    )
    videos = serializers.IntegerField()
    annotators = serializers.IntegerField()
    intervals = serializers.IntegerField()
    points = serializers.IntegerField(default=0)
    marked_ms = serializers.IntegerField()
    people = PreviewPersonSerializer(many=True, help_text="The first 20, until the import is confirmed")
    first_marks = PreviewMarkSerializer(many=True)


class ImportSerializer(serializers.ModelSerializer[Import]):
    file_names = serializers.ListField(child=serializers.CharField())
    options = ImportOptionsSerializer()
    preview = serializers.SerializerMethodField(help_text="Null until a large import has been read")
    job = serializers.SerializerMethodField(help_text="What reads or stores a large import; null once done")

    class Meta:
        model = Import
        fields = ["id", "state", "created_at", "file_names", "options", "preview", "job"]

    @extend_schema_field(ImportPreviewSerializer(allow_null=True))
    def get_preview(self, batch: Import) -> Any:
        return ImportPreviewSerializer(batch.preview).data if batch.preview else None

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, batch: Import) -> Any:
        is_open = batch.is_large and batch.state == Import.State.PREVIEW
        job = open_jobs([batch.pk]).get(batch.pk) if is_open else None
        return job and JobSerializer(job).data
