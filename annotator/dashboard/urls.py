from django.urls import include, path

from annotator.dashboard import api, views

pages = [
    path("", views.overview, name="overview"),
    path("timelines/", views.timelines, name="timelines"),
    path("timelines/<int:video_id>/", views.timeline, name="timeline"),
    path("report/", views.report, name="report"),
]
routes = [path("videos/<int:video_id>/timeline/", api.TimelineView.as_view(), name="api_timeline")]
urlpatterns = [
    path("studies/<int:study_id>/", include(pages)),
    path("api/studies/<int:study_id>/", include(routes)),
]
