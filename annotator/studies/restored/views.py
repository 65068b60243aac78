from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.studies.access import owner
from annotator.studies.models import Study
from annotator.studies.restored import links, suspension
from annotator.web.access import token_holder
from annotator.web.errors import GoneError
from annotator.web.shown import posted_ids


@token_holder
def restore_link(request: HttpRequest, token: str) -> HttpResponse:
    if not links.follow_link(request, token):
        raise GoneError("This link leads to no study that waits to be resumed. Sign in as usual.")
    return redirect("studies")


@owner
def resume(request: HttpRequest, study: Study) -> HttpResponse:
    if not study.restored_to:
        messages.info(request, "This study is running. It has nothing to resume.")
    elif request.method == "POST":
        suspension.resume(study, posted_ids(request, "held"), posted_ids(request, "revoked"))
        messages.success(request, "The study is running again.")
    else:
        context = {
            "study": study,
            "videos": study.videos.filter(held_by_restore=True),
            "tokens": suspension.suspended_tokens(study).order_by("email"),
            "members": study.members.select_related("user").order_by("user__email"),
            "linked": study.annotators.filter(tickets__isnull=False, tickets__revoked_at=None).distinct(),
            "open_links": study.open_links.filter(revoked_at=None),
        }
        return render(request, "studies/resume.html", context)
    return redirect("overview", study.pk)
