from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.models import User
from annotator.web.access import signed_in


def researcher(request: HttpRequest) -> User:
    """The user of a request that an access rule has let through."""
    return cast(User, request.user)


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(no_accounts=not User.objects.exists(), **context)


@signed_in
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    action = request.POST.get("action")
    form = PasswordChangeForm(user, request.POST if action == "password" else None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    form.fields["new_password1"].help_text = form.fields["new_password2"].help_text = ""
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed. Other sessions and your API token have ended.")
        return redirect("account")
    context = {
        "form": form,
        "token": user.new_token() if action == "token" else "",
        "accounts": User.objects.order_by("email") if user.is_admin else [],
    }
    return render(request, "accounts/account.html", context)


@signed_in
@require_POST
def allow_spending(request: HttpRequest, user_id: int) -> HttpResponse:
    if not researcher(request).is_admin:
        raise PermissionDenied("Only this installation's administrator decides who may spend.")
    user = get_object_or_404(User, pk=user_id)
    user.may_spend = request.POST.get("may_spend") == "yes"
    user.save(update_fields=["may_spend"])
    return redirect("account")
