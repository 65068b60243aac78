from typing import Any

from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.downloads import lifecycle
from annotator.downloads.orders import EXPORTS, Order, export_named
from annotator.jobs.serializers import JobSerializer
from annotator.results.exchange.serializers import ExportQuerySerializer
from annotator.results.summaries.selection import SummaryQuerySerializer
from annotator.studies.access import StudyAPIView
from annotator.studies.models import Member
from annotator.web.access import Access

RESPOND_ASYNC = "respond-async"  # from RFC 7240; `server/gateway.py` waits for clients that do not send it
PREFER = OpenApiParameter(
    "Prefer",
    location=OpenApiParameter.HEADER,
    enum=[RESPOND_ASYNC],
    description="With this, a file that a job must make first is answered with 202, and `Location` says "
    "where it will be. Without it, the request waits for the file.",
)


class DownloadSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="download.pk")
    title = serializers.CharField(source="download.title")
    state = serializers.CharField(
        help_text="unfinished, ready, failed, or withdrawn because the study has changed"
    )
    job = JobSerializer(allow_null=True)
    error = serializers.CharField(help_text="Why it failed")
    expires_at = serializers.DateTimeField(source="download.expires_at")


def gives_file(media_type: str, *parameters: Any) -> Any:
    kind = OpenApiTypes.STR if media_type.startswith("text/") else OpenApiTypes.BINARY
    responses = {(200, media_type): kind, 202: DownloadSerializer}
    return extend_schema(parameters=[*parameters, PREFER], responses=responses)


class AskerView(StudyAPIView):
    serializer_class = DownloadSerializer

    @property
    def member(self) -> Member:
        return lifecycle.member_of(self.request, self.study)


class FileView(AskerView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # ignore the Accept header

    def file(self, what: str) -> HttpResponseBase:
        order = Order.of(self.member, what, self.request.query_params, for_spreadsheets=False)
        return self.answer(lifecycle.fulfil(order))

    def answer(self, fetched: HttpResponseBase | lifecycle.DownloadStatus) -> HttpResponseBase:
        if not isinstance(fetched, lifecycle.DownloadStatus):
            return fetched
        location = reverse("api_download_file", args=[self.study.pk, fetched.download.pk])
        return Response(DownloadSerializer(fetched).data, 202, headers={"Location": location})


class Export(FileView):
    @gives_file(
        "*/*", OpenApiParameter("what", enum=EXPORTS, location=OpenApiParameter.PATH), ExportQuerySerializer
    )
    def get(self, request: Request, study_id: int, what: str) -> HttpResponseBase:
        """A file of the study's marks or results. A consensus takes in every mark submitted so far."""
        return self.file(export_named(what))


class Summary(FileView):
    @gives_file("text/csv", SummaryQuerySerializer)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """For each video and label: count, total, share, mean length and latency, like `linger summary`."""
        return self.file("summary")


class TransitionTable(FileView):
    @gives_file("text/csv", SummaryQuerySerializer)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """For each video and exclusive group: how often each label follows each."""
        return self.file("transitions")


class ReportFile(FileView):
    @gives_file("text/html")
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """The study's report, as one self-contained HTML file."""
        return self.file("report")


class DownloadList(AskerView):
    @extend_schema(responses=DownloadSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """List the large files that you have asked for in the last day, newest first."""
        statuses: Any = lifecycle.statuses(self.member)
        page = self.paginate_queryset(statuses)
        return self.get_paginated_response(DownloadSerializer(page, many=True).data)


class DownloadDetail(AskerView):
    access = Access.ASKER

    def get(self, request: Request, study_id: int, download_id: int) -> Response:
        """Read how far a large file is."""
        return Response(DownloadSerializer(lifecycle.status_of(self.member, download_id)).data)

    def delete(self, request: Request, study_id: int, download_id: int) -> Response:
        """Cancel a large file, or delete it if it is ready."""
        lifecycle.discard(lifecycle.download_of(self.member, download_id).pk)
        return Response(status=204)


class DownloadFile(FileView):
    access = Access.ASKER

    @gives_file("*/*")
    def get(self, request: Request, study_id: int, download_id: int) -> HttpResponseBase:
        """Fetch a large file. One that was withdrawn is made again."""
        return self.answer(lifecycle.fetch(lifecycle.status_of(self.member, download_id)))
