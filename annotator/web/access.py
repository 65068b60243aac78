"""Every route declares who may use it, as its view's `access`. A test checks each declaration."""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_required

AnyView = TypeVar("AnyView", bound=Callable[..., Any])


class Access(Enum):
    PUBLIC = "anyone"
    TOKEN = "whoever holds the signed token in the URL or header, which the view checks"
    SIGNED_IN = "any researcher"
    MEMBER = "the study's members read; its owners also write"
    ASKER = "the member who asked for it, who may write even as a viewer; the view checks whose it is"
    OWNER = "the study's owners"


def with_access(access: Access) -> Callable[[AnyView], AnyView]:
    def mark(view: AnyView) -> AnyView:
        view.access = access  # type: ignore[attr-defined]
        return view

    return mark


public = with_access(Access.PUBLIC)
token_holder = with_access(Access.TOKEN)


def signed_in(view: AnyView) -> AnyView:
    return with_access(Access.SIGNED_IN)(login_required(view))
