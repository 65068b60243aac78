from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.views import LoginView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.models import User
from annotator.accounts.passwords import NewPasswordForm, SignInForm
from annotator.web.access import signed_in
from annotator.web.held_forms import HELD, offer_again
from annotator.web.once import repeat_key
from annotator.web.shown import require_shown


def researcher(request: HttpRequest) -> User:
    """The signed-in user. Call this only in a view whose access rule requires one."""
    return cast(User, request.user)


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        held = self.request.POST.get(HELD)
        return super().get_context_data(no_accounts=not User.objects.exists(), held=held, **context)

    def form_valid(self, form: Any) -> HttpResponse:
        onward = super().form_valid(form)
        held = self.request.POST.get(HELD)
        return offer_again(self.request, held) if held else onward


@signed_in
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    action = request.POST.get("action")
    form = NewPasswordForm(user, request.POST if action == "password" else None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    form.fields["new_password1"].help_text = form.fields["new_password2"].help_text = ""
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed. Other sessions and your API token have ended.")
        return redirect("account")
    context = {
        "form": form,
        "token": _new_token(request) if action == "token" else "",
        "accounts": User.objects.order_by("email") if user.is_admin else [],
    }
    return render(request, "accounts/account.html", context)


def _new_token(request: HttpRequest) -> str:
    """The token is derived from the submitted form, so a double click or a reload shows the same one."""
    user, key = researcher(request), repeat_key(request)
    token = salted_hmac("API token", f"{user.pk} {key}", algorithm="sha256").hexdigest() if key else ""
    if not user.has_token(token):
        require_shown(request, user.token_hash, message="Your token has changed since this page was loaded.")
    return user.new_token(token)


@signed_in
@require_POST
def allow_spending(request: HttpRequest, user_id: int) -> HttpResponse:
    if not researcher(request).is_admin:
        raise PermissionDenied("Only this installation's administrator decides who may spend.")
    user = get_object_or_404(User, pk=user_id)
    user.may_spend = request.POST.get("may_spend") == "yes"
    user.save(update_fields=["may_spend"])
    return redirect("account")
