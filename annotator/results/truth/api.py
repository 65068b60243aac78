from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.results.api import validated
from annotator.results.truth import editing, queries, serializers
from annotator.results.truth.models import Correction, Profile
from annotator.studies.access import StudyAPIView
from annotator.studies.models import Chunk, Video
from annotator.web.access import Access
from annotator.work import people
from annotator.work.models import Reference
from annotator.work.spans import to_scored_spans, to_spans


class ConsensusView(StudyAPIView):
    serializer_class = serializers.ConsensusSerializer
    lookup_url_kwarg = "video_id"
    queryset = Video.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Video]:
        return self.study.videos.annotate(
            provisional=F("consensus__provisional"), agreement=F("consensus__agreement")
        )

    def describe(self, videos: Sequence[Any]) -> list[dict[str, Any]]:
        current, truths = queries.is_current(self.study), queries.stored_truth(videos)
        free_text = queries.open_questions(self.study)
        return [
            {
                "video": video.pk,
                "name": video.name,
                "provisional": video.provisional is not False,
                "current": current,
                "agreement": video.agreement,
                **_layers(truths.get(video.pk), free_text),
            }
            for video in videos
        ]


def _layers(truth: queries.Truth | None, free_text: set[str]) -> dict[str, list[Any]]:
    if truth is None:
        return {"consensus": [], "truth": [], "seen": []}
    return {
        "consensus": [agreed._asdict() for agreed in truth.agreed],
        "truth": to_scored_spans(truth.marks(free_text)),
        "seen": to_spans(truth.track.seen),
    }


class ConsensusList(ConsensusView, generics.ListAPIView[Video]):
    """Each video's consensus, and its truth after corrections."""

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.get_paginated_response(self.describe(self.paginate_queryset(self.get_queryset()) or []))


class ConsensusDetail(ConsensusView):
    """One video's consensus, and its truth after corrections."""

    def get(self, request: Request, **ids: int) -> Response:
        return Response(self.describe([self.get_object()])[0])


class CorrectionDetail(StudyAPIView):
    """Within `stretches`, `marks` take the place of the consensus. Empty lists remove the correction."""

    access = Access.OWNER  # as stored, it can tell of private time
    serializer_class = serializers.CorrectionSerializer

    def get(self, request: Request, video_id: int, **ids: int) -> Response:
        video = get_object_or_404(self.study.videos, pk=video_id)
        return Response(
            self.get_serializer(Correction.objects.filter(video=video).first() or Correction()).data
        )

    @extend_schema(responses={200: serializer_class, 409: None})
    def put(self, request: Request, video_id: int, **ids: int) -> Response:
        video = get_object_or_404(self.study.videos, pk=video_id)
        sent = validated(self.serializer_class, request.data)
        try:
            return Response(self.get_serializer(editing.save_correction(video, **sent)).data)
        except editing.StaleError as error:
            return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)


class ReferenceDetail(StudyAPIView):
    """The right answer for a chunk, and its use as a practice clip, an entry test or a hidden check."""

    access = Access.OWNER
    serializer_class = serializers.ReferenceSerializer

    def chunk(self) -> Chunk:
        return get_object_or_404(Chunk, video__study=self.study, pk=self.kwargs["chunk_id"])

    def get(self, request: Request, **ids: int) -> Response:
        return Response(self.get_serializer(get_object_or_404(Reference, chunk=self.chunk())).data)

    def put(self, request: Request, **ids: int) -> Response:
        chunk, sent = self.chunk(), validated(self.serializer_class, request.data)
        return Response(self.get_serializer(editing.save_reference(chunk, **sent)).data)

    def delete(self, request: Request, **ids: int) -> Response:
        editing.remove_reference(self.chunk())
        return Response(status=status.HTTP_204_NO_CONTENT)


class AgreementDetail(StudyAPIView):
    """How far the study's annotators agree."""

    serializer_class = serializers.AgreementSerializer

    def get(self, request: Request, **ids: int) -> Response:
        return Response(
            {"current": queries.is_current(self.study), "figures": queries.stored_agreement(self.study)}
        )


class ProfileList(StudyAPIView, generics.ListAPIView[Profile]):
    """Each annotator's work in figures, with the reasons for a closer look."""

    serializer_class = serializers.ProfileSerializer
    queryset = Profile.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Profile]:
        return Profile.objects.filter(annotator__study=self.study).select_related("annotator").order_by("pk")


class ExclusionDetail(StudyAPIView):
    """An excluded person gets no more chunks and their work does not count, until they are included again."""

    serializer_class = serializers.ExclusionSerializer

    def put(self, request: Request, annotator_id: int, **ids: int) -> Response:
        annotator = get_object_or_404(self.study.annotators, pk=annotator_id)
        sent = validated(self.serializer_class, request.data)
        people.set_excluded(annotator, sent["excluded"])
        return Response(sent)
