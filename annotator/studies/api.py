from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from annotator.accounts.views import researcher
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.studies.access import StudyAPIView
from annotator.studies.design.serializers import labels_field
from annotator.studies.lifecycle import create_study
from annotator.studies.models import Scheme, Study
from annotator.studies.models.study import ENGAGEMENT
from annotator.web.access import Access
from annotator.web.api import refuse_unknown_fields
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


class StudyList(generics.ListCreateAPIView[Study]):
    """Your studies. A new one starts from the engagement preset, unless it is given a label or labels."""

    access = Access.SIGNED_IN
    serializer_class = StudySerializer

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


class JobView(StudyAPIView):
    serializer_class = JobSerializer
    lookup_url_kwarg = "job_id"
    queryset = Job.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.filter(study_id=self.study.pk).order_by("-pk")


class JobList(JobView, generics.ListAPIView[Job]):
    """The study's background work, newest first."""


class JobDetail(JobView, generics.RetrieveAPIView[Job]):
    """One job. Ask again until its state is done, failed or cancelled."""
