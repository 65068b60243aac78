"""The API's description: its groups, and a title and the rights for each operation."""

import re
from collections.abc import Callable
from inspect import cleandoc
from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema, extend_schema_view

from annotator.web.access import Access
from annotator.web.api_groups import group_of


def described(**by_method: str) -> Callable[[Any], Any]:
    """Describe the methods that a generic view inherits, which have no docstring of their own."""
    return extend_schema_view(**{name: extend_schema(description=text) for name, text in by_method.items()})


class Schema(AutoSchema):
    """The first sentence of a method's docstring is its title. Its view's docstring applies to it too."""

    def get_tags(self) -> list[str]:
        return [group_of(type(self.view).__module__)]

    def get_operation(self, *args: Any, **options: Any) -> Any:
        if operation := super().get_operation(*args, **options):
            of_method, shared = operation.get("description", ""), cleandoc(type(self.view).__doc__ or "")
            title, *rest = re.split(r"(?<=\.)\s+", of_method, maxsplit=1)
            operation["summary"] = " ".join(title.split()).removesuffix(".")
            parts = [*rest, shared * (shared != of_method), self._rights()]
            operation["description"] = "\n\n".join(filter(None, parts))
        return operation

    def _rights(self) -> str:
        if (access := getattr(self.view, "access", None)) is Access.SIGNED_IN:
            return "For anyone with an account."
        if access is Access.ASKER:
            return "For the member who asked for the file."
        is_open = access is Access.MEMBER and self.method == "GET"
        return "For the study's owners and viewers." if is_open else "For the study's owners only."
