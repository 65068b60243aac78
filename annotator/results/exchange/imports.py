"""Bringing labels into a study: a preview first, then all or nothing, and an undo."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotator.results.exchange.inserting import NewAssignments
from annotator.results.exchange.models import Import
from annotator.results.exchange.planning import Plan, planning_basis
from annotator.results.exchange.reading import Options, Reading, read_uploads
from annotator.results.truth.editing import remove_reference, save_correction, save_reference
from annotator.results.truth.models import Correction
from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.work.models import Annotator, Reference
from annotator.work.places import work_changed
from engine.errors import InputError
from engine.formats.source import Source
from engine.formats.values import quoted

PREVIEW_LIFETIME = timedelta(days=1)


def start_import(study: Study, files: Sequence[Source], options: Options) -> Import:
    """Keeps the files and previews them. The study is not changed until `confirm`."""
    names = [file.name for file in files]
    if twin := next((name for name in names if names.count(name) > 1), None):
        raise InputError(
            f"Two files are called {quoted(twin)}. Rename one, or upload their folders as a zip."
        )
    preview = _plan(study, read_uploads(study, files, options), options).preview()
    with transaction.atomic():
        stale = timezone.now() - PREVIEW_LIFETIME
        study.imports.filter(state=Import.State.PREVIEW, created_at__lt=stale).delete()
        batch = study.imports.create(file_names=names, options=options, preview=preview)
        for file in files:
            batch.files.create(name=file.name, data=file.data)
    return batch


def read_again(batch: Import, options: Options) -> None:
    batch.options = options
    batch.preview = _plan(batch.study, _read(batch), options).preview()
    waiting = Import.objects.filter(pk=batch.pk, state=Import.State.PREVIEW)
    if not waiting.update(options=options, preview=batch.preview):
        raise InputError("These files have been imported already.")


def confirm(batch: Import) -> None:
    """Stores what the preview showed. Confirming twice stores it once."""
    if batch.state == Import.State.DONE:
        return
    # All that takes long comes before the transaction, which holds up the annotators.
    reading, basis = _read(batch), planning_basis(batch.study)
    plan = _plan(batch.study, reading, batch.options)
    for assignment in plan.assignments:
        assignment.submitted_at = batch.created_at
    preview, assignments = plan.preview(), NewAssignments(plan.assignments)
    with transaction.atomic():
        state = _locked_state(batch)
        if state == Import.State.DONE:
            batch.refresh_from_db()
            return
        if state != Import.State.PREVIEW:
            raise InputError("This import was undone or discarded. Upload the files again.")
        if not plan.problems and preview == batch.preview and planning_basis(batch.study) == basis:
            _store(batch, plan, assignments)
            return
        batch.preview = preview
        batch.save(update_fields=["preview"])
    raise InputError(" ".join(preview["problems"]) or "The study has changed. Check the new preview.")


def import_at_once(study: Study, file: Source) -> Import:
    batch = start_import(study, [file], {})
    try:
        confirm(batch)
    finally:
        discard(batch)
    return batch


def discard(batch: Import) -> bool:
    """Whether there was a preview to discard."""
    return bool(Import.objects.filter(pk=batch.pk, state=Import.State.PREVIEW).delete()[0])


@transaction.atomic
def undo(batch: Import) -> None:
    """Takes back what the import added, except corrections and references that were edited since."""
    state = _locked_state(batch)
    if state not in (Import.State.DONE, Import.State.UNDONE):
        raise InputError("Nothing was imported, so there is nothing to undo.")
    batch.state = Import.State.UNDONE
    if state == Import.State.UNDONE:
        return
    video_ids = set(batch.assignments.values_list("video_id", flat=True))
    batch.assignments.only("pk").delete()
    imported_people = batch.study.annotators.filter(imports__isnull=False)
    imported_people.filter(assignments=None, tickets=None).delete()
    for correction in Correction.objects.filter(pk__in=batch.corrections):
        if correction.version == batch.corrections[str(correction.pk)]:
            save_correction(correction.video, [], [])
    for reference in Reference.objects.filter(chunk__in=batch.references, use=""):
        if reference.marks == batch.references[str(reference.chunk_id)]:
            remove_reference(reference.chunk)
    batch.file_names = []  # they may name people, who can no longer be erased through this import
    batch.save(update_fields=["state", "file_names"])
    work_changed(batch.study, video_ids)


def on_identity_erased(annotator: Annotator) -> None:
    """Files are often named after their coder, and any preview may name anyone."""
    annotator.study.imports.filter(state=Import.State.PREVIEW).delete()
    annotator.study.imports.filter(assignments__annotator=annotator).update(file_names=[])


def _read(batch: Import) -> Reading:
    files = [Source(file.name, bytes(file.data)) for file in batch.files.all()]
    return read_uploads(batch.study, files, batch.options)


def _plan(study: Study, reading: Reading, options: Options) -> Plan:
    return Plan(study, reading, options.get("skip_unknown_videos", False))


def _locked_state(batch: Import) -> str | None:
    lock_study(batch.study_id)  # as new arrivals do, so that two people cannot get one pseudonym
    return Import.objects.filter(pk=batch.pk).values_list("state", flat=True).first()


def _store(batch: Import, plan: Plan, assignments: NewAssignments) -> None:
    new_people = [person for person in plan.people.values() if person.pk is None]
    batch.new_annotators.add(*Annotator.objects.bulk_create(new_people))
    assignments.insert(batch)
    batch.corrections = {
        own.video_id: save_correction(own.video, own.stretches, own.marks).version for own in plan.corrections
    }
    batch.references = {
        own.chunk_id: save_reference(own.chunk, "", own.marks).marks for own in plan.references
    }
    # Only the counts stay: names and answers are now in rows that can be erased and deleted.
    batch.preview |= {"warnings": [], "people": [], "first_marks": []}
    batch.state, batch.options = Import.State.DONE, {}
    batch.save()
    batch.files.all().delete()
    work_changed(batch.study, {assignment.video_id for assignment in plan.assignments})
