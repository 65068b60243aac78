from django.urls import path

from annotator.results.gaze import api

GAZE = "api/studies/<int:study_id>/videos/<int:video_id>/gaze"

urlpatterns = [
    path(f"{GAZE}/", api.GazeView.as_view(), name="gaze"),
    path(f"{GAZE}/truth/", api.TrueGazeList.as_view(), name="true_gaze"),
    path(f"{GAZE}/truth/<int:truth_id>/", api.TrueGazeDetail.as_view(), name="true_gaze_file"),
    path(f"{GAZE}/seconds/", api.GazeSeconds.as_view(), name="gaze_seconds"),
    path(f"{GAZE}/thumbnail/", api.GazeThumbnail.as_view(), name="gaze_thumbnail"),
    path(f"{GAZE}/points/", api.GazePoints.as_view(), name="gaze_points"),
]
