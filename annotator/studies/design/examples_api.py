from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.studies.access import OwnerAPIView
from annotator.studies.design.examples import add_example, delete_example
from annotator.studies.design.forms import ExampleForm
from annotator.studies.models import Video
from annotator.studies.models.study import Example
from annotator.web.api import id_field
from annotator.web.api_docs import described
from annotator.web.api_forms import cleaned


class ExampleSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    video = id_field(source="video_id")
    start_ms = serializers.IntegerField(help_text="Both ends are rounded outward to whole seconds")
    end_ms = serializers.IntegerField()
    caption = serializers.CharField(help_text="Empty while the example reaches into private time")
    label = serializers.CharField(  # type: ignore[assignment]
        source="label.key", default=None, allow_null=True, help_text="A label's key; null for all"
    )

    def to_representation(self, example: Example) -> dict[str, Any]:
        return super().to_representation(example) | ({"caption": ""} if example.is_private else {})


class ExampleView(OwnerAPIView):
    serializer_class = ExampleSerializer
    lookup_url_kwarg = "example_id"
    queryset = Example.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Example]:
        return self.study.examples.select_related("label", "video")


@described(get="List the examples.")
class ExampleList(ExampleView, generics.ListAPIView[Example]):
    """An example is a short clip that annotators see with the instructions."""

    def post(self, request: Request, **ids: int) -> Response:
        """Add an example. A job cuts its clip."""
        sent = self.sent()
        video = get_object_or_404(self.study.videos, pk=sent["video_id"], state=Video.State.READY)
        cleaned(form := ExampleForm(sent | {"label": sent["label"]["key"]}, video))
        add_example(form.example)
        return Response(self.get_serializer(form.example).data, status=201)


@described(delete="Remove an example.")
class ExampleDetail(ExampleView, generics.DestroyAPIView[Example]):
    """Its video stays as it is."""

    def perform_destroy(self, instance: Example) -> None:
        delete_example(instance)
