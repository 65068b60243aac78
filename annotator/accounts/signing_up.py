"""The form behind the first-account link and behind invitations."""

from django.contrib.auth import login
from django.contrib.auth.forms import BaseUserCreationForm
from django.http import HttpRequest

from annotator.accounts.models import User
from annotator.accounts.passwords import MISMATCH


class SignUpForm(BaseUserCreationForm):
    error_messages = {"password_mismatch": MISMATCH}

    class Meta:
        model = User
        fields = ["email"]
        error_messages = {"email": {"unique": "This address already has an account. Sign in with it."}}

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.fields["password1"].help_text = "At least 10 characters, and not a common password."
        self.fields["password2"].help_text = ""


def sign_in(request: HttpRequest, user: User) -> None:
    """Sign in a user who has just proved who they are by opening a link."""
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
