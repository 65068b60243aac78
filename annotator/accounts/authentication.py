from rest_framework.authentication import TokenAuthentication

from annotator.accounts.models import User
from annotator.web.errors import BadTokenError


class PersonalToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = User.objects.with_token(key)
        if user is None:
            raise BadTokenError
        if user.token_suspended:
            raise BadTokenError(
                "This token was restored from a backup, and is suspended until an owner resumes your study. "
                "You can make a new one on your account page."
            )
        return user, None
