"""When two labels are merged, the marks that are stored under one go to the other."""

from collections.abc import Mapping

from annotator.studies.models import Label
from annotator.work import references
from annotator.work.marks import relabelled
from annotator.work.models import Assignment, Reference, SpotCheck
from engine.intervals import NO_TIME, Intervals


def apply_merges(
    row: Assignment | Reference | SpotCheck, merges: Mapping[str, str], private: Intervals
) -> bool:
    """Move the row's marks to the labels that they were merged into.

    Returns whether anything changed. Whoever looked for either label counts as having looked for the merged
    one.
    """
    merged = [key for key in row.labels if key in merges]
    for key in merged:
        row.marks = relabelled(row.marks, key, merges[key], private)
    row.labels = list(dict.fromkeys(merges.get(key, key) for key in row.labels))
    return bool(merged)


def on_label_merged(label: Label) -> None:
    """Relabel stored marks.

    Drafts are relabelled only when submitted, as a browser may still use the old key.
    """
    merges = label.study.scheme.merges
    submitted = Assignment.objects.filter(video__study=label.study_id, state=Assignment.State.SUBMITTED)
    checks = SpotCheck.objects.filter(video__study=label.study_id)
    private = {video.pk: video.private for video in label.study.videos.all()}
    for rows in (Reference.objects.filter(chunk__video__study=label.study_id), submitted, checks):
        for row in rows.iterator():
            # A reference has no answers to hide.
            if apply_merges(row, merges, NO_TIME if isinstance(row, Reference) else private[row.video_id]):
                row.save(update_fields=["labels", "marks"])
    references.rescore(submitted)
