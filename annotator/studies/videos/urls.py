from django.urls import path

from annotator.studies.videos import api, thumbnails, views, waveforms

PAGE = "studies/<int:study_id>/videos/"
API = "api/studies/<int:study_id>/"

urlpatterns = [
    path(PAGE, views.videos, name="videos"),
    path(f"{PAGE}join/", views.join, name="join_videos"),
    path(f"{PAGE}<int:video_id>/private/", views.private, name="video_private"),
    path(f"{PAGE}<int:video_id>/delete/", views.delete, name="video_delete"),
    path(f"{PAGE}<int:video_id>/thumbnail/", thumbnails.thumbnail, name="video_thumbnail"),
    path("waveforms/<token>/", waveforms.waveform, name="waveform"),
    path(f"{API}videos/", api.VideoList.as_view(), name="api_videos"),
    path(f"{API}videos/<int:video_id>/", api.VideoDetail.as_view(), name="api_video"),
    path(f"{API}videos/<int:video_id>/clip/", api.VideoClip.as_view(), name="api_video_clip"),
    path(f"{API}videos/<int:video_id>/private/", api.VideoPrivate.as_view(), name="api_video_private"),
    path(f"{API}videos/<int:video_id>/preparation/", api.VideoPreparation.as_view(), name="api_preparation"),
    path(f"{API}recordings/", api.RecordingList.as_view(), name="api_recordings"),
    path(f"{API}uploads/", api.UploadList.as_view(), name="api_uploads"),
    path(f"{API}uploads/<int:upload_id>/", api.UploadDetail.as_view(), name="api_upload"),
    path(f"{API}uploads/<int:upload_id>/check/", api.UploadCheck.as_view(), name="api_upload_check"),
]
