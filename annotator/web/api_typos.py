"""Refusing fields and parameters that the API does not describe, so that a typo is not silently ignored.

This applies only to scripts. Linger's own pages send extra fields, and a browser may add to an address.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request

from annotator.web.api import Pages, refuse_unknown_fields
from engine.errors import InputError


def refuse_undescribed(request: Request) -> None:
    view: Any = request.resolver_match and request.resolver_match.func
    method = str(request.method)
    is_described = method not in ("HEAD", "OPTIONS") and hasattr(view.cls, method.lower())
    if "Authorization" not in request.headers or not is_described:
        return
    names, body = _description(view, method)
    paging = (Pages.page_query_param, Pages.page_size_query_param)
    if unknown := request.query_params.keys() - {*names, *paging}:
        taken = f"It takes: {', '.join(names)}." if names else "Leave it out."
        raise InputError(f"This address does not take “{min(unknown)[:100]}”. {taken}")
    if body is not None and request.content_type.startswith("application/json"):
        _refuse_within(deepcopy(body), request.data)  # threads must not share a serializer


@cache
def _description(view: Callable[..., Any], method: str) -> tuple[list[str], Any]:
    """The names of an operation's query parameters, and the serializer of its body."""
    generator = SchemaGenerator()  # keep it in a variable: the schema holds only a weak reference to it
    schema, names = generator.create_view(view, method).schema, []
    schema.method = method
    for parameter in schema.get_override_parameters():
        if not isinstance(parameter, OpenApiParameter):
            names += parameter().fields
        elif parameter.location == OpenApiParameter.QUERY:
            names.append(parameter.name)
    body = schema.get_request_serializer() if method in ("POST", "PUT", "PATCH") else None
    return names, body() if isinstance(body, type) else body


def _refuse_within(field: Any, data: object) -> None:
    """Refuse unknown fields at any depth. Values of the wrong type are left for the serializer to report."""
    parts: list[tuple[Any, Any, object]] = []
    if isinstance(field, serializers.Serializer) and isinstance(data, Mapping):
        refuse_unknown_fields(field, data)
        parts = [(name, child, data[name]) for name, child in field.fields.items() if name in data]
    elif hasattr(field, "child") and isinstance(data, list | Mapping):
        items = data.items() if isinstance(data, Mapping) else enumerate(data)
        parts = [(key, field.child, value) for key, value in items]
    for key, child, value in parts:
        try:
            if isinstance(value, list | Mapping) and not child.read_only:
                _refuse_within(child, value)
        except serializers.ValidationError as error:
            raise serializers.ValidationError({key: error.detail}) from None
