from django.urls import include, path

from annotator.downloads import api, views

pages = [
    path("files/exports/<str:what>/", views.export, name="download"),
    path("analyse/summary.csv", views.result, {"name": "summary"}, name="summary_csv"),
    path("analyse/transitions.csv", views.result, {"name": "transitions"}, name="transitions_csv"),
    path("report/file/", views.result, {"name": "report"}, name="report_file"),
    path("files/downloads/", views.downloads, name="downloads"),
    path("files/downloads/<int:download_id>/", views.steer_download, name="steer_download"),
    path("files/downloads/<int:download_id>/file/", views.download_file, name="download_file"),
]
routes = [
    path("exports/<str:what>/", api.Export.as_view(), name="api_export"),
    path("summary/", api.Summary.as_view(), name="api_summary"),
    path("transitions/", api.TransitionTable.as_view(), name="api_transitions"),
    path("report/", api.ReportFile.as_view(), name="api_report"),
    path("downloads/", api.DownloadList.as_view(), name="api_downloads"),
    path("downloads/<int:download_id>/", api.DownloadDetail.as_view(), name="api_download"),
    path("downloads/<int:download_id>/file/", api.DownloadFile.as_view(), name="api_download_file"),
]
urlpatterns = [
    path("studies/<int:study_id>/", include(pages)),
    path("api/studies/<int:study_id>/", include(routes)),
]
