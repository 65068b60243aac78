"""What the researcher marks by hand: corrections, and the references of chunks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotator.results.truth.models import Correction
from annotator.results.truth.queries import current_truth, stored_marks
from annotator.results.truth.wanted import reset_wanted
from annotator.studies import events
from annotator.studies.locking import lock_study
from annotator.studies.models import Chunk, Label, Video
from annotator.studies.models.label import Scheme
from annotator.web.shown import ChangedError
from annotator.work import entry, references
from annotator.work.counting import submitted
from annotator.work.marks import Origin, StoredMark, read_marks, relabelled
from annotator.work.models import Reference
from annotator.work.privacy import extent, keep_hidden
from annotator.work.spans import time_by_label, to_labelled_spans
from engine.errors import InputError
from engine.intervals import NO_TIME, Interval, Intervals

Spans = Sequence[Mapping[str, Any]]


@transaction.atomic
def save_correction(
    video: Video, stretches: Spans, marks: Spans, version: int | None = None, settled: Spans | None = None
) -> Correction:
    """Replace the video's correction. A given `version` must match the stored one.

    A stretch that names no label is corrected for all that are in use. What was `settled` stays so
    unless it is given, for as long as it is corrected.
    """
    lock_study(video.study_id)
    video.refresh_from_db(fields=["private_stretches"])
    scheme, whole = video.study.read_scheme(), Interval(0, video.duration_ms)
    overruled = _read_stretches(stretches, scheme, whole)
    sent = read_marks(marks, [label.spec for label in scheme], whole, Origin.RESEARCHER)
    if not all(_is_inside(mark, overruled) for mark in sent):
        raise InputError("Each corrected mark must lie inside a corrected stretch of its label.")
    correction, _ = Correction.objects.get_or_create(video=video)
    kept = keep_hidden(sent, [mark for mark in correction.marks if _is_inside(mark, overruled)], video)
    decided = (
        time_by_label(correction.settled) if settled is None else _read_stretches(settled, scheme, whole)
    )
    stored = correction.time_by_label, correction.marks, correction.settled
    if stored == (overruled, kept, _spans_within(decided, overruled)):
        return correction  # probably a repeat of a request whose response was lost
    if version not in (None, correction.version):
        raise ChangedError(
            "This video's corrected marks have changed since the page showed them. Reload the page."
        )
    scheme.use(overruled)
    _store(correction, overruled, kept, decided)
    events.CORRECTED.announce(video)
    return correction


def on_made_public(video: Video) -> None:
    """Make open correction pages stale.

    They lack the marks that are public again, and would overwrite them.
    """
    Correction.objects.filter(video=video).update(version=F("version") + 1)


def on_merging_labels(labels: Sequence[Label]) -> None:
    """Where only some of these labels were corrected, the truth of the others joins the correction.

    Without it, the merged label's correction would overrule marks that the researcher never touched.
    """
    keys = [label.key for label in labels if label.used]
    videos = labels[0].study.videos.exclude(correction=None).select_related("correction")
    truths = current_truth(videos)
    for video in videos:
        overruled, marks = video.correction.time_by_label, list(video.correction.marks)
        if not (any_corrected := Intervals(part for key in keys for part in overruled.get(key, ()))):
            continue
        for key in keys:
            if result := truths.get(video.pk, {}).get(key):
                marks += stored_marks(key, result.truth.within(any_corrected - overruled.get(key, NO_TIME)))
        overruled |= dict.fromkeys(keys, any_corrected)
        _store(video.correction, overruled, marks, time_by_label(video.correction.settled))


def on_label_merged(source: Label) -> None:
    target_key = source.study.scheme.merges[source.key]
    for correction in Correction.objects.filter(video__study=source.study_id):
        overruled, settled = correction.time_by_label, time_by_label(correction.settled)
        if source.key not in overruled:
            continue
        for times in (overruled, settled):
            times[target_key] = times.get(target_key, NO_TIME) | times.pop(source.key, NO_TIME)
        marks = relabelled(correction.marks, source.key, target_key, correction.video.private)
        _store(correction, overruled, marks, settled)


@transaction.atomic
def save_reference(
    chunk: Chunk, use: str, marks: Spans, labels: Sequence[str] | None = None, version: str | None = None
) -> Reference:
    """Replace a chunk's reference. A given `version` must match the stored one, unless nothing changes."""
    lock_study(chunk.video.study_id)
    before = references.version_of(Reference.objects.filter(chunk=chunk).first())
    reference = references.store(chunk, use, marks, labels)
    if version not in (None, before) and references.version_of(reference) != before:
        raise ChangedError("Someone, or another tab, has changed this reference meanwhile. Reload the page.")
    _follow_reference(chunk)
    return reference


@transaction.atomic
def remove_reference(chunk: Chunk) -> None:
    lock_study(chunk.video.study_id)
    Reference.objects.filter(chunk=chunk).delete()
    _follow_reference(chunk)


def _follow_reference(chunk: Chunk) -> None:
    references.rescore(submitted(chunk.assignments.all()))
    entry.readmit(chunk.video.study)
    reset_wanted(chunk.video.study, Chunk.objects.filter(pk=chunk.pk))
    events.MARKS_CHANGED.announce(chunk.video)


def _spans_within(time: Mapping[str, Intervals], overruled: Mapping[str, Intervals]) -> Spans:
    return to_labelled_spans(
        {key: time[key] & stretches for key, stretches in overruled.items() if key in time}
    )


def _store(
    correction: Correction,
    overruled: Mapping[str, Intervals],
    marks: list[StoredMark],
    settled: Mapping[str, Intervals],
) -> None:
    correction.settled = _spans_within(settled, overruled)
    correction.stretches, correction.marks = to_labelled_spans(overruled), marks
    correction.version, correction.updated_at = correction.version + 1, timezone.now()
    correction.save()


def _read_stretches(
    spans: Iterable[Mapping[str, Any]], scheme: Scheme, whole: Interval
) -> dict[str, Intervals]:
    by_label = defaultdict(list)
    for span in spans:
        start_ms, end_ms = span["start_ms"], span["end_ms"]
        if not whole.start_ms <= start_ms < end_ms <= whole.end_ms:
            raise InputError(
                f"The stretch from {start_ms} to {end_ms} ms must end after it starts, "
                f"and lie between {whole.start_ms} and {whole.end_ms} ms."
            )
        for label in [scheme.pick(span["label"])] if span.get("label") else scheme.active or scheme:
            by_label[label.key].append((start_ms, end_ms))
    return {key: Intervals(by_label[key]) for key in scheme.keys if key in by_label}


def _is_inside(mark: StoredMark, overruled: Mapping[str, Intervals]) -> bool:
    return not Intervals([extent(mark)]) - overruled.get(mark["label"], Intervals())
