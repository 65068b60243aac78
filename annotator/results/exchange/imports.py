"""Bringing marks into a study: a preview first, then all or nothing, and an undo.

A small import is worked on while its request waits. A large one is read, and later stored, by a job.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length
from django.utils import timezone

from annotator.jobs.attempt import Attempt
from annotator.results.exchange.inserting import NewAssignments
from annotator.results.exchange.jobs import READ, STORE, jobs_of
from annotator.results.exchange.models import Import
from annotator.results.exchange.options import ImportOptions
from annotator.results.exchange.planning import AWAITED, ImportPlan, planning_basis
from annotator.results.exchange.preview import EMPTIED, preview_of
from annotator.results.exchange.reading import ImportContents, limit_unpacked, read_uploads
from annotator.results.exchange.researcher_layers import ResearcherLayers
from annotator.results.exchange.uploads import as_upload, keep_files, kept_files
from annotator.results.truth.editing import remove_reference, save_correction, save_reference
from annotator.results.truth.models import Correction
from annotator.studies import events
from annotator.studies.design.labels import add_labels, save_scheme
from annotator.studies.design.revising import Wish
from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.studies.models.study import ENGAGEMENT
from annotator.studies.videos.library import set_length
from annotator.work.coding import duties
from annotator.work.models import Annotator, Assignment, Duty, Reference, SpotCheck
from annotator.work.seats import work_changed
from engine.errors import InputError
from engine.formats.input_file import MB, InputFile
from engine.formats.values import quoted
from engine.progress import Progress, part_of, silent

PREVIEW_LIFETIME = timedelta(days=1)
# Up to these unpacked sizes, files are read during the request. The API promises scripts the higher limit.
PAGE_WAITS_FOR_BYTES = 2 * MB
SCRIPT_WAITS_FOR_BYTES = 30 * MB
WAITS_FOR_MARKS = 300_000

Commit = Callable[[], AbstractContextManager[object]]


def start_import(
    study: Study, files: Sequence[File], options: ImportOptions, waits_for_bytes: int = SCRIPT_WAITS_FOR_BYTES
) -> Import:
    """Keeps the files and previews them, or asks a job to. The study is not changed until `confirm`."""
    names = [file.name or "" for file in files]
    if twins := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"Two files are called {quoted(twins[0])}. Rename one, or upload their folders as a zip."
        )
    _delete_previews(study.imports.filter(created_at__lt=timezone.now() - PREVIEW_LIFETIME))
    batch = study.imports.create(file_names=names, options=options, is_large=True)
    try:
        keep_files(batch, files)
        if sum(file.size for file in files) <= waits_for_bytes:
            limit_unpacked(size_bytes := sum(file.unpacked_bytes for file in kept_files(batch)))
            batch.is_large = size_bytes > waits_for_bytes
        read_again(batch, options)
    except BaseException:
        discard(batch)
        raise
    return batch


def read_again(batch: Import, options: ImportOptions) -> None:
    batch.options, batch.preview = options, {}
    if not batch.is_large:
        contents = _read(batch)
        batch.is_large = contents.mark_count > WAITS_FOR_MARKS
        batch.preview = {} if batch.is_large else preview_of(_plan(batch, contents)[0])
    with transaction.atomic():
        _require_waiting(batch)
        jobs_of([batch.pk]).delete()
        batch.save(update_fields=["options", "preview", "is_large"])
        if batch.is_large:
            READ.request(batch.study_id, import_id=batch.pk)


def read_job(attempt: Attempt, import_id: int) -> None:
    """Read the files and store the preview.

    Changing the options deletes this job, so no outdated preview is stored.
    """
    if batch := Import.objects.filter(pk=import_id, state=Import.State.PREVIEW).first():
        preview = preview_of(_plan(batch, _read(batch, part_of(attempt.progress, 0, 0.8)))[0])
        with attempt.commit():
            Import.objects.filter(pk=import_id).update(preview=preview)


def confirm(batch: Import) -> None:
    """Stores what the preview showed, or asks a job to. Confirming twice stores it once."""
    if batch.state == Import.State.DONE:
        return
    if not batch.preview:
        raise InputError("These files have not been read yet. Wait for their preview.")
    if not batch.is_large:
        _check_and_store(batch, transaction.atomic)
        return
    if batch.preview["problems"]:
        raise InputError(" ".join(batch.preview["problems"]))
    with transaction.atomic():
        if _locked_state(batch) == Import.State.PREVIEW and not _is_being_stored(batch):
            STORE.request(batch.study_id, import_id=batch.pk)


def store_job(attempt: Attempt, import_id: int) -> None:
    if batch := Import.objects.filter(pk=import_id, state=Import.State.PREVIEW).first():
        _check_and_store(batch, attempt.commit, attempt.progress)


def _check_and_store(batch: Import, commit: Commit, progress: Progress = silent) -> None:
    # Do the slow work before the transaction, because annotators must wait while it is open.
    contents, basis = _read(batch, part_of(progress, 0, 0.5)), planning_basis(batch.study)
    plan, researcher_layers = _plan(batch, contents)
    preview = preview_of(plan)
    is_as_shown = not plan.problems and preview == batch.preview
    rows = NewAssignments(map(plan.assignment, plan.work if is_as_shown else ()), batch.created_at)
    progress(0.9)
    with commit():
        state = _locked_state(batch)
        if state == Import.State.DONE:
            batch.refresh_from_db()
            return
        if state != Import.State.PREVIEW:
            raise InputError("This import was undone or discarded. Upload the files again.")
        if Import.objects.get(pk=batch.pk).options != batch.options:
            raise InputError("The options were changed meanwhile. Check the new preview.")
        if is_as_shown and planning_basis(batch.study) == basis:
            _store(batch, plan, researcher_layers, rows)
            return
        batch.preview = preview
        batch.save(update_fields=["preview"])
    raise InputError(" ".join(preview["problems"]) or "The study has changed. Check the new preview.")


def import_at_once(study: Study, file: InputFile) -> Import:
    batch = start_import(study, [as_upload(file)], {})
    try:
        confirm(batch)
    finally:
        discard(batch)
    return batch


def discard(batch: Import) -> bool:
    """Discard the preview, and return whether there was one."""
    return _delete_previews(Import.objects.filter(pk=batch.pk))


@transaction.atomic
def _delete_previews(batches: QuerySet[Import]) -> bool:
    previews = batches.filter(state=Import.State.PREVIEW)
    jobs_of(previews.values_list("pk", flat=True)).delete()
    return bool(previews.delete()[0])


@transaction.atomic
def undo(batch: Import) -> None:
    """Takes back what the import added, except what was edited or put to other use since."""
    state = _locked_state(batch)
    if state not in (Import.State.DONE, Import.State.UNDONE):
        raise InputError("Nothing was imported, so there is nothing to undo.")
    batch.state = Import.State.UNDONE
    if state == Import.State.UNDONE:
        return
    video_ids = set(batch.assignments.values_list("video_id", flat=True))
    video_ids.update(batch.spot_checks.values_list("video_id", flat=True))
    duties.set_locked(batch.study, Duty.objects.filter(assignments__imports=batch), False)
    batch.assignments.only("pk").delete()
    batch.spot_checks.only("pk").delete()
    awaited_deleted, _ = batch.study.videos.filter(pk__in=video_ids, state=AWAITED, assignments=None).delete()
    imported_people = batch.study.annotators.filter(imports__isnull=False)
    imported_people.filter(assignments=None, tickets=None).delete()
    for correction in Correction.objects.filter(pk__in=batch.corrections):
        if correction.version == batch.corrections[str(correction.pk)]:
            save_correction(correction.video, [], [])
    for reference in Reference.objects.filter(chunk__in=batch.references, use=""):
        if _times(reference.marks) == _times(batch.references[str(reference.chunk_id)]):
            remove_reference(reference.chunk)
    _remove_unused_labels(batch)
    batch.file_names = []  # they may name people, who can no longer be erased through this import
    batch.save(update_fields=["state", "file_names"])
    work_changed(batch.study, video_ids)
    if awaited_deleted:
        events.STUDY_CHANGED.announce(batch.study)


def _times(marks: list[dict[str, int]]) -> list[tuple[int, int]]:
    """The marks' times without their labels, which a merge may have changed."""
    return [(mark["start_ms"], mark["end_ms"]) for mark in marks]


def _remove_unused_labels(batch: Import) -> None:
    study = batch.study
    if not (
        added := set(batch.new_labels.filter(merged_into=None, examples=None).values_list("key", flat=True))
    ):
        return
    work = Assignment.objects.filter(video__study=study).values_list("labels", flat=True)
    references = Reference.objects.filter(chunk__video__study=study).values_list("labels", flat=True)
    corrections = (correction.time_by_label for correction in Correction.objects.filter(video__study=study))
    checks = SpotCheck.objects.filter(video__study=study).values_list("labels", flat=True)
    unused = added.difference(*work, *references, *checks, *corrections, study.read_scheme().merges.values())
    study.labels.filter(key__in=unused).update(used=False)
    kept = [Wish.of(label) for label in study.read_scheme() if label.key not in unused]
    preset = [Wish(ENGAGEMENT).as_new()] if batch.preview.get("replaces_preset") else []
    save_scheme(study, kept or preset)


def on_identity_erased(annotator: Annotator) -> None:
    """Clear file names and previews, as either may hold the erased person's name."""
    _delete_previews(annotator.study.imports.all())
    annotator.study.imports.filter(assignments__annotator=annotator).update(file_names=[])


def _read(batch: Import, progress: Progress = silent) -> ImportContents:
    total_bytes = batch.files.aggregate(total=Sum(Length("data"), default=0))["total"]
    return read_uploads(batch.study, kept_files(batch), batch.options, total_bytes, progress)


def _plan(batch: Import, contents: ImportContents) -> tuple[ImportPlan, ResearcherLayers]:
    plan = ImportPlan(batch.study, contents, batch.options)
    return plan, ResearcherLayers(plan)


def _locked_state(batch: Import) -> str | None:
    lock_study(batch.study_id)  # as new arrivals do, so that two people cannot get one pseudonym
    return Import.objects.filter(pk=batch.pk).values_list("state", flat=True).first()


def _is_being_stored(batch: Import) -> bool:
    return STORE.is_unfinished(import_id=batch.pk)


def _require_waiting(batch: Import) -> None:
    if _locked_state(batch) != Import.State.PREVIEW or _is_being_stored(batch):
        raise InputError("These files have been imported or discarded already.")


def _store(
    batch: Import, plan: ImportPlan, researcher_layers: ResearcherLayers, assignments: NewAssignments
) -> None:
    study = batch.study
    if plan.label_mapping.new_specs:
        added = add_labels(study, plan.label_mapping.new_specs)
        batch.new_labels.add(*added)
        if plan.label_mapping.replaces_preset:
            save_scheme(study, list(map(Wish.of, added)))
    study.read_scheme().use({key for look in plan.looks for key in look.keys})
    new_people = [person for person in plan.people.values() if person.pk is None]
    batch.new_annotators.add(*Annotator.objects.bulk_create(new_people))
    for video in {
        look.video.name: look.video for look in plan.work if look.video.name in plan.awaited
    }.values():
        if video.pk:
            set_length(video, video.duration_ms)
        else:
            video.save()
    assignments.insert(batch)
    duties.fulfil_with(study, batch.assignments.all())
    batch.corrections = {
        correction.video_id: save_correction(correction.video, correction.stretches, correction.marks).version
        for correction in researcher_layers.corrections
    }
    batch.references = {
        reference.chunk_id: save_reference(reference.chunk, "", reference.marks, reference.labels).marks
        for reference in researcher_layers.references
    }
    batch.spot_checks.add(*SpotCheck.objects.bulk_create(researcher_layers.checks))
    batch.preview |= EMPTIED
    batch.state, batch.options = Import.State.DONE, {}
    batch.save()
    batch.files.all().delete()
    work_changed(study, {look.video.pk for look in plan.work})
