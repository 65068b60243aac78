"""Coders and their duties, for scripts."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.views import researcher
from annotator.studies.access import OwnerAPIView
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.web.api import id_field
from annotator.web.api_docs import described
from annotator.web.links import shareable_url
from annotator.work.coding import duties, roster, sharing
from annotator.work.coding.forms import usual_condition
from annotator.work.models import Annotator, CodingPlan, Duty
from annotator.work.tokens import ticket_path
from engine.errors import InputError


def rows_with_ids(rows: QuerySet[Any], ids: list[int] | None, what: str) -> list[Any]:
    """The rows with these ids, or all of them if no ids are given."""
    found = {row.pk: row for row in rows}
    if missing := [each for each in ids or () if each not in found]:
        raise InputError(f"There is no {what} with the id {missing[0]} to choose here.")
    return list(found.values()) if ids is None else [found[each] for each in dict.fromkeys(ids)]


class CoderSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="coder.pk", read_only=True)
    name = serializers.CharField(source="coder.identity", max_length=200)
    pseudonym = serializers.CharField(source="coder.name", read_only=True, help_text="Their name in results")
    link = serializers.SerializerMethodField(help_text="To their list; null if it was revoked")
    given = serializers.IntegerField(read_only=True)
    done = serializers.IntegerField(read_only=True)
    given_ms = serializers.IntegerField(read_only=True)
    done_ms = serializers.IntegerField(read_only=True)

    def get_link(self, progress: roster.CoderProgress) -> str | None:
        ticket = progress.ticket
        return shareable_url(self.context["request"], ticket_path(ticket)) if ticket else None


class PlanSerializer(serializers.ModelSerializer[CodingPlan]):
    class Meta:
        model = CodingPlan
        read_only_fields = ["unit", "double_percent", "condition"]
        fields = ["hide_names", "crowd_too", *read_only_fields]


class SharingSerializer(serializers.Serializer[Any]):
    """A term that is left out keeps its last value. The defaults are whole videos, with 20% double-coded."""

    coders = serializers.ListField(child=id_field(), required=False, help_text="By default, all with a link")
    videos = serializers.ListField(child=id_field(), required=False, help_text="All, unless given")
    unit = serializers.ChoiceField(CodingPlan.Unit.values, required=False)
    double_percent = serializers.IntegerField(min_value=0, max_value=100, required=False)
    condition = serializers.CharField(
        max_length=100, allow_blank=True, required=False, help_text="The column to draw within"
    )


class SharedSerializer(serializers.Serializer[Any]):
    pieces = serializers.IntegerField(help_text="The videos or chunks that nobody had before")
    doubled = serializers.IntegerField(help_text="Those that got a second coder")


class DutySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    coder = id_field(source="coder_id")
    video = id_field(source="video_id")
    chunk = serializers.IntegerField(
        source="chunk_number",
        min_value=1,
        allow_null=True,
        default=None,
        help_text="Counted from 1; null for all",
    )
    start_ms = serializers.IntegerField(source="stretch.start_ms", read_only=True)
    end_ms = serializers.IntegerField(source="stretch.end_ms", read_only=True)
    number = serializers.IntegerField(read_only=True, help_text="In its coder's list")
    state = serializers.CharField(read_only=True, help_text="waiting, begun, submitted, reopened or locked")
    locked = serializers.BooleanField(read_only=True)


class LockSerializer(serializers.Serializer[Any]):
    locked = serializers.BooleanField()


class CoderView(OwnerAPIView):
    serializer_class = CoderSerializer

    def get_queryset(self) -> Any:
        return roster.coder_progress(self.study)

    def answer(self, coder: Annotator) -> Response:
        row = next(each for each in self.get_queryset() if each.coder == coder)
        return Response(self.get_serializer(row).data, status=201)


@described(get="List the coders, with their links and progress.")
class CoderList(CoderView, generics.ListAPIView[Any]):
    def post(self, request: Request, **ids: int) -> Response:
        """Add a coder. Naming someone again gives the same coder."""
        return self.answer(roster.add_coders(self.study, [self.sent()["coder"]["identity"]])[0])


class OwnerAsCoder(CoderView):
    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        """Become a coder yourself."""
        return self.answer(roster.owners_ticket(self.study, researcher(request)).annotator)


@described(
    get="Read what coders are shown, and the terms of the last sharing out.",
    patch="Change what coders are shown, and whether a crowd works too.",
)
class PlanDetail(OwnerAPIView, generics.RetrieveUpdateAPIView[CodingPlan]):
    serializer_class = PlanSerializer
    http_method_names = ["get", "head", "options", "patch"]

    def get_object(self) -> CodingPlan:
        return CodingPlan.of(self.study)

    def perform_update(self, serializer: Any) -> None:
        duties.change_plan(self.study, **serializer.validated_data)
        serializer.instance = self.get_object()


class Sharing(OwnerAPIView):
    """Share out the videos that no coder has. It moves nothing, so it is safe to send again."""

    serializer_class = SharingSerializer

    @extend_schema(responses=SharedSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        terms, study = self.sent(), self.study
        with transaction.atomic():
            lock_study(study.pk)
            among = roster.coders_of(study) if "coders" in terms else roster.working_coders(study)
            coders = rows_with_ids(among.filter(excluded=False), terms.pop("coders", None), "coder")
            videos = rows_with_ids(
                study.videos.filter(state=Video.State.READY), terms.pop("videos", None), "video"
            )
            terms.setdefault("condition", usual_condition(study, CodingPlan.of(study), videos))
            return Response(sharing.share_out(study, coders, videos, **terms)._asdict())


class DutyView(OwnerAPIView):
    serializer_class: type[serializers.BaseSerializer[Any]] = DutySerializer
    lookup_url_kwarg = "duty_id"
    queryset = Duty.objects.none()

    def get_queryset(self) -> QuerySet[Duty]:
        return duties.with_chunk_numbers(duties.with_states(duties.duties_of(self.study))).order_by("pk")

    def answer(self, duty: Duty, status: int = 200) -> Response:
        return Response(DutySerializer(self.get_queryset().get(pk=duty.pk)).data, status=status)


@described(get="List who has been given what.")
class DutyList(DutyView, generics.ListAPIView[Duty]):
    def post(self, request: Request, **ids: int) -> Response:
        """Give a coder a video, or one chunk of it."""
        sent = self.sent()
        [coder] = rows_with_ids(roster.coders_of(self.study), [sent["coder_id"]], "coder")
        [video] = rows_with_ids(self.study.videos.filter(pk=sent["video_id"]), [sent["video_id"]], "video")
        chunks, number = dict(enumerate(video.chunks.all(), 1)), sent["chunk_number"]
        if number and number not in chunks:
            raise InputError(f"{video.name} has no chunk {number}: it has {len(chunks)}.")
        return self.answer(duties.give(coder, duties.Piece(video, chunks.get(number))), 201)


@described(get="Read a duty.", delete="Take back what was not submitted, with its draft.")
class DutyDetail(DutyView, generics.RetrieveDestroyAPIView[Duty]):
    @extend_schema(request=LockSerializer)
    def patch(self, request: Request, **ids: int) -> Response:
        """Lock or unlock submitted work."""
        duty, self.serializer_class = self.get_object(), LockSerializer
        locked = self.sent()["locked"]
        if locked and not duty.is_submitted:
            raise InputError("This work has not been submitted, so there is nothing to lock.")
        duties.set_locked(self.study, Duty.objects.filter(pk=duty.pk), locked)
        return self.answer(duty)

    def perform_destroy(self, instance: Duty) -> None:
        duties.take_back(self.study, Duty.objects.filter(pk=instance.pk))
