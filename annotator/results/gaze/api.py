from base64 import b64encode
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.serializers import JobSerializer
from annotator.results.api import SpanSerializer, attachment
from annotator.results.gaze.jobs import request_gaze, require_ready
from annotator.results.gaze.models import GazeAdaptation, GazeSecond
from annotator.results.gaze.panel import gaze_panel, point_rows, shown_seconds, thumbnail_of
from annotator.results.gaze.uploads import add_true_gaze, remove_true_gaze
from annotator.studies.videos.api import VideoView
from annotator.web.api import validated
from annotator.web.errors import GoneError
from engine.formats.safe_csv import table_bytes
from engine.intervals import Interval
from engine.saliency.methods import METHODS

MAX_SPAN_MS = 60_000


class GazeUploadSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="truth.pk")
    name = serializers.CharField(source="truth.name")
    in_use = serializers.BooleanField()
    rows = serializers.IntegerField(source="truth.rows", allow_null=True, help_text="In the file")
    points = serializers.IntegerField(
        source="truth.points", allow_null=True, help_text="The rows that are used"
    )
    notes = serializers.ListField(source="truth.notes", child=serializers.CharField())
    job = JobSerializer(allow_null=True)


class GazeAdaptationSerializer(serializers.ModelSerializer[GazeAdaptation]):
    """The AUC of `learned` as shipped and as adapted to the study, on frames of videos left out."""

    class Meta:
        model = GazeAdaptation
        fields = ["videos", "frames", "shipped_auc", "auc", "kept"]


class GazeSerializer(serializers.Serializer[Any]):
    method = serializers.CharField(source="run.method", allow_null=True, help_text="Of the finished run")
    stood_in = serializers.BooleanField(
        source="run.stood_in", default=False, help_text="learned had no weights, so fused served"
    )
    adapted = serializers.BooleanField(
        source="run.adapted", default=False, help_text="The run used the study's true gaze"
    )
    adaptation = GazeAdaptationSerializer(allow_null=True)
    scores = serializers.DictField(
        source="run.scores", default=dict, help_text="auc, aae_degrees and points by method"
    )
    job = JobSerializer(allow_null=True)
    true_gaze = GazeUploadSerializer(source="uploads", many=True)


class GazeRequestSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(
        list(METHODS), required=False, help_text="By default the last one, or learned"
    )


class GazeFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(max_length=255, help_text="frame,x,y, or Pupil's gaze_positions.csv")


class GazeSecondSerializer(serializers.ModelSerializer[GazeSecond]):
    heat = serializers.SerializerMethodField(help_text="A data URL: the frames' maps, one below the other")

    class Meta:
        model = GazeSecond
        fields = ["second", "points", "true_points", "heat"]

    def get_heat(self, second: GazeSecond) -> str:
        return f"data:image/jpeg;base64,{b64encode(second.heat).decode()}"


class GazeView(VideoView):
    @extend_schema(responses=GazeSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """Read the state of a video's gaze prediction, and its scores against true gaze."""
        return Response(GazeSerializer(gaze_panel(self.get_object())).data)

    @extend_schema(request=GazeRequestSerializer, responses={202: JobSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Predict gaze. The earlier prediction stays until the job is done."""
        video = self.get_object()
        require_ready(video)
        job = request_gaze(video, validated(GazeRequestSerializer, request.data).get("method"))
        return Response(JobSerializer(job).data, 202)


class TrueGazeList(VideoView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=GazeFileSerializer, responses={202: JobSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Upload true gaze, numbered in the source's frames. Gaze is then predicted and scored."""
        video = self.get_object()
        require_ready(video)
        job = add_true_gaze(video, validated(GazeFileSerializer, request.data)["file"])
        return Response(JobSerializer(job).data, 202)


class TrueGazeDetail(VideoView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, truth_id: int, **ids: int) -> Response:
        """Delete an uploaded file. The one before it, if any, counts again."""
        remove_true_gaze(get_object_or_404(self.get_object().true_gaze, pk=truth_id))
        return Response(status=204)


class GazeSeconds(VideoView):
    pagination_class = None

    @extend_schema(parameters=[SpanSerializer], responses=GazeSecondSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """Points and heat maps by second, for at most a minute. Private seconds are absent."""
        video, span = self.get_object(), Interval(**validated(SpanSerializer, request.query_params))
        if span.length_ms > MAX_SPAN_MS:
            raise serializers.ValidationError(f"Ask for at most {MAX_SPAN_MS} ms at a time.")
        seconds = shown_seconds(video).filter(
            second__range=(span.start_ms // 1000, (span.end_ms - 1) // 1000)
        )
        return Response(GazeSecondSerializer(seconds.defer("thumbnail"), many=True).data)


class GazeThumbnail(VideoView):
    @extend_schema(parameters=[SpanSerializer], responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, **ids: int) -> HttpResponse:
        """What was looked at in an interval."""
        jpeg = thumbnail_of(self.get_object(), Interval(**validated(SpanSerializer, request.query_params)))
        if jpeg is None:
            raise GoneError("There is no gaze for this time.")
        return HttpResponse(jpeg, content_type="image/jpeg")


class GazePoints(VideoView):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, **ids: int) -> HttpResponse:
        """The predicted points as time,x,y: seconds, and shares of the picture from its top left."""
        video = self.get_object()
        get_object_or_404(video.gaze_runs, finished=True)
        table = table_bytes(("time", "x", "y"), point_rows(video))
        return attachment(f"video-{video.pk}-gaze.csv", table, "text/csv")
