from django.urls import include, path

from annotator.studies.members import api, views

routes = [
    path("members/", api.MemberList.as_view(), name="api_members"),
    path("members/<int:member_id>/", api.MemberDetail.as_view(), name="api_member"),
    path("invitations/", api.InvitationList.as_view(), name="api_invitations"),
    path("invitations/<int:invitation_id>/", api.InvitationDetail.as_view(), name="api_invitation"),
]
urlpatterns = [
    path("api/studies/<int:study_id>/", include(routes)),
    path("welcome/<slug:token>/", views.first_account, name="first_account"),
    path("invitation/<slug:token>/", views.invitation, name="invitation"),
    path("studies/<int:study_id>/members/", views.members, name="members"),
    path("studies/<int:study_id>/members/<int:member_id>/remove/", views.remove_member, name="remove_member"),
    path("studies/<int:study_id>/members/<int:member_id>/role/", views.set_role, name="set_role"),
    path(
        "studies/<int:study_id>/invitations/<int:invitation_id>/revoke/",
        views.revoke_invitation,
        name="revoke_invitation",
    ),
]
