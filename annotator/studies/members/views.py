from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from annotator.accounts.models import User
from annotator.accounts.signing_up import SignUpForm, sign_in
from annotator.studies.access import owner
from annotator.studies.members import joining
from annotator.studies.models import Member, Study
from annotator.web.access import token_holder
from annotator.web.errors import GoneError
from annotator.web.links import shareable_url


@token_holder
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    expected = joining.first_account_token()
    if not expected or not constant_time_compare(token, expected):
        raise GoneError("This link makes the first account, and works only once. Sign in instead.")
    form = SignUpForm(request)
    if form.is_valid():
        user = form.save(commit=False)
        joining.create_first_account(user)
        sign_in(request, user)
        return redirect("studies")
    return render(request, "accounts/sign_up.html", {"form": form})


@token_holder
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    offer = joining.open_invitations().filter(token=token).first()
    if offer is None:
        raise GoneError("This invitation was used or has expired. Ask the study's owner for another.")
    form = SignUpForm(request)
    known = request.user if isinstance(request.user, User) else None
    if request.method == "POST" and (known or form.is_valid()):
        user = known or form.save(commit=False)
        joining.accept(offer, user)
        sign_in(request, user)
        return redirect("overview", offer.study_id)
    return render(request, "accounts/sign_up.html", {"form": form, "invitation": offer})


@owner
def members(request: HttpRequest, study: Study) -> HttpResponse:
    if (role := request.POST.get("role")) in Member.Role.values:
        joining.invite(study, role)
        return redirect("members", study.pk)
    invitations = [
        (offer, shareable_url(request, reverse("invitation", args=[offer.token])))
        for offer in joining.open_invitations().filter(study=study).order_by("-pk")
    ]
    people = study.members.select_related("user").order_by("role", "user__email")
    return render(
        request, "studies/members.html", {"study": study, "members": people, "invitations": invitations}
    )


@owner
@require_POST
def remove_member(request: HttpRequest, study: Study, member_id: int) -> HttpResponse:
    leaving = get_object_or_404(study.members, pk=member_id)
    joining.remove(leaving)
    return redirect("studies") if leaving.user_id == request.user.pk else redirect("members", study.pk)


@owner
@require_POST
def revoke_invitation(request: HttpRequest, study: Study, invitation_id: int) -> HttpResponse:
    get_object_or_404(study.invitations, pk=invitation_id).delete()
    return redirect("members", study.pk)
