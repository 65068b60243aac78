from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.serializers import JobSerializer
from annotator.results.api import validated
from annotator.results.highlights.jobs import request_film
from annotator.results.highlights.models import Highlights
from annotator.results.highlights.panel import highlights_panel
from annotator.studies.videos.api import VideoView, stretches_field
from annotator.web.errors import GoneError


class HighlightsSerializer(serializers.Serializer[Any]):
    basis = serializers.ChoiceField(
        Highlights.Basis.choices, source="film.basis", default=Highlights.Basis.CONSENSUS
    )
    max_seconds = serializers.IntegerField(
        source="film.max_seconds", min_value=1, max_value=10**6, allow_null=True, default=None
    )
    url = serializers.CharField(
        read_only=True, allow_null=True, help_text="The MP4, once it is made; the address lasts up to an hour"
    )
    job = JobSerializer(read_only=True, allow_null=True)
    stretches = stretches_field(source="film.stretches", read_only=True)
    duration_ms = serializers.IntegerField(source="film.duration_ms", read_only=True)


class VideoHighlights(VideoView):
    """The video's marked stretches as one film: the best that fit in `max_seconds`, in time order."""

    serializer_class = HighlightsSerializer

    def get(self, request: Request, **ids: int) -> Response:
        panel = highlights_panel(self.get_object())
        if panel.film is None:
            raise GoneError("No film has been asked for.")
        return Response(HighlightsSerializer(panel).data)

    def post(self, request: Request, **ids: int) -> Response:
        request_film(self.get_object(), **validated(HighlightsSerializer, request.data)["film"])
        return self.get(request)
