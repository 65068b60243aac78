from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.results.api import validated
from annotator.results.exchange import imports, serializers
from annotator.results.exchange.exports import CONTENTS, export_response
from annotator.results.exchange.models import Import
from annotator.results.truth.viewings import submissions
from annotator.studies.access import StudyAPIView
from annotator.web.access import Access
from annotator.work.models import Assignment
from annotator.work.spans import to_marks
from engine.errors import InputError
from engine.formats.bundle import Bundle
from engine.formats.registry import labels_bytes
from engine.formats.source import Source
from engine.intervals import Interval
from engine.marks import Role, Viewing


class Marks(StudyAPIView):
    serializer_class = serializers.SubmissionSerializer

    @extend_schema(
        parameters=[serializers.MarksQuerySerializer], responses=serializers.SubmissionSerializer(many=True)
    )
    def get(self, request: Request, study_id: int) -> Response:
        """What people have submitted, oldest first, under their pseudonyms."""
        query = validated(serializers.MarksQuerySerializer, request.query_params)
        rows = Assignment.objects.filter(video__study=self.study, state=Assignment.State.SUBMITTED)
        if "video_id" in query:
            rows = rows.filter(video_id=query["video_id"])
        if query.get("annotator"):
            rows = rows.filter(annotator__name=query["annotator"])
        page = dict(self.paginate_queryset(rows.order_by("pk").values_list("pk", "video_id")) or ())
        found = submissions(self.study.videos.filter(pk__in=page.values()), only=page)
        return self.get_paginated_response(self.get_serializer(found, many=True).data)

    @extend_schema(request=serializers.NewMarksSerializer, responses={201: serializers.ImportSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Add marks, all or nothing. They become an import, which can be undone."""
        viewings = [
            _viewing(**own) for own in validated(serializers.NewMarksSerializer, request.data)["viewings"]
        ]
        batch = imports.import_at_once(
            self.study, Source("Sent by a script", labels_bytes(Bundle.of(viewings), "csv"))
        )
        return Response(serializers.ImportSerializer(batch).data, status.HTTP_201_CREATED)


def _viewing(video: str, annotator: str, role: str, marks: Any, seen: Any = None) -> Viewing:
    return Viewing(video, annotator, to_marks(marks), seen and Interval(**seen), Role(role))


class Export(StudyAPIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # `to` decides, not Accept

    @extend_schema(
        parameters=[
            OpenApiParameter("what", enum=[*CONTENTS, "videos"], location=OpenApiParameter.PATH),
            serializers.ExportQuerySerializer,
        ],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, study_id: int, what: str) -> HttpResponse:
        """A file of the study's marks or results. A consensus takes in every mark submitted so far."""
        query = validated(serializers.ExportQuerySerializer, request.query_params)
        return export_response(request, self.study, what, **query)


class ImportView(StudyAPIView):
    access = Access.OWNER
    serializer_class = serializers.ImportSerializer
    lookup_url_kwarg = "import_id"
    queryset = Import.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Import]:
        return self.study.imports.all()

    def answer(self, batch: Import, code: int = status.HTTP_200_OK) -> Response:
        return Response(self.get_serializer(batch).data, code)


class ImportList(ImportView, generics.ListAPIView[Import]):
    """The study's imports, newest first."""

    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.LabelFilesSerializer, responses={201: serializers.ImportSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Upload label files, and get a preview. Nothing changes until it is confirmed."""
        options = validated(serializers.LabelFilesSerializer, request.data)
        batch = imports.start_import(self.study, options.pop("files"), options)
        return self.answer(batch, status.HTTP_201_CREATED)


class ImportDetail(ImportView, generics.RetrieveAPIView[Import]):
    """One import."""

    @extend_schema(request=serializers.ImportOptionsSerializer)
    def put(self, request: Request, study_id: int, import_id: int) -> Response:
        """Read a preview's files again, with these options."""
        batch = self.get_object()
        imports.read_again(batch, validated(serializers.ImportOptionsSerializer, request.data))
        return self.answer(batch)

    def delete(self, request: Request, study_id: int, import_id: int) -> Response:
        """Discard a preview and its files."""
        if not imports.discard(self.get_object()):
            raise InputError("Only a preview can be discarded. To take an import back, undo it.")
        return Response(status=status.HTTP_204_NO_CONTENT)


class ConfirmImport(ImportView):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int, import_id: int) -> Response:
        """Store what the preview shows, all or nothing."""
        imports.confirm(batch := self.get_object())
        return self.answer(batch)


class UndoImport(ImportView):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int, import_id: int) -> Response:
        """Take back what an import added."""
        imports.undo(batch := self.get_object())
        return self.answer(batch)
