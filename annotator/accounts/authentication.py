from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotator.accounts.models import User


class PersonalToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = User.objects.with_token(key)
        if user is None:
            raise AuthenticationFailed("This token is not valid. Make a new one on your account page.")
        return user, None
