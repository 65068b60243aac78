from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.dashboard.report import report_file
from annotator.dashboard.serializers import TimelineQuerySerializer, TimelineSerializer
from annotator.dashboard.timeline import timeline_of
from annotator.results.downloads import Download
from annotator.studies.access import StudyAPIView
from annotator.studies.models import Study
from annotator.web.api import validated

MOST_VIDEOS_OF_A_SMALL_REPORT = 100  # a larger report is made in a child process


class TimelineView(StudyAPIView):
    @extend_schema(parameters=[TimelineQuerySerializer], responses=TimelineSerializer)
    def get(self, request: Request, study_id: int, video_id: int) -> Response:
        """One video's timeline. For one label: its truth, predictions, people and votes.

        If the study has several and none is named: the truth and the predictions of each.
        """
        video = get_object_or_404(self.study.videos, pk=video_id)
        asked, scheme = validated(TimelineQuerySerializer, request.query_params), self.study.scheme
        key = asked.get("label")
        opened = scheme.pick(scheme.merges.get(key, key)) if key else scheme.only
        return Response(timeline_of(video, opened, asked.get("model")))


class ReportView(StudyAPIView):
    @extend_schema(responses={(200, "text/html"): str})
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """The study's report, as one self-contained HTML file."""
        name = f"{slugify(self.study.name, allow_unicode=True) or 'study'}-report.html"
        is_small = self.study.videos.count() <= MOST_VIDEOS_OF_A_SMALL_REPORT
        return Download(name, _report, self.study, {}).answer(is_small)


def _report(study: Study) -> bytes:
    return report_file(study).encode()
