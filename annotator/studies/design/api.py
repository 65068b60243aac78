from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.views import researcher
from annotator.studies.access import StudyAPIView
from annotator.studies.design import serializers
from annotator.studies.design.labels import save_scheme
from annotator.studies.design.starting import read_start
from annotator.studies.locking import lock_study
from annotator.web.access import Access
from annotator.web.api import JSONParser
from annotator.web.shown import ChangedError


class SchemeDetail(StudyAPIView):
    """The study's labels, in order. One that a PUT leaves out is deleted or, if it is in use, retired."""

    serializer_class = serializers.SchemeSerializer

    def get(self, request: Request, **ids: int) -> Response:
        return Response(serializers.describe_scheme(self.study.scheme))

    @extend_schema(responses={200: serializer_class, 409: None})
    def put(self, request: Request, **ids: int) -> Response:
        serializer = self.get_serializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        sent = serializer.validated_data
        with transaction.atomic():
            lock_study(self.study.pk)
            present = serializers.describe_scheme(self.study.read_scheme())["version"]
            if sent.get("version", present) != present:
                raise ChangedError("The scheme has changed since you read it. Read it again.")
            save_scheme(self.study, sent["labels"])
        return self.get(request)


class SchemeReading(StudyAPIView):
    """The labels of a file, the preset or another study, ready for a PUT. This changes nothing."""

    access = Access.OWNER
    serializer_class = serializers.SourceSerializer
    parser_classes = (MultiPartParser, JSONParser)

    @extend_schema(responses=serializers.StartSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        serializer = self.get_serializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        start = read_start(researcher(request), **serializer.validated_data)
        labels = [label.as_json() for label in start.labels]
        return Response({"labels": labels, "instructions": start.instructions, "notes": start.notes})
