"""Which work follows which event. A lower layer announces; only this table knows who listens."""

from annotator.jobs.events import Event

FOLLOWS = {
    Event.VIDEO_READY: [
        "annotator.results.truth.jobs:on_video_ready",
        "annotator.results.detection.jobs:on_video_ready",
        "annotator.dashboard.jobs:on_video_ready",
        "annotator.results.checking.jobs:on_video_changed",
    ],
    Event.VIDEO_RECUT: ["annotator.work.places:on_video_recut"],
    Event.LENGTH_CHANGED: ["annotator.work.lengths:fit_to_length"],
    Event.MARKS_CHANGED: [
        "annotator.results.truth.jobs:on_marks_changed",
        "annotator.dashboard.jobs:on_marks_changed",
        "annotator.results.checking.jobs:on_video_changed",
    ],
    Event.CORRECTED: [
        "annotator.dashboard.jobs:on_marks_changed",
        "annotator.results.checking.jobs:on_video_changed",
    ],
    Event.PRIVATE_CHANGED: [
        "annotator.work.references:on_private_changed",
        "annotator.results.truth.jobs:on_marks_changed",
        "annotator.results.gaze.jobs:on_private_changed",
        "annotator.dashboard.jobs:on_marks_changed",
        "annotator.results.checking.jobs:on_video_changed",
    ],
    Event.RECIPE_CHANGED: [
        "annotator.studies.faces.jobs:request_search",
        "annotator.results.highlights.jobs:on_recipe_changed",
    ],
    Event.BLACKED_OUT: [
        "annotator.studies.faces.reviewing:follow_again",
        "annotator.results.detection.jobs:on_blacked_out",
    ],
    Event.MADE_PUBLIC: [
        "annotator.work.saving:on_made_public",
        "annotator.results.truth.editing:on_made_public",
    ],
    Event.STUDY_CHANGED: [
        "annotator.work.entry:readmit",
        "annotator.results.truth.jobs:on_study_changed",
        "annotator.results.detection.jobs:on_study_changed",
        "annotator.dashboard.jobs:on_study_changed",
        "annotator.results.checking.jobs:on_study_changed",
    ],
    Event.PREDICTED: [
        "annotator.results.detection.jobs:on_predicted",
        "annotator.results.checking.jobs:on_study_changed",
    ],
    Event.LABEL_MERGED: [
        "annotator.work.merging:on_label_merged",
        "annotator.results.detection.jobs:on_label_merged",
        "annotator.results.truth.editing:on_label_merged",
    ],
    Event.IDENTITY_ERASED: [
        "annotator.crowd.guards:refuse_erasure",
        "annotator.crowd.erasure:forget_id",
        "annotator.results.exchange.imports:on_identity_erased",
    ],
    Event.RENAMING_RECORDER: ["annotator.work.recorders:follow_name"],
    Event.REPLACING_LINKS: ["annotator.work.people:replace_links"],
    Event.DELETING_VIDEO: [
        "annotator.crowd.submissions:on_deleting_video",
        "annotator.results.detection.jobs:on_deleting_video",
        "annotator.results.checking.jobs:on_video_changed",
    ],
    Event.DELETING_STUDY: [
        "annotator.crowd.guards:refuse_deletion",
    ],
}

# Where a name may have been typed, for `work.erasing`: each model's way to its study, then its fields.
TYPED_TEXT = {
    "jobs.Job": ("study_id", "title", "error"),
    "studies.Video": ("study", "warnings"),
    "studies.Chapter": ("video__study", "name"),
    "studies.Upload": ("study", "name", "refusal"),
    "studies.Example": ("study", "caption"),
    "work.Assignment": ("video__study", "marks", "review_reason"),
    "work.Problem": ("assignment__video__study", "text"),
    "work.Reference": ("chunk__video__study", "marks"),
    "work.SpotCheck": ("video__study", "marks"),
    "truth.Correction": ("video__study", "marks"),
    "detection.TrainedModel": ("study", "uploaded_as"),
    "gaze.TrueGaze": ("video__study", "name"),
    "exchange.Import": ("study", "file_names"),
    "crowd.Entry": ("submission__recruitment__study", "message", "note"),
    "crowd.Recruitment": ("study", "trouble", "refusal"),
}

# The jobs that recur, and their periods in seconds.
PERIODIC = {
    "annotator.jobs.upkeep:TIDY": 3600,
    "annotator.studies.videos.jobs:EXPIRE_UPLOADS": 3600,
    "annotator.crowd.jobs:POLL": 60,
}
