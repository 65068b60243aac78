"""How every API route reads and pages."""

import json
from collections.abc import Collection, Mapping
from io import BytesIO
from typing import IO, Any

import orjson
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import QueryDict
from rest_framework import pagination, parsers, renderers, serializers
from rest_framework.exceptions import NotFound, ParseError

from annotator.web.errors import GoneError
from engine.errors import InputError


class Pages(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def paginate_queryset(self, *args: Any, **options: Any) -> Any:
        try:
            return super().paginate_queryset(*args, **options)
        except NotFound:
            raise GoneError("The list has no such page. Follow `next` until it is null.") from None


def refuse_unknown_fields(serializer: Any, data: object, also: Collection[str] = ()) -> None:
    """Refuse unknown fields.

    DRF would ignore them, so a misspelt name would seem to work. Fields that a GET returned may be sent back.
    """
    known = [name for name in serializer.fields if name not in also]
    sent = data.keys() - {"csrfmiddlewaretoken"} if isinstance(data, Mapping) else ()
    if unknown := sorted(name[:100] for name in sent if name not in known):
        taken = ", ".join(name for name in known if not serializer.fields[name].read_only)
        raise serializers.ValidationError({unknown[0]: [f"This cannot be set here. These can: {taken}."]})


def refuse_read_only_changes(serializer: Any, data: object) -> None:
    """Refuse a change to a read-only field, which DRF would silently ignore."""
    present = serializer.to_representation(serializer.instance)
    for name, value in data.items() if isinstance(data, Mapping) else ():
        is_fixed = name in present and serializer.fields[name].read_only and isinstance(value, str | int)
        if is_fixed and value != present[name]:
            raise serializers.ValidationError({name: ["This cannot be changed here. Leave it out."]})


def validated(serializer_class: type[serializers.BaseSerializer[Any]], data: Any) -> Any:
    serializer = serializer_class(data=data)
    is_query = isinstance(data, QueryDict) and all(isinstance(value, str) for value in data.values())
    if not is_query:  # a query string also has paging and cache-busting parameters
        refuse_unknown_fields(serializer, data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1, **options)


class JSONParser(parsers.JSONParser):
    """DRF's parser, with limits on size and nesting."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        if len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig
        try:
            data = super().parse(BytesIO(body), media_type, parser_context)
            # Fails on a lone surrogate, which cannot be stored or sent back.
            json.dumps(data, ensure_ascii=False).encode()
        except ParseError as error:
            line = getattr(error.__context__, "lineno", None)
            raise InputError(
                f"The request is not valid JSON{f', at line {line}' if line else ''}."
            ) from error
        except RecursionError as error:
            raise InputError("This JSON is nested too deeply.") from error
        except UnicodeEncodeError as error:
            raise InputError("This JSON holds half of a surrogate pair, which is not text.") from error
        return data


class JSONRenderer(renderers.JSONRenderer):
    """Writes a page of marks several times as fast as DRF's. DRF still spells dates and other types."""

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        options = orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATETIME
        return b"" if data is None else orjson.dumps(data, self.encoder_class().default, options)
