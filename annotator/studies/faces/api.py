from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.serializers import JobSerializer
from annotator.studies.faces import reviewing
from annotator.studies.faces.guards import awaits_blurring
from annotator.studies.faces.jobs import search_jobs
from annotator.studies.models import DrawnBox, FoundBox, Video
from annotator.studies.videos.api import VideoView
from annotator.studies.videos.covering import boxes_in
from annotator.studies.videos.jobs import preparing_jobs
from annotator.web.access import Access
from engine.intervals import Interval, Intervals, frame_to_ms

MAX_KEYFRAMES = 500
PATHS_MS = 30_000


def _time(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**31 - 1, **options)


class KeyframeSerializer(serializers.Serializer[Any]):
    time_ms = _time()
    box = serializers.ListField(
        child=serializers.FloatField(min_value=0, max_value=1),
        min_length=4,
        max_length=4,
        help_text="Left, top, right and bottom, in fractions of the picture",
    )


class FoundBoxSerializer(serializers.ModelSerializer[FoundBox]):
    sample = KeyframeSerializer(read_only=True, help_text="Its clearest view")

    class Meta:
        model = FoundBox
        read_only_fields = ["id", "start_ms", "end_ms", "doubtful"]
        fields = [*read_only_fields, "sample", "blurred"]


class DrawnBoxSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    start_ms = _time()
    end_ms = _time()
    keyframes = serializers.ListField(child=KeyframeSerializer(), min_length=1, max_length=MAX_KEYFRAMES)
    follows = serializers.BooleanField(
        default=False, help_text="It moves with the picture, and not straight from keyframe to keyframe"
    )
    version = serializers.IntegerField(required=False, help_text="If sent, it must be the stored one")


class FacesSerializer(serializers.Serializer[Any]):
    finished = serializers.BooleanField(help_text="Nothing is left to blur, so the video can be released")
    job = JobSerializer(allow_null=True, help_text="The search or the blurring, unless both are done")
    found = FoundBoxSerializer(many=True)
    drawn = DrawnBoxSerializer(many=True)


class PathsQuerySerializer(serializers.Serializer[Any]):
    start_ms = _time(default=0)


class PathSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(["found", "drawn"])
    id = serializers.IntegerField()
    first_frame = serializers.IntegerField()
    boxes = serializers.ListField(help_text="One for each frame; null in private time")


class PathsSerializer(serializers.Serializer[Any]):
    paths = PathSerializer(many=True)


class FacesView(VideoView):
    access = Access.OWNER


class VideoFaces(FacesView):
    serializer_class = FacesSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """The boxes that were found or drawn in a video, and whether its blurring is finished."""
        video = self.get_object()
        found, private = video.found_boxes.defer("path"), video.private
        faces = {
            "finished": not awaits_blurring(video),
            "job": (preparing_jobs([video]) | search_jobs([video])).get(video.pk),
            "found": [box for box in found if Intervals([box.interval]) - private],
            "drawn": video.drawn_boxes.defer("path"),
        }
        return Response(FacesSerializer(faces).data)


class FacePaths(FacesView):
    serializer_class = PathsSerializer

    @extend_schema(parameters=[PathsQuerySerializer])
    def get(self, request: Request, **ids: int) -> Response:
        """Where each box is, frame by frame, for the boxes of the 30 seconds from `start_ms`."""
        video, query = self.get_object(), PathsQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        start_ms = query.validated_data["start_ms"]
        boxes = boxes_in(video, Interval(start_ms, start_ms + PATHS_MS))
        return Response({"paths": [_public_path(box, video) for box in boxes]})


def _public_path(box: FoundBox | DrawnBox, video: Video) -> dict[str, Any]:
    first_frame, private = box.frames(video.fps).start, video.private
    numbered = enumerate(box.path or [], first_frame)
    return {
        "kind": "found" if isinstance(box, FoundBox) else "drawn",
        "id": box.pk,
        "first_frame": first_frame,
        "boxes": [
            None if private.holds(frame_to_ms(frame, video.fps)) else box_at for frame, box_at in numbered
        ],
    }


class FoundBoxDetail(FacesView):
    serializer_class = FoundBoxSerializer

    def put(self, request: Request, found_id: int, **ids: int) -> Response:
        """Say whether a box that was found is blurred."""
        box = get_object_or_404(self.get_object().found_boxes, pk=found_id)
        reviewing.set_blurred(box, **self.sent())
        return Response(FoundBoxSerializer(box).data)


class DrawnBoxList(FacesView):
    serializer_class = DrawnBoxSerializer

    @extend_schema(responses={201: DrawnBoxSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Blur a box of your own, over a missed face or a screen."""
        video, drawing = self.get_object(), self.sent()
        drawing.pop("version", None)
        return Response(DrawnBoxSerializer(reviewing.add_drawn(video, **drawing)).data, status=201)


class DrawnBoxDetail(FacesView):
    serializer_class = DrawnBoxSerializer

    @extend_schema(responses={200: DrawnBoxSerializer, 409: None})
    def put(self, request: Request, drawn_id: int, **ids: int) -> Response:
        """Replace a drawn box."""
        box = get_object_or_404(self.get_object().drawn_boxes, pk=drawn_id)
        reviewing.redraw(box, **self.sent())
        return Response(DrawnBoxSerializer(box).data)

    def delete(self, request: Request, drawn_id: int, **ids: int) -> Response:
        """Delete a drawn box, which uncovers what it hid."""
        reviewing.delete_drawn(get_object_or_404(self.get_object().drawn_boxes, pk=drawn_id))
        return Response(status=204)
