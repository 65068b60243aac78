from django.urls import include, path

from annotator.studies.design import api, views

pages = [
    path("", views.settings, name="settings"),
    path("scheme.json", views.download_scheme, name="download_scheme"),
    path("examples/", views.examples, name="examples"),
    path("examples/from/<int:video_id>/", views.pick_example, name="pick_example"),
    path("examples/<int:example_id>/remove/", views.remove_example, name="remove_example"),
]

urlpatterns = [
    path("studies/<int:study_id>/settings/", include(pages)),
    path("api/studies/<int:study_id>/scheme/", api.SchemeDetail.as_view(), name="api_scheme"),
    path("api/studies/<int:study_id>/scheme/read/", api.SchemeReading.as_view(), name="api_scheme_reading"),
]
