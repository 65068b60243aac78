from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from annotator.downloads import asking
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
    order = Order.of(asking.member_of(request, study), what, request.GET, for_spreadsheets=True)
    file = order.plan()
    return asking.small_file(file) if file.is_small else _large_file(study, asking.ask(order, file.title))


def _large_file(study: Study, status: asking.Status) -> HttpResponseBase:
    if isinstance(fetched := asking.fetch(status), asking.Status):
        return _to_list(study, status.download)
    return fetched


def _to_list(study: Study, awaited: Download) -> HttpResponse:
    """The part after the # tells the page's script which file to download as soon as it is ready."""
    return redirect(f"{reverse('downloads', args=[study.pk])}#download-{awaited.pk}")


@member
@require_GET
def downloads(request: HttpRequest, study: Study) -> HttpResponse:
    statuses = asking.statuses(asking.member_of(request, study))
    rows = [(status, Order.stored_in(status.download).choices()) for status in statuses]
    return render(request, "downloads/list.html", {"study": study, "rows": rows})


@asker
@require_GET
def download_file(request: HttpRequest, study: Study, download_id: int) -> HttpResponseBase:
    return _large_file(study, asking.status_of(asking.member_of(request, study), download_id))


@asker
@require_POST
def steer_download(request: HttpRequest, study: Study, download_id: int) -> HttpResponseBase:
    download = asking.download_of(asking.member_of(request, study), download_id)
    if request.POST.get("action") == "again":
        asking.start(download)
        return _to_list(study, download)
    asking.discard(download.pk)
    return redirect("downloads", study.pk)
