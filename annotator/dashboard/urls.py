from django.urls import path

from annotator.dashboard import views

urlpatterns = [path("studies/<int:study_id>/", views.overview, name="overview")]
