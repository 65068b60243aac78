from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs import queue
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.studies.access import StudyAPIView
from annotator.studies.faces.jobs import SEARCH, request_search, search_jobs
from annotator.studies.models import Audience, Upload, Video
from annotator.studies.videos import uploads
from annotator.studies.videos.clips import video_clip
from annotator.studies.videos.columns import Filter
from annotator.studies.videos.jobs import JOIN_UPLOAD, PREPARE, preparing_jobs, request_preparing
from annotator.studies.videos.joining import join_videos, keep_apart, offered_recordings
from annotator.studies.videos.library import MAX_CHAPTERS, delete_video, edit_video
from annotator.studies.videos.private import MAX_STRETCHES, change_private
from annotator.web.access import Access
from annotator.web.api_docs import described


def stretches_field(**options: Any) -> serializers.ListField:
    pair = serializers.ListField(child=serializers.IntegerField(max_value=2**31), min_length=2, max_length=2)
    return serializers.ListField(child=pair, help_text="[start_ms, end_ms] pairs", **options)


class VideoSerializer(serializers.ModelSerializer[Video]):
    state = serializers.CharField(read_only=True, help_text="awaited, preparing or ready")
    columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Only those sent are changed. A blank empties one, and a new name adds a column",
    )
    job = serializers.SerializerMethodField(help_text="The preparation or the search for faces, until done")
    private_stretches = stretches_field(read_only=True)
    has_sound = serializers.BooleanField(
        read_only=True, allow_null=True, help_text="Unknown until the study turns sound on"
    )
    chapters: Any = serializers.SlugRelatedField(
        "name", many=True, read_only=True, help_text="The files that it was joined from, if several"
    )
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Video
        read_only_fields = ["id", "name", "content_hash", "duration_ms", "fps", "width", "height"]
        fields = [*read_only_fields, "recorder", "scenario", "columns", "released"]
        fields += ["state", "job", "private_stretches", "has_sound", "chapters", "warnings"]

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, video: Video) -> Any:
        if "jobs" not in self.context:  # one query for a whole page
            videos: Any = self.parent.instance if self.parent else [video]
            self.context["jobs"] = search_jobs(videos) | preparing_jobs(videos)
        job = self.context["jobs"].get(video.pk)
        return job and JobSerializer(job).data

    def update(self, video: Video, changes: dict[str, Any]) -> Video:
        edit_video(video, **changes)
        return video


class PrivateChangeSerializer(serializers.Serializer[Any]):
    add = stretches_field(max_length=MAX_STRETCHES, default=list)
    remove = stretches_field(max_length=MAX_STRETCHES, default=list)


class ClipSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="An MP4; the address lasts up to an hour")
    film = serializers.CharField(help_text="Changes when the pictures do")
    fps = serializers.IntegerField()
    start_ms = serializers.IntegerField()
    end_ms = serializers.IntegerField()
    thumbnails = serializers.DictField(allow_null=True)
    waveform = serializers.DictField(
        allow_null=True, help_text="If it has sound: at `url`, a byte for the loudness of each `every_ms`"
    )
    private = serializers.ListField(child=serializers.DictField(child=serializers.IntegerField()))


class NotReadyError(APIException):
    status_code = 409
    default_detail = "The video is being prepared. Ask again shortly."


class VideoView(StudyAPIView):
    serializer_class: type[serializers.BaseSerializer[Any]] = VideoSerializer
    lookup_url_kwarg = "video_id"
    queryset = Video.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Video]:
        return self.study.videos.prefetch_related("chapters")


@extend_schema(parameters=[OpenApiParameter("where", many=True, description="COLUMN=VALUE")])
class VideoList(VideoView, generics.ListAPIView[Video]):
    """The study's videos. To add one, begin an upload."""

    def filter_queryset(self, queryset: Any) -> Any:
        query = self.request.query_params
        return Filter(self.study, queryset, query).videos if "where" in query else queryset


@described(
    get="Read a video.",
    patch="Describe or release a video.",
    delete="Delete a video, and all marks on it, for good.",
)
class VideoDetail(VideoView, generics.RetrieveUpdateDestroyAPIView[Video]):
    http_method_names = ["get", "head", "options", "patch", "delete"]

    def perform_destroy(self, instance: Video) -> None:
        delete_video(instance)


class VideoClip(VideoView):
    """The video as the study's members see it: small, and black and silent where it is private."""

    serializer_class = ClipSerializer

    def get(self, request: Request, **ids: int) -> Response:
        if clip := video_clip(self.get_object(), Audience.MEMBERS):
            return Response(clip)
        raise NotReadyError


class VideoPrivate(VideoView):
    """Change a video's private time.

    It takes `remove` out of the private time, then puts `add` in. Both are rounded outward to seconds.
    """

    serializer_class = PrivateChangeSerializer

    @extend_schema(responses=VideoSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        video, change = self.get_object(), self.get_serializer(data=request.data)
        change.is_valid(raise_exception=True)
        change_private(video, **change.validated_data)
        return Response(VideoSerializer(video).data)


class VideoPreparation(VideoView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Prepare a video again, after a failure or a cancellation."""
        request_search(video := self.get_object())
        return Response(JobSerializer(request_preparing(video)).data)

    def delete(self, request: Request, **ids: int) -> Response:
        """Cancel a video's preparation."""
        video_id = self.get_object().pk
        queue.cancel(PREPARE.jobs(video_id=video_id) | SEARCH.jobs(video_id=video_id))
        return Response(status=204)


class RecordingSerializer(serializers.Serializer[Any]):
    videos = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**62),
        max_length=MAX_CHAPTERS,
        help_text="Ids, in the order of playing",
    )
    join = serializers.BooleanField(
        default=True, write_only=True, help_text="With false, they stay apart and are not offered again"
    )


class RecordingList(StudyAPIView):
    """Recordings that came as several files."""

    serializer_class = RecordingSerializer

    @extend_schema(responses=RecordingSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """The videos whose names and times suggest that they are the chapters of one recording."""
        offers: Any = [
            {"videos": [part.pk for part in each]} for each in offered_recordings(self.study.videos.all())
        ]
        return self.get_paginated_response(self.paginate_queryset(offers))

    @extend_schema(responses={201: VideoSerializer, 204: None})
    def post(self, request: Request, **ids: int) -> Response:
        """Join videos into one that plays them in turn. They must have no marks yet."""
        sent = self.sent()
        if not sent["join"]:
            keep_apart(self.study, sent["videos"])
            return Response(status=204)
        return Response(VideoSerializer(join_videos(self.study, sent["videos"])).data, 201)


class UploadSerializer(serializers.ModelSerializer[Upload]):
    url = serializers.SerializerMethodField(
        help_text="PUT the bytes from `received` on to URL?offset=RECEIVED"
    )

    job = serializers.SerializerMethodField(help_text="The file's check, unless it is done")
    refusal = serializers.SerializerMethodField(help_text="Why no video was added")

    class Meta:
        model = Upload
        read_only_fields = ["id", "received", "video"]
        fields = ["name", "size", "fingerprint", "url", *read_only_fields, "refusal", "job"]

    def _check(self, upload: Upload) -> Job | None:
        if "checks" not in self.context:  # one query for a whole page
            ids = [each.pk for each in (self.parent.instance if self.parent else [upload])]  # type: ignore[union-attr]
            self.context["checks"] = JOIN_UPLOAD.open_jobs("upload_id", ids)
        return self.context["checks"].get(upload.pk)

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, upload: Upload) -> Any:
        job = self._check(upload)
        return job and JobSerializer(job).data

    def get_refusal(self, upload: Upload) -> str:
        job = self._check(upload)
        if upload.refusal or upload.video_id or not job or job.unfinished:
            return upload.refusal
        return f"The file arrived, but was not checked. {job.error or 'The check was cancelled.'}"

    def get_url(self, upload: Upload) -> str:
        return uploads.PIECE_PATH.format(token=upload.token)


class UploadView(StudyAPIView):
    access = Access.OWNER
    serializer_class = UploadSerializer
    lookup_url_kwarg = "upload_id"
    queryset = Upload.objects.none()

    def get_queryset(self) -> QuerySet[Upload]:
        return self.study.uploads.defer("pieces")


@described(
    get="List the uploads.",
    post="Begin an upload. The name, size and fingerprint of an unfinished one give that one again.",
)
class UploadList(UploadView, generics.ListCreateAPIView[Upload]):
    def perform_create(self, serializer: Any) -> None:
        serializer.instance = uploads.begin(self.study, **serializer.validated_data)


@described(
    get="Read an upload. Once all has been received, ask again until it has a `video` or a `refusal`.",
    delete="Give up an upload.",
)
class UploadDetail(UploadView, generics.RetrieveDestroyAPIView[Upload]):
    def perform_destroy(self, instance: Upload) -> None:
        uploads.remove(instance)


class UploadCheck(UploadView):
    """Check an uploaded file again, after its check failed or was cancelled."""

    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        uploads.check_again(upload := self.get_object())
        return Response(self.get_serializer(upload).data)
