"""What a script may do in review. No route here spends money, or decides on work that is paid."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.crowd.export import decisions_csv
from annotator.crowd.forms import MessageForm
from annotator.crowd.queue import submissions_of, unpaid_work
from annotator.results.api import attachment
from annotator.studies.access import OwnerAPIView
from annotator.studies.locking import lock_study
from annotator.web.api import validated
from annotator.web.api_forms import cleaned
from annotator.work import people
from annotator.work.models import Assignment
from engine.errors import InputError


class ReviewSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True, help_text="As in marks/")
    annotator = serializers.CharField(source="annotator.name", read_only=True)
    video = serializers.CharField(source="video.name", read_only=True)
    chunk_id = serializers.IntegerField(read_only=True)
    review = serializers.ChoiceField(Assignment.Review.choices)
    message = serializers.CharField(
        source="review_reason", default="", allow_blank=True, help_text="A rejection needs one"
    )


class DecisionsQuerySerializer(serializers.Serializer[Any]):
    identities = serializers.BooleanField(default=False, help_text="With the platform's ids")


class ReviewView(OwnerAPIView):
    serializer_class = ReviewSerializer
    lookup_url_kwarg = "assignment_id"
    queryset = Assignment.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Assignment]:
        return unpaid_work(self.study).select_related("annotator", "video").defer("marks")


class ReviewList(ReviewView, generics.ListAPIView[Assignment]):
    """List the chunks that came by unpaid links, with the decision on each."""


class ReviewDetail(ReviewView):
    def put(self, request: Request, **ids: int) -> Response:
        """Approve or reject an unpaid chunk. Rejected work does not count, until it is decided otherwise."""
        with transaction.atomic():
            lock_study(self.study.pk)
            work = get_object_or_404(Assignment, pk=ids["assignment_id"], video__study=self.study)
            if not self.get_queryset().contains(work):
                raise InputError("A script can decide only on submitted chunks that came by an unpaid link.")
            sent = self.sent()
            reason = ""
            if sent["review"] == Assignment.Review.REJECTED:
                reason = cleaned(MessageForm({"message": sent["review_reason"]}))["message"]
            people.review([work], sent["review"], reason)
        return Response(self.get_serializer(self.get_object()).data)


class Decisions(OwnerAPIView):
    @extend_schema(parameters=[DecisionsQuerySerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request, **ids: int) -> HttpResponse:
        """Download the decisions on paid work, and what each person was paid."""
        with_ids = validated(DecisionsQuerySerializer, request.query_params)["identities"]
        table = decisions_csv(submissions_of(self.study), with_ids=with_ids)
        return attachment("decisions.csv", table, "text/csv; charset=utf-8")
