from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from annotator.results.summaries import downloads
from annotator.results.summaries.selection import SummaryQuerySerializer
from annotator.studies.access import StudyAPIView


@extend_schema(parameters=[SummaryQuerySerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
class TableView(StudyAPIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # it is CSV, whatever is accepted


class Summary(TableView):
    """For each video and label: count, total, share, mean length and latency, as `linger summary` gives."""

    def get(self, request: Request, **ids: int) -> HttpResponseBase:
        return downloads.csv_file(self.study, "summary", request.query_params)


class TransitionTable(TableView):
    """For each video and exclusive group: how often each label follows each."""

    def get(self, request: Request, **ids: int) -> HttpResponseBase:
        return downloads.csv_file(self.study, "transitions", request.query_params)
