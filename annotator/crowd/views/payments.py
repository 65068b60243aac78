"""The ledger's page, and its tables to download."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.views import researcher
from annotator.crowd import by_hand, ledger
from annotator.crowd.budget import entries_of, spending
from annotator.crowd.export import decisions_csv
from annotator.crowd.models import Entry
from annotator.crowd.queue import submissions_of
from annotator.crowd.views import acting
from annotator.results.api import attachment
from annotator.studies.access import owner
from annotator.studies.models import Study
from annotator.web.shown import require_shown

PAGE_SIZE = 100
REMEDIES = {
    "done": ledger.mark_done,
    "again": ledger.send_again,
    "as_bonus": ledger.pay_as_bonus,
    "cancel": ledger.cancel,
    "keep_out": ledger.keep_out,
    "reopen": by_hand.reopen,
}


@owner
def entries(request: HttpRequest, study: Study) -> HttpResponse:
    rows = entries_of(study).select_related(
        "submission__recruitment", "submission__ticket__annotator", "author"
    )
    troubled_first = rows.alias(is_troubled=Entry.NEEDS_A_LOOK).order_by("-is_troubled", "-pk")
    page = Paginator(troubled_first, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "crowd/ledger.html", {"study": study, "page": page, "spending": spending(study)})


@owner
@require_POST
def resolve(request: HttpRequest, study: Study, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(entries_of(study), pk=entry_id)
    if remedy := REMEDIES.get(request.POST.get("action", "")):
        with acting(request, study):
            entry.refresh_from_db()
            require_shown(request, entry.state, entry.sent_at, message="That line of the ledger has changed.")
            remedy(entry, researcher(request))
    return redirect("crowd:ledger", study.pk)


@owner
def decisions(request: HttpRequest, study: Study) -> HttpResponse:
    return _download(decisions_csv(submissions_of(study), with_ids="ids" in request.GET))


@owner
@require_POST
def to_pay(request: HttpRequest, study: Study, recruitment_id: int) -> HttpResponse:
    """The list that is paid by hand: downloading it, closing it, or withdrawing it."""
    recruitment, user = get_object_or_404(study.recruitments, pk=recruitment_id), researcher(request)
    with acting(request, study):
        require_shown(request, by_hand.pay_list(recruitment).entry_ids, message="What is owed has changed.")
        match request.POST.get("action"):
            case "paid":
                by_hand.close_list(recruitment, user)
            case "withdraw":
                by_hand.withdraw_list(recruitment, user)
            case _:
                return _download(by_hand.download(recruitment, user))
    return redirect("crowd:recruitment", study.pk, recruitment.pk)


def _download(table: bytes) -> HttpResponse:
    return attachment("decisions.csv", table, "text/csv; charset=utf-8")
