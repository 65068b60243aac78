from django.urls import path

from annotator.results.summaries import views

urlpatterns = [path("studies/<int:study_id>/analyse/", views.analyse, name="analyse")]
