from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.accounts import views
from annotator.web.access import public

urlpatterns = [
    path("sign-in/", public(views.SignIn.as_view()), name="sign_in"),
    path("sign-out/", public(LogoutView.as_view()), name="sign_out"),
    path("account/", views.account, name="account"),
    path("accounts/<int:user_id>/spending/", views.allow_spending, name="allow_spending"),
]
