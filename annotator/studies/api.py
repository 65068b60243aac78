from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.views import researcher
from annotator.jobs import queue
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.studies.access import StudyAPIView
from annotator.studies.design.serializers import labels_field
from annotator.studies.lifecycle import create_study, delete_study
from annotator.studies.models import Scheme, Study
from annotator.studies.models.study import ENGAGEMENT
from annotator.web.access import Access
from annotator.web.api import refuse_unknown_fields, validated
from annotator.web.api_docs import described
from annotator.web.api_typos import refuse_undescribed
from engine.errors import InputError
from engine.scheme import LabelSpec


class StudySerializer(serializers.ModelSerializer[Study]):
    label = serializers.CharField(  # type: ignore[assignment]
        required=False, allow_null=True, help_text="The name of its label, if it has just one."
    )
    labels = labels_field(required=False, write_only=True, help_text="Or a whole scheme.")

    class Meta:
        model = Study
        read_only_fields = ["id", "simulated", "created_at"]
        fields = ["name", "label", "labels", *read_only_fields]

    def to_internal_value(self, data: Any) -> Any:
        refuse_unknown_fields(self, data, also=self.Meta.read_only_fields)
        return super().to_internal_value(data)

    def to_representation(self, study: Study) -> dict[str, Any]:
        only = Scheme(study.pk, study.labels.all()).only
        fields = {
            "name": study.name,
            "id": study.pk,
            "label": only and only.name,
            "simulated": study.simulated,
        }
        return fields | {"created_at": self.fields["created_at"].to_representation(study.created_at)}


class DeletingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The study's name, as a guard against a wrong id")


class JobsQuerySerializer(serializers.Serializer[Any]):
    open = serializers.BooleanField(
        default=False, help_text="Only those that are due, running or have failed"
    )


@described(
    get="List your studies.",
    post="Make a study. It starts from the engagement preset, unless it is given a label or labels.",
)
class StudyList(generics.ListCreateAPIView[Study]):
    access = Access.SIGNED_IN
    serializer_class = StudySerializer

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        refuse_undescribed(request)

    def get_queryset(self) -> QuerySet[Study]:
        mine = Study.objects.filter(members__user=researcher(self.request))
        return mine.prefetch_related("labels").order_by("pk")

    def perform_create(self, serializer: Any) -> None:
        sent, labels = serializer.validated_data, None
        if sent.get("label") and "labels" in sent:
            raise InputError("Give either “label” or “labels”.")
        if "labels" in sent:
            labels = [wish.spec for wish in sent["labels"]]
        elif sent.get("label") not in (None, ENGAGEMENT.name):
            labels = [LabelSpec(sent["label"])]
        serializer.instance = create_study(sent["name"], researcher(self.request), labels)


class StudyDetail(StudyAPIView):
    serializer_class = StudySerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Read a study. To rename it, change its settings."""
        return Response(self.get_serializer(self.study).data)

    @extend_schema(parameters=[DeletingSerializer])
    def delete(self, request: Request, **ids: int) -> Response:
        """Delete a study, with all its videos and marks, for good."""
        if validated(DeletingSerializer, request.query_params)["name"] != self.study.name:
            raise InputError("That is not this study's name, so nothing was deleted.")
        delete_study(self.study)
        return Response(status=204)


class JobView(StudyAPIView):
    serializer_class = JobSerializer
    lookup_url_kwarg = "job_id"
    queryset = Job.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.filter(study_id=self.study.pk).order_by("-pk")


@extend_schema(parameters=[JobsQuerySerializer])
class JobList(JobView, generics.ListAPIView[Job]):
    """List the study's background work, newest first."""

    def filter_queryset(self, queryset: Any) -> Any:
        if not validated(JobsQuerySerializer, self.request.query_params)["open"]:
            return queryset
        return (
            queue.needing_attention(self.study.pk)
            .exclude(due_at__gt=timezone.now(), error="")
            .order_by("-pk")
        )


@described(get="Read a job. Ask again until its state is done, failed or cancelled.")
class JobDetail(JobView, generics.RetrieveAPIView[Job]):
    def delete(self, request: Request, **ids: int) -> Response:
        """Cancel a job, or dismiss its failure."""
        if not queue.call_off(self.get_object()):
            raise InputError("This job keeps the results current, so it cannot be cancelled.")
        return Response(status=204)


class JobRetry(JobView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Run a job again."""
        return Response(self.get_serializer(queue.retry(self.get_object())).data, 202)
