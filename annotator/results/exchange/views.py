import shlex
from csv import writer
from io import StringIO

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from rest_framework.serializers import ValidationError

from annotator.results.exchange import exports, forms, imports, serializers
from annotator.results.exchange.jobs import open_jobs
from annotator.results.exchange.models import Import
from annotator.results.exchange.uploads import MAX_IMPORT_BYTES, MAX_IMPORT_FILES
from annotator.studies.access import is_owner, member, owner
from annotator.studies.models import Study
from annotator.web.api import validated
from annotator.web.errors import GoneError, explain
from annotator.web.shown import require_shown
from engine.errors import InputError
from engine.formats.input_file import MB
from engine.formats.registry import WRITERS

IMPORTS_A_PAGE = 20


@member
def files(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        try:
            sent = validated(serializers.LabelFilesSerializer, {"files": request.FILES.getlist("files")})
            batch = imports.start_import(study, sent["files"], {}, imports.PAGE_WAITS_FOR_BYTES)
        except (InputError, ValidationError) as error:
            _tell(request, error)
            return redirect("files", study.pk)
        return redirect("import", study.pk, batch.pk)
    history = study.imports.defer("references") if is_owner(request) else study.imports.none()
    page = Paginator(history, IMPORTS_A_PAGE).get_page(request.GET.get("page"))
    jobs = open_jobs([batch.pk for batch in page])
    context = {
        "study": study,
        "offers": exports.offers(study),
        "writers": WRITERS,
        "videos": study.videos.values("pk", "name"),
        "page": page,
        "imports": [(batch, jobs.get(batch.pk)) for batch in page],
        "max_mb": MAX_IMPORT_BYTES // MB,
        "max_files": MAX_IMPORT_FILES,
        "command": _consensus_command(study),
    }
    return render(request, "exchange/files.html", context)


def _consensus_command(study: Study) -> str:
    words = ["linger", "consensus", "MARKS.csv", "--videos", "VIDEOS.csv", "--rule", study.consensus_rule]
    for group in study.scheme.groups.values():
        writer(names := StringIO(), lineterminator="").writerow(label.name for label in group)
        words += ["--exclusive", names.getvalue()]
    return shlex.join(words)


@owner
def import_page(request: HttpRequest, study: Study, import_id: int) -> HttpResponse:
    if not (batch := study.imports.filter(pk=import_id).first()):
        raise GoneError("This import is gone. It was discarded, or its preview was over a day old.")
    if request.method == "POST":
        try:
            _act(request, batch)
        except (InputError, ValidationError) as error:
            _tell(request, error)
        if study.imports.filter(pk=import_id, state=Import.State.PREVIEW).exists():
            return redirect("import", study.pk, import_id)
        return redirect("files", study.pk)
    context = {
        "study": study,
        "batch": batch,
        "job": open_jobs([batch.pk]).get(batch.pk),
        "videos": list(study.videos.values_list("name", flat=True)),
        **forms.rows_of(batch),
    }
    return render(request, "exchange/preview.html", context)


def _act(request: HttpRequest, batch: Import) -> None:
    action = request.POST.get("action")
    if action == "discard":
        if not imports.discard(batch):
            raise InputError("These files were imported meanwhile. To take them back, undo the import.")
    elif action == "undo":
        imports.undo(batch)
        messages.success(request, "The import is undone.")
    elif batch.state != Import.State.PREVIEW:
        raise InputError("These files have been imported already.")
    else:
        require_shown(
            request, batch.options, batch.preview, message="The preview has changed since you saw it."
        )
        options = forms.options_in(request.POST, batch)
        if action == "confirm" and options == batch.options:
            _confirm(request, batch)
            return
        imports.read_again(batch, options)
        if action == "confirm":
            messages.warning(
                request, "You changed the options, so nothing is imported yet. Check the new preview."
            )


def _confirm(request: HttpRequest, batch: Import) -> None:
    imports.confirm(batch)
    if batch.state == Import.State.DONE:
        intervals, points = batch.preview["intervals"], batch.preview["points"]
        counts = [f"{intervals:,} interval{pluralize(intervals)}"] * bool(intervals or not points)
        counts += [f"{points:,} point{pluralize(points)}"] * bool(points)
        messages.success(request, f"Imported {' and '.join(counts)}.")


def _tell(request: HttpRequest, error: Exception) -> None:
    if explained := explain(error):
        messages.error(request, explained[1])
