from django.urls import path

from annotator.work.coding import api, views

PAGE = "studies/<int:study_id>/coders/"
API = "api/studies/<int:study_id>/"

urlpatterns = [
    path(PAGE, views.coders, name="coders"),
    path(f"{PAGE}me/", views.code_myself, name="code_myself"),
    path(f"{PAGE}duties/", views.change_duties, name="change_duties"),
    path(f"{API}coders/", api.CoderList.as_view(), name="api_coders"),
    path(f"{API}coders/me/", api.OwnerAsCoder.as_view(), name="api_owner_as_coder"),
    path(f"{API}coding/", api.PlanDetail.as_view(), name="api_coding"),
    path(f"{API}coding/share/", api.Sharing.as_view(), name="api_share"),
    path(f"{API}duties/", api.DutyList.as_view(), name="api_duties"),
    path(f"{API}duties/<int:duty_id>/", api.DutyDetail.as_view(), name="api_duty"),
]
