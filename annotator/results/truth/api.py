from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.results.truth import editing, queries, serializers
from annotator.results.truth.jobs import request_study_update
from annotator.results.truth.models import Correction, Profile
from annotator.results.truth.reconciling import describe_coders
from annotator.results.truth.views import status_of
from annotator.studies.access import OwnerAPIView, StudyAPIView
from annotator.studies.models import Chunk, Video
from annotator.web.api import validated
from annotator.work import people
from annotator.work.models import Reference
from annotator.work.privacy import public_marks
from annotator.work.references import version_of
from annotator.work.spans import to_scored_spans, to_spans
from engine.labels.support import ConsensusMark


@extend_schema(parameters=[serializers.LabelQuerySerializer])
class ConsensusView(StudyAPIView):
    serializer_class = serializers.ConsensusSerializer
    lookup_url_kwarg = "video_id"
    queryset = Video.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Video]:
        return self.study.videos.annotate(provisional=F("consensus__provisional"))

    def describe(self, videos: Sequence[Any]) -> list[dict[str, Any]]:
        asked = self.request.query_params.get("label")
        labels = [self.study.scheme.pick(asked)] if asked else list(self.study.scheme)
        settled = {video.pk for video in videos if video.provisional is False}
        current, described = queries.is_current(self.study), []
        for video, results in queries.each_stored_truth(videos):
            by_label = {label.key: _describe_label(results.get(label.key)) for label in labels}
            state = {"provisional": video.pk not in settled, "current": current}
            only = by_label[labels[0].key] if len(labels) == 1 else {}
            described.append({"video": video.pk, "name": video.name, **state, **only, "labels": by_label})
        return described


def _describe_label(result: queries.LabelResult | None) -> dict[str, Any]:
    if result is None:
        return {"agreement": None, "compared_ms": 0, "consensus": [], "truth": [], "seen": []}
    return {
        "agreement": result.agreement,
        "compared_ms": result.compared_ms,
        "consensus": [dict(zip(ConsensusMark._fields, fields, strict=True)) for fields in result.stored],
        "truth": to_scored_spans(result.events),
        "seen": to_spans(result.truth.seen),
    }


class ConsensusList(ConsensusView, generics.ListAPIView[Video]):
    """Each video's consensus, and its truth after corrections."""

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.get_paginated_response(self.describe(self.paginate_queryset(self.get_queryset()) or []))


class ConsensusDetail(ConsensusView):
    """One video's consensus, and its truth after corrections."""

    def get(self, request: Request, **ids: int) -> Response:
        return Response(self.describe([self.get_object()])[0])


class CorrectionDetail(OwnerAPIView):
    """Within `stretches`, `marks` take the place of the consensus. Empty lists remove the correction."""

    serializer_class = serializers.CorrectionSerializer

    def get(self, request: Request, video_id: int, **ids: int) -> Response:
        """Read a video's correction."""
        video = get_object_or_404(self.study.videos, pk=video_id)
        return self.answer(Correction.objects.filter(video=video).first() or Correction(), video)

    @extend_schema(responses={200: serializer_class, 409: None})
    def put(self, request: Request, video_id: int, **ids: int) -> Response:
        """Replace a video's correction."""
        video = get_object_or_404(self.study.videos, pk=video_id)
        sent = validated(self.serializer_class, request.data)
        return self.answer(editing.save_correction(video, **sent), video)

    def answer(self, correction: Correction, video: Video) -> Response:
        marks = public_marks(correction.marks, video)
        described = {"version": correction.version, "stretches": correction.stretches, "marks": marks}
        return Response(described | ({"settled": correction.settled} if correction.settled else {}))


class Disputes(OwnerAPIView):
    serializer_class = serializers.DisputesSerializer

    def get(self, request: Request, video_id: int, **ids: int) -> Response:
        """List where a video's coders differ. To settle that, send a correction."""
        video = get_object_or_404(self.study.videos, pk=video_id)
        return Response(describe_coders(self.study, video, self.study.scheme.keys))


class ReferenceList(OwnerAPIView, generics.ListAPIView[Reference]):
    """List the chunks that have a reference."""

    serializer_class = serializers.ListedReferenceSerializer
    queryset = Reference.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Reference]:
        references = Reference.objects.filter(chunk__video__study=self.study).select_related("chunk")
        return references.defer("marks").order_by("chunk")


class ReferenceDetail(OwnerAPIView):
    """The right answer for a chunk, and its use as a practice chunk, an entry test or a hidden check."""

    serializer_class = serializers.ReferenceSerializer

    def chunk(self) -> Chunk:
        return get_object_or_404(Chunk, video__study=self.study, pk=self.kwargs["chunk_id"])

    def get(self, request: Request, **ids: int) -> Response:
        """Read a chunk's reference."""
        return self.answer(get_object_or_404(Reference, chunk=self.chunk()))

    def put(self, request: Request, **ids: int) -> Response:
        """Set a chunk's reference."""
        chunk, sent = self.chunk(), validated(self.serializer_class, request.data)
        return self.answer(editing.save_reference(chunk, **sent))

    def delete(self, request: Request, **ids: int) -> Response:
        """Remove a chunk's reference."""
        editing.remove_reference(self.chunk())
        return Response(status=status.HTTP_204_NO_CONTENT)

    def answer(self, reference: Reference) -> Response:
        marks = public_marks(reference.marks, reference.chunk.video)
        sent = {"use": reference.use, "labels": reference.labels, "marks": marks}
        return Response(self.get_serializer(sent | {"version": version_of(reference)}).data)


class AgreementDetail(StudyAPIView):
    serializer_class = serializers.AgreementSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Read how far the study's annotators agree."""
        update = status_of(self.study)
        figures = queries.stored_agreement(self.study)
        answer = {"current": not update["behind"], "figures": figures, "job": update["job"]}
        return Response(self.get_serializer(answer).data)

    @extend_schema(request=None, responses={202: serializer_class})
    def post(self, request: Request, **ids: int) -> Response:
        """Update the agreement now. Otherwise it follows new marks after a pause."""
        request_study_update(self.study.pk)
        return Response(self.get(request).data, status.HTTP_202_ACCEPTED)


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
        """Exclude a person, or include them again."""
        annotator = get_object_or_404(self.study.annotators, pk=annotator_id)
        sent = validated(self.serializer_class, request.data)
        people.set_excluded(annotator, sent["excluded"])
        return Response(sent)
