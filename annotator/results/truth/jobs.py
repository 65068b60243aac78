from annotator.studies.models import Study, Video


def on_marks_changed(video: Video) -> None: ...


def on_study_changed(study: Study) -> None: ...
