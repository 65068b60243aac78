from typing import TYPE_CHECKING

from annotator.jobs.queue import JobKind, Unloaded
from annotator.studies.models import Study, Video

if TYPE_CHECKING:
    from annotator.dashboard import motion, search
else:
    motion = Unloaded("annotator.dashboard.motion")
    search = Unloaded("annotator.dashboard.search")

MEASURE_MOTION = JobKind(motion.measure, "Drawing the motion")
INDEX_VIDEO = JobKind(search.index_video, "Indexing descriptions")
INDEX_STUDY = JobKind(search.index_study, "Indexing descriptions")
INDEX_DELAY_S = 2  # changes that arrive together share one run


def on_video_ready(video: Video) -> None:
    MEASURE_MOTION.request(video.study_id, subject=video.name, video_id=video.pk)


def on_marks_changed(video: Video) -> None:
    INDEX_VIDEO.request(video.study_id, subject=video.name, delay_s=INDEX_DELAY_S, video_id=video.pk)


def on_study_changed(study: Study) -> None:
    INDEX_STUDY.request(study.pk, delay_s=INDEX_DELAY_S, study=study.pk)
