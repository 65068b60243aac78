from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.dashboard.listing import shown_key
from annotator.dashboard.report import report_file
from annotator.dashboard.serializers import TimelineSerializer
from annotator.dashboard.timeline import timeline_of
from annotator.results.api import attachment
from annotator.studies.access import StudyAPIView


class TimelineView(StudyAPIView):
    @extend_schema(responses=TimelineSerializer)
    def get(self, request: Request, study_id: int, video_id: int) -> Response:
        """Everything on one video's timeline: each person, votes, consensus, predictions and motion."""
        video = get_object_or_404(self.study.videos, pk=video_id)
        return Response(timeline_of(video, shown_key(self.study, request.query_params.get("label"))))


class ReportView(StudyAPIView):
    @extend_schema(responses={(200, "text/html"): str})
    def get(self, request: Request, study_id: int) -> HttpResponse:
        """The study's report, as one self-contained HTML file."""
        name = f"{slugify(self.study.name, allow_unicode=True) or 'study'}-report.html"
        return attachment(name, report_file(self.study), "text/html; charset=utf-8")
