from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from annotator.downloads import lifecycle
from annotator.downloads.models import Download
from annotator.downloads.orders import Order, export_named
from annotator.studies.access import asker, member
from annotator.studies.models import Study


@member
@require_GET
def export(request: HttpRequest, study: Study, what: str) -> HttpResponseBase:
    return _file(request, study, export_named(what))


@member
@require_GET
def result(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    return _file(request, study, name)


def _file(request: HttpRequest, study: Study, what: str) -> HttpResponseBase:
    order = Order.of(lifecycle.member_of(request, study), what, request.GET, for_spreadsheets=True)
    return _answer(study, lifecycle.fulfil(order))


def _answer(study: Study, fetched: HttpResponseBase | lifecycle.DownloadStatus) -> HttpResponseBase:
    return _to_list(study, fetched.download) if isinstance(fetched, lifecycle.DownloadStatus) else fetched


def _to_list(study: Study, awaited: Download) -> HttpResponse:
    """The part after the # tells the page's script which file to download as soon as it is ready."""
    return redirect(f"{reverse('downloads', args=[study.pk])}#download-{awaited.pk}")


@member
@require_GET
def downloads(request: HttpRequest, study: Study) -> HttpResponse:
    statuses = lifecycle.statuses(lifecycle.member_of(request, study))
    rows = [(status, Order.stored_in(status.download).choices()) for status in statuses]
    return render(request, "downloads/list.html", {"study": study, "rows": rows})


@asker
@require_GET
def download_file(request: HttpRequest, study: Study, download_id: int) -> HttpResponseBase:
    status = lifecycle.status_of(lifecycle.member_of(request, study), download_id)
    return _answer(study, lifecycle.fetch(status))


@asker
@require_POST
def steer_download(request: HttpRequest, study: Study, download_id: int) -> HttpResponseBase:
    download = lifecycle.download_of(lifecycle.member_of(request, study), download_id)
    if request.POST.get("action") == "again":
        lifecycle.start(download)
        return _to_list(study, download)
    lifecycle.discard(download.pk)
    return redirect("downloads", study.pk)
