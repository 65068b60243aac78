from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.views import researcher
from annotator.studies.access import OwnerAPIView
from annotator.studies.members import joining, roles
from annotator.studies.models import Invitation, Member
from annotator.web.api import validated
from annotator.web.api_docs import described
from annotator.web.links import shareable_url


class SteppingDownSerializer(serializers.Serializer[Any]):
    replace_links = serializers.BooleanField(
        default=False, write_only=True, help_text="If they were an owner, end the links that they could copy"
    )


class MemberSerializer(SteppingDownSerializer):
    id = serializers.IntegerField(read_only=True)
    email = serializers.CharField(source="user.email", read_only=True)
    role = serializers.ChoiceField(Member.Role.choices)


class InvitationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    role = serializers.ChoiceField(Member.Role.choices)
    link = serializers.SerializerMethodField(help_text="Null if another owner made it")
    expires_at = serializers.DateTimeField(read_only=True)

    def get_link(self, invitation: Invitation) -> str | None:
        request = self.context["request"]
        member = invitation.study.members.get(user=request.user.pk)
        if not roles.invitations_seen_by(member).contains(invitation):
            return None
        return shareable_url(request, reverse("invitation", args=[invitation.token]))


class MemberView(OwnerAPIView):
    serializer_class = MemberSerializer
    lookup_url_kwarg = "member_id"
    queryset = Member.objects.none()  # tells the schema which model this is

    def get_queryset(self) -> QuerySet[Member]:
        return self.study.members.select_related("user").order_by("pk")


@described(get="List the members. To add one, make an invitation.")
class MemberList(MemberView, generics.ListAPIView[Member]):
    """Viewers read. Owners also change."""


class MemberDetail(MemberView):
    """The last owner must stay one."""

    def patch(self, request: Request, **ids: int) -> Response:
        """Change a member's role."""
        roles.change_role(self.get_object(), **self.sent())
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(parameters=[SteppingDownSerializer])
    def delete(self, request: Request, **ids: int) -> Response:
        """Remove a member."""
        roles.change_role(self.get_object(), None, **validated(SteppingDownSerializer, request.query_params))
        return Response(status=204)


class InvitationView(OwnerAPIView):
    serializer_class = InvitationSerializer
    lookup_url_kwarg = "invitation_id"
    queryset = Invitation.objects.none()

    def get_queryset(self) -> QuerySet[Invitation]:
        return joining.open_invitations().filter(study=self.study).select_related("study").order_by("pk")


@described(
    get="List the open invitations.", post="Make an invitation. Linger sends no mail: pass on its link."
)
class InvitationList(InvitationView, generics.ListCreateAPIView[Invitation]):
    """Each lets one person join, within a week."""

    def perform_create(self, serializer: Any) -> None:
        role = serializer.validated_data["role"]
        serializer.instance = joining.invite(self.study, role, researcher(self.request))


@described(delete="Revoke an invitation.")
class InvitationDetail(InvitationView, generics.DestroyAPIView[Invitation]):
    """Its link stops working."""
