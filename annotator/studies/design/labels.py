"""Changing a study's scheme. No change alters what a stored mark means."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.db import transaction

from annotator.jobs.events import Event, announce
from annotator.studies.design import rules
from annotator.studies.locking import lock_study
from annotator.studies.models import Label, Study
from engine.errors import InputError
from engine.scheme import LabelSpec


def add_labels(study: Study, specs: Iterable[LabelSpec]) -> list[Label]:
    """Work that was handed out earlier has not looked for them, and says nothing about them."""
    with _changing(study):
        return insert_labels(study, specs)


def insert_labels(study: Study, specs: Iterable[LabelSpec]) -> list[Label]:
    specs, rows = list(specs), list(study.labels.all())
    keys, others = {row.key for row in rows}, [row.spec for row in rows if not row.retired]
    last = max((row.position for row in rows), default=-1)
    added = []
    for index, wished in enumerate(specs):
        spec = rules.completed(wished, [*others, *specs[index + 1 :]])
        key = rules.free_key(rules.slug(spec.name, rules.MAX_NAME_CHARACTERS) or "label", keys)
        spec = replace(spec, key=key, questions=rules.keyed(spec.questions))
        keys.add(key)
        others.append(spec)
        added.append(Label(study=study, position=last + 1 + index, **spec.as_json()))
    _require_sound([*rows, *added])
    study.forget_scheme()
    return Label.objects.bulk_create(added)


def change_label(label: Label, **fields: Any) -> None:
    with _changing(label.study):
        label.refresh_from_db()
        before = label.spec
        for name, value in fields.items():
            setattr(label, name, value)
        if label.used and label.kind != before.kind:
            raise InputError(f"“{before.name}” is in use as a {before.kind}. Retire it, and add a new label.")
        earlier = [*label.former_questions, *before.questions] if label.used else []
        label.questions = rules.keyed(label.questions, earlier)
        asked = {question["key"] for question in label.questions}
        label.former_questions = [question for question in earlier if question["key"] not in asked]
        _require_sound([*label.study.labels.exclude(pk=label.pk), label])
        label.save()


def retire_label(label: Label) -> None:
    change_label(label, retired=True)


def merge_labels(source: Label, target: Label) -> None:
    """The marks of `source` become marks of `target`, for good. Doing it twice does it once."""
    with _changing(source.study):
        source.refresh_from_db(), target.refresh_from_db()
        if source.merged_into_id == target.pk:
            return
        if source == target or source.merged_into_id or target.merged_into_id:
            raise InputError("Choose two different labels of the present scheme.")
        if source.kind != target.kind:
            raise InputError("A state and a point cannot be merged.")
        known = {question["key"] for question in [*target.questions, *target.former_questions]}
        brought = [each for each in [*source.questions, *source.former_questions] if each["key"] not in known]
        target.former_questions, target.used = target.former_questions + brought, target.used or source.used
        target.save()
        source.merged_into, source.retired = target, True
        source.save()
        Label.objects.filter(merged_into=source).update(merged_into=target)
        source.examples.update(label=target)
        source.study.forget_scheme()
        announce(Event.LABEL_MERGED, source)


@contextmanager
def _changing(study: Study) -> Iterator[None]:
    with transaction.atomic():
        lock_study(study.pk)
        yield
        study.forget_scheme()
        announce(Event.STUDY_CHANGED, study)


def _require_sound(rows: list[Label]) -> None:
    present = [row for row in rows if row.merged_into_id is None]
    rules.require_sound(
        [row.spec for row in present if not row.retired], [row.spec for row in present if row.retired]
    )
