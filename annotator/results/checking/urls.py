from django.urls import path

from annotator.results.checking import api, views

PAGE = "studies/<int:study_id>/check/"
API = "api/studies/<int:study_id>/"
LINK = "a/<str:token>/check/"

urlpatterns = [
    path(PAGE, views.checking, name="checking"),
    path(f"{PAGE}stretches/", views.check, name="check"),
    path(f"{API}checking/", api.CheckingDetail.as_view(), name="api_checking"),
    path(f"{API}checks/next/", api.NextStretches.as_view(), name="api_next_checks"),
    path(f"{API}checks/<int:check_id>/", api.CheckDetail.as_view(), name="api_check"),
    path(LINK, views.coder_page, name="coder_checks"),
    path(f"{LINK}next", api.coder_next, name="coder_next_checks"),
    path(f"{LINK}<int:check_id>", api.coder_check, name="coder_check"),
]
