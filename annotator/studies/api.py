from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from annotator.accounts.views import researcher
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.studies.access import StudyAPIView
from annotator.studies.lifecycle import create_study
from annotator.studies.models import Study
from annotator.web.access import Access


class StudySerializer(serializers.ModelSerializer[Study]):
    class Meta:
        model = Study
        read_only_fields = ["id", "label", "simulated", "created_at"]
        fields = ["name", *read_only_fields]


class StudyList(generics.ListCreateAPIView[Study]):
    """Your studies. A new one asks the engagement question until its settings are changed."""

    access = Access.SIGNED_IN
    serializer_class = StudySerializer

    def get_queryset(self) -> QuerySet[Study]:
        return Study.objects.filter(members__user=researcher(self.request)).order_by("pk")

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = create_study(serializer.validated_data["name"], researcher(self.request))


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
