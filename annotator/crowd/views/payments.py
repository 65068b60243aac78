"""The ledger's page, and its table to download."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotator.accounts.views import researcher
from annotator.crowd import ledger
from annotator.crowd.budget import entries_of, spending
from annotator.crowd.export import decisions_csv
from annotator.crowd.forms import SeenForm, posted
from annotator.crowd.models import Entry
from annotator.crowd.queue import submissions_of
from annotator.crowd.views import refusal_shown
from annotator.studies.access import owner
from annotator.studies.models import Study

PAGE_SIZE = 100
REMEDIES = {
    "done": ledger.mark_done,
    "again": ledger.send_again,
    "as_bonus": ledger.pay_as_bonus,
    "cancel": ledger.cancel,
}


@owner
def entries(request: HttpRequest, study: Study) -> HttpResponse:
    rows = entries_of(study).select_related(
        "submission__recruitment", "submission__ticket__annotator", "author"
    )
    troubled_first = rows.alias(is_troubled=Q(state__in=Entry.TROUBLED)).order_by("-is_troubled", "-pk")
    page = Paginator(troubled_first, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "crowd/ledger.html", {"study": study, "page": page, "spending": spending(study)})


@owner
@require_POST
def resolve(request: HttpRequest, study: Study, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(entries_of(study), pk=entry_id)
    if remedy := REMEDIES.get(request.POST.get("action", "")):
        with refusal_shown(request):
            remedy(entry, researcher(request))
    return redirect("crowd:ledger", study.pk)


@owner
def decisions(request: HttpRequest, study: Study) -> HttpResponse:
    return _download(decisions_csv(submissions_of(study), with_ids="ids" in request.GET))


@owner
@require_POST
def to_pay(request: HttpRequest, study: Study, recruitment_id: int) -> HttpResponse:
    """Holds just the entries that the page's "I have paid these" would close."""
    recruitment = get_object_or_404(study.recruitments, pk=recruitment_id)
    last_entry_id = posted(SeenForm, request)["last_entry_id"]
    unsent = ledger.due_entries(recruitment).filter(pk__lte=last_entry_id)
    owed = submissions_of(study).filter(pk__in=unsent.values("submission"))
    return _download(decisions_csv(owed, with_ids=True, last_entry_id=last_entry_id))


def _download(table: bytes) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, "decisions.csv")}
    return HttpResponse(table, content_type="text/csv; charset=utf-8", headers=headers)
