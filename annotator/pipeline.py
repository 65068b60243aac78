"""Which work follows which event. A lower layer announces; only this table knows who listens."""

from annotator.jobs.events import Event

FOLLOWS = {
    Event.VIDEO_READY: [
        "annotator.results.truth.jobs:on_video_ready",
        "annotator.results.detection.jobs:on_video_ready",
        "annotator.dashboard.jobs:on_video_ready",
    ],
    Event.MARKS_CHANGED: [
        "annotator.results.truth.jobs:on_marks_changed",
        "annotator.dashboard.jobs:on_marks_changed",
    ],
    Event.CORRECTED: ["annotator.dashboard.jobs:on_marks_changed"],
    Event.PRIVATE_CHANGED: [
        "annotator.results.truth.jobs:on_marks_changed",
        "annotator.studies.design.examples:on_private_changed",
        "annotator.results.gaze.jobs:on_private_changed",
        "annotator.results.highlights.jobs:on_private_changed",
        "annotator.dashboard.jobs:on_marks_changed",
    ],
    Event.STUDY_CHANGED: [
        "annotator.work.references:readmit",
        "annotator.results.truth.jobs:on_study_changed",
        "annotator.dashboard.jobs:on_study_changed",
    ],
    Event.LABEL_MERGED: [
        "annotator.work.merging:on_label_merged",
    ],
    Event.IDENTITY_ERASED: [
        "annotator.crowd.guards:refuse_erasure",
        "annotator.crowd.erasure:forget_id",
        "annotator.results.detection.erasure:on_identity_erased",
        "annotator.results.exchange.imports:on_identity_erased",
    ],
    Event.DELETING_VIDEO: [
        "annotator.crowd.submissions:on_deleting_video",
        "annotator.results.detection.erasure:on_deleting_video",
    ],
    Event.DELETING_STUDY: [
        "annotator.crowd.guards:refuse_deletion",
        "annotator.results.detection.erasure:on_deleting_study",
    ],
}

# The jobs that recur, and their periods in seconds.
PERIODIC = {
    "annotator.jobs.upkeep:TIDY": 3600,
    "annotator.studies.videos.jobs:EXPIRE_UPLOADS": 3600,
    "annotator.crowd.jobs:POLL": 60,
}
