"""Annotators, their links and their reports, for scripts."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.studies.access import OwnerAPIView
from annotator.studies.faces.guards import require_blur_choice
from annotator.web.api import validated
from annotator.web.api_docs import described
from annotator.web.api_forms import FormSerializer, cleaned
from annotator.web.links import shareable_url
from annotator.work import arrivals, entry, links, people
from annotator.work.erasing import erase_identity
from annotator.work.models import Annotator, OpenLink, Problem
from annotator.work.tokens import open_link_path
from engine.errors import InputError
from engine.formats.values import name_key


class PersonSerializer(serializers.ModelSerializer[Annotator]):
    name = serializers.CharField(source="identity", help_text="As you gave it; only owners see it")
    pseudonym = serializers.CharField(source="name", help_text="Their name in results")
    link = serializers.SerializerMethodField(help_text="Null if they have none that works")

    class Meta:
        model = Annotator
        fields = ["id", "name", "pseudonym", "recorder", "is_coder", "excluded", "failed_test", "link"]

    def get_link(self, person: Annotator) -> str | None:
        return links.personal_url(self.context["request"], person) or None


class NewLinkSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(required=False, help_text="Of an annotator")
    recorder = serializers.CharField(required=False, help_text="Or of someone who recorded videos")


class OpenLinkSerializer(FormSerializer):
    form_class = links.OpenForm
    id = serializers.IntegerField(read_only=True)
    link = serializers.SerializerMethodField(help_text="Null once it is closed")
    admitted = serializers.SerializerMethodField()

    def get_link(self, link: OpenLink) -> str | None:
        return None if link.revoked_at else shareable_url(self.context["request"], open_link_path(link))

    def get_admitted(self, link: OpenLink) -> int:
        return arrivals.admitted(link)


class ClosingSerializer(serializers.Serializer[Any]):
    everyone = serializers.BooleanField(default=False, help_text="Also end the links of all who came by it")


class ProblemSerializer(serializers.ModelSerializer[Problem]):
    annotator = serializers.CharField(source="assignment.annotator.name")
    video = serializers.CharField(source="assignment.video.name")

    class Meta:
        model = Problem
        fields = ["id", "created_at", "annotator", "video", "text"]


class PersonView(OwnerAPIView):
    serializer_class = PersonSerializer
    lookup_url_kwarg = "annotator_id"
    queryset = Annotator.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Annotator]:
        return links.people_with_links(self.study)


@described(get="List everyone who marks, with their links.")
class PersonList(PersonView, generics.ListAPIView[Annotator]):
    """A personal link is all that someone needs to work. Send it to them alone."""

    @extend_schema(request=NewLinkSerializer, responses={201: PersonSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Make a personal link. Naming someone again gives the same link or, after revoking, a new one."""
        sent = validated(NewLinkSerializer, request.data)
        if len(sent) != 1:
            raise InputError("Give either “name” or “recorder”.")
        if "recorder" in sent:
            people.ensure_links(self.study, **cleaned(links.RecorderForm(sent, self.study)))
            person = self.get_queryset().filter(recorder=sent["recorder"]).last()
        else:
            [name] = cleaned(links.PersonalForm({"names": " ".join(sent["name"].splitlines())}))["names"]
            people.ensure_links(self.study, [name])
            person = next(
                annotator
                for annotator in self.get_queryset()
                if name_key(annotator.identity) == name_key(name)
            )
        return Response(self.get_serializer(person).data, status=201)


class PersonLink(PersonView):
    def delete(self, request: Request, **ids: int) -> Response:
        """Revoke a person's link. Their marks stay."""
        people.revoke(self.study, self.get_object().tickets.all())
        return Response(status=204)


class PersonIdentity(PersonView):
    def delete(self, request: Request, **ids: int) -> Response:
        """Erase who a person is, for good. Their marks stay, under the pseudonym."""
        erase_identity(self.get_object())
        return Response(status=204)


class PersonAdmission(PersonView):
    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        """Let a person in, whatever their score in the entry test."""
        entry.let_in(person := self.get_object())
        return Response(self.get_serializer(person).data)


class OpenLinkView(OwnerAPIView):
    serializer_class = OpenLinkSerializer
    lookup_url_kwarg = "link_id"
    queryset = OpenLink.objects.none()

    def get_queryset(self) -> QuerySet[OpenLink]:
        return self.study.open_links.order_by("pk")


@described(get="List the open links.", post="Make an open link.")
class OpenLinkList(OpenLinkView, generics.ListCreateAPIView[OpenLink]):
    """An open link lets anybody become an annotator, up to its cap."""

    def perform_create(self, serializer: Any) -> None:
        usual = {name: field.initial for name, field in links.OpenForm.base_fields.items()}
        terms = cleaned(links.OpenForm(usual | serializer.validated_data))
        require_blur_choice(self.study)
        serializer.instance = self.study.open_links.create(**terms)


class OpenLinkDetail(OpenLinkView):
    @extend_schema(parameters=[ClosingSerializer])
    def delete(self, request: Request, **ids: int) -> Response:
        """Close an open link."""
        people.close_open_link(self.get_object(), **validated(ClosingSerializer, request.query_params))
        return Response(status=204)


class ProblemList(OwnerAPIView, generics.ListAPIView[Problem]):
    """List the problems that annotators have reported, newest first."""

    serializer_class = ProblemSerializer
    queryset = Problem.objects.none()

    def get_queryset(self) -> QuerySet[Problem]:
        return links.problems_of(self.study)
