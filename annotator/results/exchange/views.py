from codecs import BOM_UTF8
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_GET
from rest_framework.serializers import Serializer

from annotator.results.exchange import exports, imports, serializers
from annotator.results.exchange.models import Import
from annotator.results.exchange.reading import MAX_IMPORT_BYTES
from annotator.studies.access import is_owner, member, owner
from annotator.studies.models import Study
from engine.errors import InputError
from engine.formats.registry import WRITERS
from engine.formats.source import MB

IMPORTS_A_PAGE = 20


@member
def files(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        try:
            options = _fields(serializers.LabelFilesSerializer, {"files": request.FILES.getlist("files")})
            batch = imports.start_import(study, options.pop("files"), options)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("files", study.pk)
        return redirect("import", study.pk, batch.pk)
    history = study.imports.defer("references") if is_owner(request) else study.imports.none()
    context = {
        "study": study,
        "offers": exports.offers(study),
        "writers": WRITERS,
        "videos": study.videos.values("pk", "name"),
        "imports": Paginator(history, IMPORTS_A_PAGE).get_page(request.GET.get("page")),
        "max_mb": MAX_IMPORT_BYTES // MB,
        "min_length_s": f"{study.min_interval_ms / 1000:g}",
    }
    return render(request, "exchange/files.html", context)


@member
@require_GET
def download(request: HttpRequest, study: Study, what: str) -> HttpResponse:
    query = _fields(serializers.ExportQuerySerializer, request.GET)
    response = exports.export_response(request, study, what, **query)
    if response["Content-Type"].startswith("text/csv") and not response.content.isascii():
        response.content = BOM_UTF8 + response.content  # without it, Excel garbles accents
    return response


@owner
def import_page(request: HttpRequest, study: Study, import_id: int) -> HttpResponse:
    batch = get_object_or_404(study.imports, pk=import_id)
    if request.method == "POST":
        try:
            _act(request, batch)
        except InputError as error:
            messages.error(request, str(error))
    elif batch.state == Import.State.PREVIEW:
        context = {"study": study, "batch": batch, "videos": study.videos.values_list("name", flat=True)}
        return render(request, "exchange/preview.html", context)
    if study.imports.filter(pk=import_id, state=Import.State.PREVIEW).exists():
        return redirect("import", study.pk, import_id)
    return redirect("files", study.pk)


def _act(request: HttpRequest, batch: Import) -> None:
    match request.POST.get("action"):
        case "read":
            imports.read_again(batch, _fields(serializers.ImportOptionsSerializer, request.POST))
        case "discard":
            imports.discard(batch)
        case "confirm":
            imports.confirm(batch)
            count = batch.preview["intervals"]
            messages.success(request, f"Imported {count:,} interval{pluralize(count)}.")
        case "undo":
            imports.undo(batch)
            messages.success(request, "The import is undone.")


def _fields(serializer_class: type[Serializer[Any]], data: Any) -> Any:
    """A form's fields, checked by the same rules as in the API."""
    serializer = serializer_class(data=data)
    if serializer.is_valid():
        return serializer.validated_data
    name, errors = next(iter(serializer.errors.items()))
    while not isinstance(errors, str):  # a list's errors are nested by place
        errors = next(iter(errors.values())) if isinstance(errors, dict) else errors[0]
    raise InputError(f"{name.capitalize()}: {errors}")
