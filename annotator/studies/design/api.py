from copy import copy

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.views import researcher
from annotator.studies.access import OwnerAPIView, StudyAPIView
from annotator.studies.design import serializers
from annotator.studies.design.forms import StudyForm
from annotator.studies.design.labels import save_scheme
from annotator.studies.design.settings import save_design, with_settings
from annotator.studies.design.starting import read_start
from annotator.studies.locking import lock_study
from annotator.web.api import JSONParser
from annotator.web.api_forms import FormSerializer, cleaned
from annotator.web.shown import ChangedError


class SettingsSerializer(FormSerializer):
    form_class = StudyForm


class SettingsDetail(OwnerAPIView):
    """These are the settings of the Settings page, except for the scheme."""

    serializer_class = SettingsSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Read the settings."""
        return Response(self.get_serializer(self.study).data)

    def patch(self, request: Request, **ids: int) -> Response:
        """Change some settings. Videos on which work has begun keep their chunks."""
        sent = self.sent()
        with transaction.atomic():
            lock_study(self.study.pk)
            self.study.refresh_from_db()
            present = self.get_serializer(self.study).data
            typed = cleaned(StudyForm({**present, **sent}, instance=copy(self.study)))
            changes = {name: typed[name] for name in sent if sent[name] != present[name]}
            self.study = with_settings(self.study, changes)
            save_design(self.study)
        return self.get(request)


class SchemeDetail(StudyAPIView):
    serializer_class = serializers.SchemeSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Read the scheme: the study's labels, in order."""
        return Response(serializers.describe_scheme(self.study.scheme))

    @extend_schema(responses={200: serializer_class, 409: None})
    def put(self, request: Request, **ids: int) -> Response:
        """Replace the scheme. A label that is left out is deleted or, if it is in use, retired."""
        sent = self.sent()
        with transaction.atomic():
            lock_study(self.study.pk)
            present = serializers.describe_scheme(self.study.read_scheme())["version"]
            if sent.get("version", present) != present:
                raise ChangedError("The scheme has changed since you read it. Read it again.")
            save_scheme(self.study, sent["labels"])
        return self.get(request)


class SchemeReading(OwnerAPIView):
    """Read the labels of a file, the preset or another study. They are ready for a PUT, and not stored."""

    serializer_class = serializers.SourceSerializer
    parser_classes = (MultiPartParser, JSONParser)

    @extend_schema(responses=serializers.StartSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        start = read_start(researcher(request), **self.sent())
        labels = [label.as_json() for label in start.labels]
        return Response({"labels": labels, "instructions": start.instructions, "notes": start.notes})
