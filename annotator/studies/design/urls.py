from django.urls import include, path

from annotator.studies.design import views

pages = [
    path("", views.settings, name="settings"),
    path("examples/", views.examples, name="examples"),
    path("examples/from/<int:video_id>/", views.pick_example, name="pick_example"),
    path("examples/<int:example_id>/remove/", views.remove_example, name="remove_example"),
]

urlpatterns = [path("studies/<int:study_id>/settings/", include(pages))]
