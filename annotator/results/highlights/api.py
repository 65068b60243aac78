from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.serializers import JobSerializer
from annotator.results.highlights.jobs import request_film
from annotator.results.highlights.models import Basis, Highlights
from annotator.results.highlights.panel import HighlightsPanel, highlights_panel
from annotator.studies.videos.api import VideoView, stretches_field
from annotator.web.api import validated
from annotator.web.errors import GoneError


class HighlightsSerializer(serializers.Serializer[Any]):
    basis = serializers.ChoiceField(Basis.choices, default=Basis.CONSENSUS.value)
    label = serializers.CharField(  # type: ignore[assignment]
        default="", allow_blank=True, allow_null=True, help_text="A label's key or name; by default, all"
    )
    max_seconds = serializers.IntegerField(min_value=1, max_value=10**6, allow_null=True, default=None)
    show_faces = serializers.BooleanField(default=False, help_text="Even though the study blurs them")
    url = serializers.CharField(
        read_only=True, allow_null=True, help_text="The MP4, once it is made; the address lasts up to an hour"
    )
    job = JobSerializer(read_only=True, allow_null=True)
    stretches = stretches_field(read_only=True)
    duration_ms = serializers.IntegerField(read_only=True)
    outdated = serializers.BooleanField(read_only=True, help_text="Its marks have changed since it was made")
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)


class VideoHighlights(VideoView):
    """The video's marked stretches as one film: the best that fit in `max_seconds`, in time order."""

    serializer_class = HighlightsSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Read a video's highlights. Ask again until they have a `url`."""
        panel = highlights_panel(self.get_object())
        if panel.film is None:
            raise GoneError("No film has been asked for.")
        return Response(HighlightsSerializer(_answer(panel, panel.film)).data)

    def post(self, request: Request, **ids: int) -> Response:
        """Make a film of highlights."""
        asked = validated(HighlightsSerializer, request.data)
        asked["label"] = self.study.scheme.pick(asked["label"]).key if asked["label"] else ""
        request_film(self.get_object(), **asked)
        return self.get(request)


def _answer(panel: HighlightsPanel, film: Highlights) -> dict[str, Any]:
    """A script waits for `url`, so the last film is left out while the next is being made."""
    if panel.job and panel.job.unfinished:
        panel, film = HighlightsPanel(job=panel.job), Highlights(asked=film.asked)
    return vars(film) | vars(panel) | (film.made or film.asked)
