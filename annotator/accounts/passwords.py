"""Django's rules and forms for passwords, in our words."""

from typing import Any

from django.contrib.auth import forms, password_validation
from django.http import HttpRequest

MISMATCH = "The two passwords differ. Type them again."


class LongEnough(password_validation.MinimumLengthValidator):
    def get_error_message(self) -> str:
        return "This is too short. Use at least %(min_length)d characters."


class Uncommon(password_validation.CommonPasswordValidator):
    def get_error_message(self) -> str:
        return "This is too common, so it is easily guessed. Choose another."


class SignInForm(forms.AuthenticationForm):
    error_messages = {"invalid_login": "No account has this email address and password. Check both."}


class NewPasswordForm(forms.PasswordChangeForm):
    error_messages = {
        "password_mismatch": MISMATCH,
        "password_incorrect": "This is not your present password.",
    }


def account_tried(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The account that a sign-in names, in lower case, so that all failed tries count against it."""
    return str((credentials or request.POST).get("username", "")).strip().lower().replace("\0", "")
