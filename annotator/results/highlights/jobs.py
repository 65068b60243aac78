from annotator.studies.models import Video


def on_private_changed(video: Video) -> None: ...
