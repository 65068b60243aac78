"""Changing a study's scheme. No change alters what a stored mark means."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from annotator.studies import events
from annotator.studies.design.fitting import fit_to_rules
from annotator.studies.design.revising import Wish, revise
from annotator.studies.locking import lock_study
from annotator.studies.models import Label, Study
from engine.errors import InputError
from engine.scheme import LabelSpec


@transaction.atomic
def save_scheme(study: Study, wishes: Sequence[Wish]) -> list[Label]:
    """Replace the scheme. A label that is left out is deleted or, if it may have marks, retired."""
    lock_study(study.pk)
    labels = store_scheme(study, wishes)
    events.STUDY_CHANGED.announce(study)
    return labels


@transaction.atomic
def add_labels(study: Study, specs: Iterable[LabelSpec]) -> list[Label]:
    """Add labels that a file brought. In work that was handed out earlier, they count as unseen."""
    lock_study(study.pk)
    scheme = study.read_scheme()
    added, _ = fit_to_rules(specs, scheme.specs)
    return save_scheme(study, [*map(Wish.of, scheme), *map(Wish, added)])[len(scheme) :]


def store_scheme(study: Study, wishes: Sequence[Wish]) -> list[Label]:
    """Write the scheme's rows. The caller holds the study's lock, and announces the change."""
    scheme = study.read_scheme()
    revision = revise(scheme, wishes)
    for label in revision.labels:
        if not label.retired and 2 * label.shortest_ms > 1000 * study.chunk_s:
            raise InputError(f"“{label.name}”: The shortest mark can be at most half a chunk.")
    for target in {target for _, target in revision.merges}:
        merging = [target, *(source for source, its_target in revision.merges if its_target == target)]
        events.MERGING_LABELS.announce([label for label in scheme if label in merging])
    Label.objects.filter(pk__in=[label.pk for label in revision.deleted]).delete()
    changeable = [field.name for field in Label._meta.concrete_fields if not field.primary_key]
    Label.objects.bulk_update([label for label in revision.labels if label.pk], changeable)
    Label.objects.bulk_create([label for label in revision.labels if not label.pk])
    for source, target in revision.merges:
        Label.objects.filter(merged_into=source).update(merged_into=target)
        source.examples.update(label=target)
    study.forget_scheme()
    for source, _ in revision.merges:
        source.study = study
        events.LABEL_MERGED.announce(source)
    return revision.labels
