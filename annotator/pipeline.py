"""What follows each event. Lower layers announce events, and only this module knows who listens."""

from django.db.models import Model

from annotator.crowd import deletions, submissions
from annotator.crowd import jobs as crowd_jobs
from annotator.crowd.models import Entry, Recruitment
from annotator.dashboard import jobs as dashboard_jobs
from annotator.downloads import jobs as download_jobs
from annotator.downloads.models import Download
from annotator.jobs import upkeep
from annotator.jobs.models import Job
from annotator.results.checking import jobs as checking_jobs
from annotator.results.detection import jobs as detection_jobs
from annotator.results.detection import merging as prediction_merging
from annotator.results.detection.models import TrainedModel
from annotator.results.exchange import imports
from annotator.results.exchange.models import Import
from annotator.results.gaze import jobs as gaze_jobs
from annotator.results.gaze.models import TrueGaze
from annotator.results.highlights import jobs as highlight_jobs
from annotator.results.truth import editing
from annotator.results.truth import jobs as truth_jobs
from annotator.results.truth.models import Correction
from annotator.studies import events
from annotator.studies.faces import jobs as face_jobs
from annotator.studies.faces import reviewing
from annotator.studies.models import Chapter, Upload, Video
from annotator.studies.models.study import Example
from annotator.studies.videos import jobs as video_jobs
from annotator.work import entry, erasing, lengths, merging, people, recorders, references, saving, seats
from annotator.work.coding import duties
from annotator.work.models import Assignment, Problem, Reference, SpotCheck

events.VIDEO_READY.calls(
    truth_jobs.on_video_ready,
    detection_jobs.on_video_ready,
    dashboard_jobs.on_video_ready,
    checking_jobs.on_video_changed,
)
events.VIDEO_RECUT.calls(seats.on_video_recut)
events.LENGTH_CHANGED.calls(lengths.fit_to_length)
events.MARKS_CHANGED.calls(
    truth_jobs.on_marks_changed,
    dashboard_jobs.on_marks_changed,
    checking_jobs.on_video_changed,
)
events.CORRECTED.calls(dashboard_jobs.on_marks_changed, checking_jobs.on_video_changed)
events.PRIVATE_CHANGED.calls(
    references.on_private_changed,
    duties.on_private_changed,
    truth_jobs.on_marks_changed,
    gaze_jobs.on_private_changed,
    download_jobs.on_private_changed,
    dashboard_jobs.on_marks_changed,
    checking_jobs.on_video_changed,
)
events.RECIPE_CHANGED.calls(face_jobs.request_search, highlight_jobs.on_recipe_changed)
events.BLACKED_OUT.calls(reviewing.follow_again, detection_jobs.on_blacked_out)
events.MADE_PUBLIC.calls(saving.on_made_public, editing.on_made_public)
events.STUDY_CHANGED.calls(
    entry.readmit,
    truth_jobs.on_study_changed,
    detection_jobs.on_study_changed,
    dashboard_jobs.on_study_changed,
    checking_jobs.on_study_changed,
    download_jobs.on_study_changed,
)
events.PREDICTED.calls(detection_jobs.on_predicted, checking_jobs.on_study_changed)
events.MERGING_LABELS.calls(editing.on_merging_labels)
events.LABEL_MERGED.calls(
    merging.on_label_merged,
    prediction_merging.on_label_merged,
    editing.on_label_merged,
)
erasing.IDENTITY_ERASED.calls(
    deletions.refuse_erasure,
    deletions.forget_id,
    imports.on_identity_erased,
)
events.RENAMING_RECORDER.calls(recorders.follow_name)
events.REPLACING_LINKS.calls(people.replace_links)
events.DELETING_VIDEO.calls(
    submissions.on_deleting_video,
    detection_jobs.on_deleting_video,
    checking_jobs.on_video_changed,
)
events.DELETING_STUDY.calls(deletions.refuse_deletion, download_jobs.on_study_changed)

# The fields into which a name may have been typed, for `work.erasing`.
# Each tuple has the lookup that leads to the row's study, and then the fields.
TYPED_TEXT: dict[type[Model], tuple[str, ...]] = {
    Job: ("study_id", "title", "error"),
    Video: ("study", "warnings"),
    Chapter: ("video__study", "name"),
    Upload: ("study", "name", "refusal"),
    Example: ("study", "caption"),
    Assignment: ("video__study", "marks", "review_reason"),
    Problem: ("assignment__video__study", "text"),
    Reference: ("chunk__video__study", "marks"),
    SpotCheck: ("video__study", "marks"),
    Correction: ("video__study", "marks"),
    TrainedModel: ("study", "uploaded_as"),
    TrueGaze: ("video__study", "name"),
    Import: ("study", "file_names"),
    Entry: ("submission__recruitment__study", "message", "note"),
    Recruitment: ("study", "trouble", "refusal"),
    Download: ("member__study", "query"),
}

# The jobs that recur, and their periods in seconds.
PERIODIC = {
    upkeep.TIDY: 3600,
    video_jobs.EXPIRE_UPLOADS: 3600,
    crowd_jobs.POLL: 60,
    download_jobs.PURGE: 60,
}
