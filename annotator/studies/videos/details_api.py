"""The videos' columns and chunks, for scripts."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.studies.access import StudyAPIView
from annotator.studies.models import Chunk
from annotator.studies.videos import describing
from annotator.web.api_docs import described


class ColumnSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()


class VideoTableSerializer(serializers.Serializer[Any]):
    table = serializers.FileField(max_length=255, help_text="A CSV or Excel file with a column “video”")


class DescribedSerializer(serializers.Serializer[Any]):
    videos = serializers.IntegerField(help_text="How many the table describes")
    unknown = serializers.ListField(child=serializers.CharField(), help_text="Rows that were left out")


class ChunkSerializer(serializers.ModelSerializer[Chunk]):
    class Meta:
        model = Chunk
        fields = ["id", "start_ms", "end_ms", "wanted", "withdrawn"]


@described(get="List the videos' own columns.")
class ColumnList(StudyAPIView, generics.ListAPIView[Any]):
    """A column, such as a condition, holds a text for each video."""

    serializer_class = ColumnSerializer

    def get_queryset(self) -> Any:
        return [{"name": name} for name in self.study.video_columns]

    def post(self, request: Request, **ids: int) -> Response:
        """Add an empty column."""
        describing.add_column(self.study, (sent := self.sent())["name"])
        return Response(sent, status=201)


class ColumnDetail(StudyAPIView):
    serializer_class = ColumnSerializer

    def delete(self, request: Request, name: str, **ids: int) -> Response:
        """Remove a column, and every video's text in it."""
        column = get_object_or_404(self.study.columns, name=name.replace("\0", ""))
        describing.remove_column(self.study, column.name)
        return Response(status=204)


class VideoTable(StudyAPIView):
    serializer_class = VideoTableSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(responses=DescribedSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Describe many videos from a table. An empty cell changes nothing."""
        return Response(describing.apply_file(self.study, self.sent()["table"])._asdict())


class ChunkList(StudyAPIView, generics.ListAPIView[Chunk]):
    """List a video's chunks. A reference is set by a chunk's id."""

    serializer_class = ChunkSerializer
    queryset = Chunk.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Chunk]:
        return get_object_or_404(self.study.videos, pk=self.kwargs["video_id"]).chunks.order_by("start_ms")
