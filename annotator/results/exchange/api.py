from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.results.exchange import imports, serializers
from annotator.results.exchange.marks import as_looks, as_viewings
from annotator.results.exchange.models import Import
from annotator.results.truth.viewings import viewings_by_assignment
from annotator.studies.access import StudyAPIView
from annotator.web.access import Access
from annotator.web.api import validated
from annotator.work.counting import submitted
from annotator.work.models import Assignment
from engine.errors import InputError
from engine.formats.bundle import Bundle
from engine.formats.input_file import InputFile
from engine.formats.registry import labels_bytes


class Marks(StudyAPIView):
    serializer_class = serializers.SubmittedMarksSerializer

    @extend_schema(
        parameters=[serializers.MarksQuerySerializer],
        responses=serializers.SubmittedMarksSerializer(many=True),
    )
    def get(self, request: Request, study_id: int) -> Response:
        """What people have submitted, oldest first, under their pseudonyms."""
        query = validated(serializers.MarksQuerySerializer, request.query_params)
        rows = submitted(Assignment.objects.filter(video__study=self.study))
        if "video_id" in query:
            rows = rows.filter(video_id=query["video_id"])
        if query.get("annotator"):
            rows = rows.filter(annotator__name=query["annotator"])
        page = self.paginate_queryset(rows.order_by("pk").values("id", "video_id", "chunk_id")) or []
        videos = self.study.videos.filter(pk__in={row["video_id"] for row in page})
        viewings = viewings_by_assignment(videos, rows.filter(pk__in=[row["id"] for row in page]))
        found = [row | {"viewings": as_looks(viewings.get(row["id"], ()))} for row in page]
        return self.get_paginated_response(found)  # the serializer would take four times as long as the rest

    @extend_schema(request=serializers.NewMarksSerializer, responses={201: serializers.ImportSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Add marks, all or nothing. They become an import, which can be undone."""
        looks = validated(serializers.NewMarksSerializer, request.data)["viewings"]
        table = labels_bytes(Bundle.of(as_viewings(looks, self.study.scheme)), "csv")
        batch = imports.import_at_once(self.study, InputFile("Sent by a script", table))
        return Response(serializers.ImportSerializer(batch).data, status.HTTP_201_CREATED)


class ImportView(StudyAPIView):
    access = Access.OWNER
    serializer_class = serializers.ImportSerializer
    lookup_url_kwarg = "import_id"
    queryset = Import.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Import]:
        return self.study.imports.all()

    def answer(self, batch: Import, code: int = status.HTTP_200_OK) -> Response:
        data = self.get_serializer(batch).data
        return Response(data, status.HTTP_202_ACCEPTED if data["job"] else code)


class ImportList(ImportView, generics.ListAPIView[Import]):
    """The study's imports, newest first."""

    parser_classes = [MultiPartParser]

    @extend_schema(
        request=serializers.LabelFilesSerializer,
        responses={201: serializers.ImportSerializer, 202: serializers.ImportSerializer},
    )
    def post(self, request: Request, study_id: int) -> Response:
        """Upload label files, and get a preview. Nothing changes until it is confirmed.

        Over 30 MB, unpacked, or 300,000 marks, the answer is 202, and the preview follows when `job` is null.
        """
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
        """Store what the preview shows, all or nothing. A large import answers 202, and a job does it."""
        imports.confirm(batch := self.get_object())
        return self.answer(batch)


class UndoImport(ImportView):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int, import_id: int) -> Response:
        """Take back what an import added."""
        imports.undo(batch := self.get_object())
        return self.answer(batch)
