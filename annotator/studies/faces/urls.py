from django.urls import path

from annotator.studies.faces import api, views

API = "api/studies/<int:study_id>/videos/<int:video_id>/faces/"

urlpatterns = [
    path("studies/<int:study_id>/faces/", views.choose, name="choose_blurring"),
    path("studies/<int:study_id>/videos/<int:video_id>/faces/", views.review, name="video_faces"),
    path(API, api.VideoFaces.as_view(), name="api_faces"),
    path(f"{API}paths/", api.FacePaths.as_view(), name="api_face_paths"),
    path(f"{API}found/<int:found_id>/", api.FoundBoxDetail.as_view(), name="api_found_box"),
    path(f"{API}drawn/", api.DrawnBoxList.as_view(), name="api_drawn_boxes"),
    path(f"{API}drawn/<int:drawn_id>/", api.DrawnBoxDetail.as_view(), name="api_drawn_box"),
]
