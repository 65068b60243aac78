"""Who may use a study's pages and API. To anyone else, a study does not exist."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from annotator.studies.models import Member, Study
from annotator.studies.restored.links import has_followed_link
from annotator.web.access import Access, with_access
from annotator.web.api import refuse_read_only_changes, refuse_unknown_fields
from annotator.web.api_typos import refuse_undescribed
from annotator.web.errors import is_api

PageView = Callable[..., HttpResponseBase]


def admit(request: HttpRequest, study_id: int, access: Access) -> Study:
    """The study, if the rule lets this request in. Sets `request.is_owner`, which templates read."""
    members = Member.objects.select_related("study")
    membership = get_object_or_404(members, study_id=study_id, user_id=request.user.pk)
    request.is_owner = membership.role == Member.Role.OWNER  # type: ignore[attr-defined]
    is_for_viewers = access is Access.ASKER or (access is Access.MEMBER and request.method in SAFE_METHODS)
    if not (is_owner(request) or is_for_viewers):
        raise PermissionDenied("Only the study's owners can do this.")
    restored_to = membership.study.restored_to
    if not is_owner(request) or ("Authorization" in request.headers and is_api(request)):
        require_running(restored_to)
    elif restored_to and not has_followed_link(request, restored_to):
        raise PermissionDenied(
            "This study has been restored from a backup. To resume it, first open the link that "
            "“linger serve” prints when it starts. Whoever runs the server can send it to you."
        )
    return membership.study


def require_running(restored_to: datetime | None) -> None:
    """Refuse a restored study that has not been resumed. Signed-in owners are exempt."""
    if restored_to:
        raise PermissionDenied(
            "This study has been restored from a backup, and is paused until its owner resumes it. "
            "Please try again later."
        )


def is_owner(request: HttpRequest) -> bool:
    return getattr(request, "is_owner", False)


def _page_rule(access: Access) -> Callable[[PageView], PageView]:
    def protect(view: PageView) -> PageView:
        @login_required
        @wraps(view)
        def protected(request: HttpRequest, study_id: int, **parameters: Any) -> HttpResponseBase:
            return view(request, admit(request, study_id, access), **parameters)

        return with_access(access)(protected)

    return protect


# These decorators pass the view the study itself, in place of the URL's `study_id`.
member = _page_rule(Access.MEMBER)
asker = _page_rule(Access.ASKER)
owner = _page_rule(Access.OWNER)


class StudyAPIView(GenericAPIView[Any]):
    """The base of routes under /api/studies/<study_id>/. Handlers find `self.study`."""

    access = Access.MEMBER
    study: Study

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.study = admit(request, kwargs["study_id"], self.access)
        refuse_undescribed(request)

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        serializer = super().get_serializer(*args, **kwargs)
        if "data" in kwargs:
            refuse_unknown_fields(serializer, kwargs["data"])
            if serializer.instance is not None:
                refuse_read_only_changes(serializer, kwargs["data"])
        return serializer

    def sent(self) -> Any:
        """The request's body, validated by the view's serializer."""
        serializer = self.get_serializer(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


class OwnerAPIView(StudyAPIView):
    access = Access.OWNER
