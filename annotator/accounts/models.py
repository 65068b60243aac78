import hashlib
import secrets

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())

    def with_token(self, token: str) -> "User | None":
        return self.filter(token_hash=_hashed(token)).first()


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    is_admin = models.BooleanField(default=False, help_text="Runs this installation: the first account.")
    may_spend = models.BooleanField(
        default=False, help_text="May pay a crowd from this installation's accounts."
    )
    token_hash = models.CharField(max_length=64, blank=True, db_index=True)
    # Restored from a backup, so it may have been replaced since.
    token_suspended = models.BooleanField(default=False)

    objects = UserManager()

    USERNAME_FIELD = "email"

    def clean(self) -> None:
        self.email = self.email.lower()

    def set_password(self, raw_password: str | None) -> None:
        super().set_password(raw_password)
        self.token_hash = ""  # whoever knew the old password could have made the token

    def has_token(self, token: str) -> bool:
        return self.token_hash == _hashed(token)

    def new_token(self, token: str = "") -> str:
        """Replace the personal API token. Only its hash is kept, so it can be shown just this once."""
        token = token or secrets.token_urlsafe(32)
        self.token_hash, self.token_suspended = _hashed(token), False
        self.save(update_fields=["token_hash", "token_suspended"])
        return token


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
