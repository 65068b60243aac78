from django.urls import path

from annotator.results.summaries import api, views

urlpatterns = [
    path("studies/<int:study_id>/analyse/", views.analyse, name="analyse"),
    path("studies/<int:study_id>/analyse/summary.csv", views.summary, name="summary_csv"),
    path("studies/<int:study_id>/analyse/transitions.csv", views.transitions, name="transitions_csv"),
    path("api/studies/<int:study_id>/summary/", api.Summary.as_view(), name="api_summary"),
    path("api/studies/<int:study_id>/transitions/", api.TransitionTable.as_view(), name="api_transitions"),
]
