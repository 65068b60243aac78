from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.dashboard.serializers import TimelineQuerySerializer, TimelineSerializer
from annotator.dashboard.timeline import timeline_of
from annotator.studies.access import StudyAPIView
from annotator.web.api import validated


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
