from django.urls import include, path

from annotator.studies import api, views
from annotator.studies.restored.views import restore_link, resume
from annotator.studies.videos import details_api

urlpatterns = [
    path("", views.studies, name="studies"),
    path("studies/<int:study_id>/delete/", views.delete, name="delete_study"),
    path("studies/<int:study_id>/jobs/", views.jobs, name="jobs"),
    path("studies/<int:study_id>/jobs/<int:job_id>/", views.steer_job, name="steer_job"),
    path("studies/<int:study_id>/resume/", resume, name="resume_study"),
    path("restored/<slug:token>/", restore_link, name="restore_link"),
    path("api/studies/", api.StudyList.as_view(), name="api_studies"),
    path("api/studies/<int:study_id>/", api.StudyDetail.as_view(), name="api_study"),
    path("api/studies/<int:study_id>/jobs/", api.JobList.as_view(), name="api_jobs"),
    path("api/studies/<int:study_id>/jobs/<int:job_id>/", api.JobDetail.as_view(), name="api_job"),
    path("api/studies/<int:study_id>/jobs/<int:job_id>/retry/", api.JobRetry.as_view(), name="api_job_retry"),
    path("api/studies/<int:study_id>/columns/", details_api.ColumnList.as_view(), name="api_columns"),
    path(
        "api/studies/<int:study_id>/columns/<path:name>/",
        details_api.ColumnDetail.as_view(),
        name="api_column",
    ),
    path(
        "api/studies/<int:study_id>/videos/table/", details_api.VideoTable.as_view(), name="api_video_table"
    ),
    path(
        "api/studies/<int:study_id>/videos/<int:video_id>/chunks/",
        details_api.ChunkList.as_view(),
        name="api_chunks",
    ),
    path("", include("annotator.studies.members.urls")),
    path("", include("annotator.studies.videos.urls")),
    path("", include("annotator.studies.design.urls")),
    path("", include("annotator.studies.faces.urls")),
]
