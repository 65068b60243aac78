from django.urls import include, path

from annotator.work import api, links, links_api, previews, reference_views, views

for_ticket = [
    path("", views.home, name="annotate"),
    path("stop/", views.stop, name="stop_annotating"),
    path("examples/<int:example_id>", views.example, name="example"),
    path("tasks/<int:assignment_id>/save", api.save, name="task_save"),
    path("tasks/<int:assignment_id>/submit", api.submit, name="task_submit"),
    path("tasks/<int:assignment_id>/report", api.report, name="task_report"),
    path("tasks/<int:assignment_id>/clip", api.clip, name="task_clip"),
    path("list/<int:number>/", views.coder_duty, name="coder_duty"),
    path("videos/<int:video_id>/", views.recorder_video, name="recorder_video"),
    path("videos/<int:video_id>/private/", views.recorder_private, name="recorder_private"),
    path("videos/<int:video_id>/clip", api.recorder_clip, name="recorder_clip"),
    path("videos/<int:video_id>/hide", api.hide, name="recorder_hide"),
]

for_study = [
    path("links/", links.links, name="links"),
    path("links/people/<int:annotator_id>/revoke/", links.revoke_person, name="revoke_person"),
    path("links/people/<int:annotator_id>/erase/", links.erase_person, name="erase_person"),
    path("links/open/<int:link_id>/close/", links.close_open_link, name="close_open_link"),
    path("references/", reference_views.references, name="references"),
    path("references/people/<int:annotator_id>/let-in/", reference_views.let_in, name="let_in"),
    path("settings/preview/", previews.preview_design, name="preview_design"),
]

routes = [
    path("people/", links_api.PersonList.as_view(), name="api_people"),
    path("people/<int:annotator_id>/link/", links_api.PersonLink.as_view(), name="api_person_link"),
    path(
        "people/<int:annotator_id>/identity/", links_api.PersonIdentity.as_view(), name="api_person_identity"
    ),
    path("people/<int:annotator_id>/let-in/", links_api.PersonAdmission.as_view(), name="api_let_in"),
    path("open-links/", links_api.OpenLinkList.as_view(), name="api_open_links"),
    path("open-links/<int:link_id>/", links_api.OpenLinkDetail.as_view(), name="api_open_link"),
    path("problems/", links_api.ProblemList.as_view(), name="api_problems"),
]
urlpatterns = [
    path("api/studies/<int:study_id>/", include(routes)),
    path("open/<str:token>/", views.open_link, name="open_link"),
    path("a/<str:token>/", include(for_ticket)),
    path("studies/<int:study_id>/", include(for_study)),
    path("", include("annotator.work.coding.urls")),
]
