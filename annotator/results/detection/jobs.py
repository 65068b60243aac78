from annotator.studies.models import Video


def on_video_ready(video: Video) -> None: ...
