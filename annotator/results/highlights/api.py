from pathlib import PurePosixPath
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.serializers import JobSerializer
from annotator.results.highlights.jobs import latest_job, request_film
from annotator.results.highlights.models import Highlights
from annotator.storage import media
from annotator.studies.videos.api import VideoView, stretches_field


class HighlightsSerializer(serializers.ModelSerializer[Highlights]):
    basis = serializers.ChoiceField(Highlights.Basis.choices, default=Highlights.Basis.CONSENSUS)
    max_seconds = serializers.IntegerField(min_value=1, max_value=10**6, allow_null=True, default=None)
    url = serializers.SerializerMethodField(
        help_text="The MP4, once it is made; the address lasts up to an hour"
    )
    job = serializers.SerializerMethodField()
    stretches = stretches_field(read_only=True)

    class Meta:
        model = Highlights
        fields = ["basis", "max_seconds", "url", "job", "stretches", "duration_ms"]
        read_only_fields = ["duration_ms"]

    def get_url(self, highlights: Highlights) -> str | None:
        name = f"{PurePosixPath(highlights.video.name).stem} highlights.mp4"
        return media.signed_url(highlights.key, download_as=name) if highlights.key else None

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, highlights: Highlights) -> Any:
        job = latest_job(highlights.video)
        return job and JobSerializer(job).data


class VideoHighlights(VideoView):
    """The video's marked stretches as one film: the best that fit in `max_seconds`, in time order."""

    serializer_class = HighlightsSerializer

    def get(self, request: Request, **ids: int) -> Response:
        return Response(HighlightsSerializer(get_object_or_404(Highlights, video=self.get_object())).data)

    def post(self, request: Request, **ids: int) -> Response:
        video, wish = self.get_object(), HighlightsSerializer(data=request.data)
        wish.is_valid(raise_exception=True)
        return Response(HighlightsSerializer(request_film(video, **wish.validated_data)).data)
