from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from annotator.accounts.models import User
from annotator.accounts.signing_up import SignUpForm, sign_in
from annotator.accounts.views import researcher
from annotator.studies.access import owner, require_running
from annotator.studies.members import joining, roles
from annotator.studies.models import Member, Study
from annotator.web.access import token_holder
from annotator.web.errors import GoneError
from annotator.web.links import shareable_url
from annotator.web.shown import require_shown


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
    require_running(offer.study.restored_to)
    form = SignUpForm(request)
    known = request.user if isinstance(request.user, User) else None
    if request.method == "POST" and (known or form.is_valid()):
        user = known or form.save(commit=False)
        joining.accept(offer, user)
        sign_in(request, user)
        return redirect("overview", offer.study_id)
    context = {"form": form, "invitation": offer, "is_in": known and joining.already_has_role(known, offer)}
    return render(request, "accounts/sign_up.html", context)


@owner
def members(request: HttpRequest, study: Study) -> HttpResponse:
    if (role := request.POST.get("role")) in Member.Role.values:
        joining.invite(study, role, researcher(request))
        return redirect("members", study.pk)
    people = study.members.select_related("user").order_by("role", "user__email")
    invitations = roles.invitations_seen_by(people.get(user=request.user.pk))
    urls = {
        offer.pk: shareable_url(request, reverse("invitation", args=[offer.token])) for offer in invitations
    }
    offers = joining.open_invitations().filter(study=study).select_related("made_by").order_by("-pk")
    context = {
        "study": study,
        "members": people,
        "has_one_owner": people.filter(role=Member.Role.OWNER).count() == 1,
        "invitations": [(offer, urls.get(offer.pk)) for offer in offers],
    }
    return render(request, "studies/members.html", context)


@owner
def remove_member(request: HttpRequest, study: Study, member_id: int) -> HttpResponse:
    return _change_role(request, _member(study, member_id), None)


@owner
def set_role(request: HttpRequest, study: Study, member_id: int) -> HttpResponse:
    role = Member.Role.OWNER if request.POST.get("role") == Member.Role.OWNER else Member.Role.VIEWER
    return _change_role(request, _member(study, member_id), role)


def _member(study: Study, member_id: int) -> Member:
    if member := study.members.filter(pk=member_id).first():
        return member
    raise GoneError("This person is no longer a member of the study.")


def _change_role(request: HttpRequest, member: Member, role: str | None) -> HttpResponse:
    """A GET shows a confirmation, which asks whether to replace the links that the owner has seen."""
    study, invitations = member.study, roles.invitations_seen_by(member).count()
    was_owner = member.role == Member.Role.OWNER
    if request.method != "POST":
        context = {"study": study, "member": member, "stays": bool(role), "invitations": invitations}
        return (
            render(request, "studies/step_down.html", context) if was_owner else redirect("members", study.pk)
        )
    require_shown(request, member.role, message=f"The role of {member.user.email} has changed meanwhile.")
    roles.change_role(member, role, replace_links := "replace_links" in request.POST)
    now = {None: "no longer a member", "viewer": "now a viewer", "owner": "now an owner"}[role]
    messages.success(request, f"{member.user.email} is {now}.")
    if member.user_id == request.user.pk:
        return redirect("studies")
    if was_owner and role != Member.Role.OWNER and invitations:
        messages.warning(request, "The invitations that they could copy have new links. Send those again.")
    if was_owner and replace_links:
        messages.warning(request, "The annotators’ links are replaced. Send out the new ones from Links.")
    return redirect("members", study.pk)


@owner
@require_POST
def revoke_invitation(request: HttpRequest, study: Study, invitation_id: int) -> HttpResponse:
    if not study.invitations.filter(pk=invitation_id).exists():
        raise GoneError("This invitation has been used or revoked already. Members shows who has joined.")
    study.invitations.filter(pk=invitation_id).delete()
    return redirect("members", study.pk)
