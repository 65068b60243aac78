"""Chunks whose answer is known: storing it, scoring work against it, and feedback on practice."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from annotator.storage.prepared import prepared
from annotator.studies.models import Chunk, Video
from annotator.web.shown import fingerprint
from annotator.work import entry, scoring
from annotator.work.marks import Origin, in_order, read_marks
from annotator.work.models import Assignment, Purpose, Reference
from annotator.work.privacy import keep_hidden, public_marks


def store(
    chunk: Chunk, use: str, marks: Sequence[Mapping[str, Any]], keys: Sequence[str] | None
) -> Reference:
    """Store the chunk's right answer for these labels, or by default for all current ones.

    Its marks of other labels, such as retired or newly added ones, are kept. The caller holds the study's
    lock.
    """
    scheme = chunk.video.study.read_scheme()
    if keys is None:
        named = {mark.get("label") for mark in marks}
        keys = [label.key for label in scheme if not label.retired or label.key in named]
    labels = list(dict.fromkeys(map(scheme.pick, keys)))
    checked = read_marks(marks, [label.spec for label in labels], chunk.interval, Origin.RESEARCHER)
    reference = Reference.objects.filter(chunk=chunk).first() or Reference(chunk=chunk)
    kept = [key for key in reference.labels if scheme[key] not in labels]
    unanswered = [mark | {"answers": {}} for mark in checked]
    replaced = [mark for mark in reference.marks if scheme[mark["label"]] in labels]
    untouched = [mark for mark in reference.marks if mark["label"] in kept]
    reference.marks = in_order([*keep_hidden(unanswered, replaced, chunk.video), *untouched])
    reference.labels, reference.use = [*(label.key for label in labels), *kept], use
    reference.save()
    scheme.use(reference.labels)
    return reference


def version_of(reference: Reference | None) -> str:
    """A fingerprint of the reference's visible marks. It also changes when private time is made public."""
    return fingerprint(
        reference and [reference.use, reference.labels, public_marks(reference.marks, reference.chunk.video)]
    )


def score(assignment: Assignment) -> float | None:
    """The assignment's score against its chunk's reference, from 0 to 1, or None if there is none."""
    found = _reference_of(assignment.chunk_id) if assignment.chunk_id else []
    comparisons = scoring.compare(assignment, found[0]) if found else None
    return None if comparisons is None else scoring.score_of(comparisons)


@prepared
def _reference_of(chunk_id: int) -> QuerySet[Reference]:
    return Reference.objects.filter(chunk=chunk_id)


def rescore(submitted: QuerySet[Assignment]) -> None:
    """Score people again after a reference has changed, so that its mistake does not count against them."""
    for assignment in submitted.filter(chunk__reference__isnull=False).select_related("video"):
        if (now := score(assignment)) != assignment.score:
            assignment.score = now
            assignment.save(update_fields=["score"])
            entry.judge(assignment)


def on_private_changed(video: Video) -> None:
    rescore(video.assignments.filter(state=Assignment.State.SUBMITTED))


def feedback(assignment: Assignment) -> dict[str, Any] | None:
    """The expected marks and a comparison in words: for a submitted practice chunk, and nothing else."""
    if assignment.purpose != Purpose.PRACTICE or assignment.state != Assignment.State.SUBMITTED:
        return None
    reference = Reference.objects.filter(chunk=assignment.chunk_id, use=Purpose.PRACTICE).first()
    if reference is None or (comparisons := scoring.compare(assignment, reference)) is None:
        return None
    scheme = assignment.video.study.scheme
    shown = {label.key for label in assignment.scheme} & set(assignment.labels)
    expected = public_marks((mark for mark in reference.marks if mark["label"] in shown), assignment.video)
    return {
        "marks": [{name: value for name, value in mark.items() if name != "answers"} for mark in expected],
        "text": scoring.in_words(comparisons, {key: scheme[key].name for key in assignment.labels}),
    }
