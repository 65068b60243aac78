from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.accounts import views
from annotator.web.access import public
from annotator.web.middleware import frees_space

urlpatterns = [
    path("sign-in/", public(frees_space(views.SignIn.as_view())), name="sign_in"),
    path("sign-out/", public(LogoutView.as_view()), name="sign_out"),
    path("account/", views.account, name="account"),
    path("accounts/<int:user_id>/spending/", views.allow_spending, name="allow_spending"),
]
