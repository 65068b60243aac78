from django.urls import path

from annotator.results.highlights.api import VideoHighlights

urlpatterns = [
    path(
        "api/studies/<int:study_id>/videos/<int:video_id>/highlights/",
        VideoHighlights.as_view(),
        name="api_highlights",
    )
]
