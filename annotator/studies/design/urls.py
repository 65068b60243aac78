from django.urls import include, path

from annotator.studies.design import api, examples_api, views

pages = [
    path("", views.settings, name="settings"),
    path("scheme.json", views.download_scheme, name="download_scheme"),
    path("examples/", views.examples, name="examples"),
    path("examples/from/<int:video_id>/", views.pick_example, name="pick_example"),
    path("examples/<int:example_id>/remove/", views.remove_example, name="remove_example"),
]

routes = [
    path("settings/", api.SettingsDetail.as_view(), name="api_settings"),
    path("scheme/", api.SchemeDetail.as_view(), name="api_scheme"),
    path("scheme/read/", api.SchemeReading.as_view(), name="api_scheme_reading"),
    path("examples/", examples_api.ExampleList.as_view(), name="api_examples"),
    path("examples/<int:example_id>/", examples_api.ExampleDetail.as_view(), name="api_example"),
]
urlpatterns = [
    path("api/studies/<int:study_id>/", include(routes)),
    path("studies/<int:study_id>/settings/", include(pages)),
]
