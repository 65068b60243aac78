"""A study's scheme: its labels as they are now, and as they were when work was handed out."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cached_property
from hashlib import sha256
from typing import Any

from django.db import models

from annotator.storage.prepared import prepared
from engine.errors import InputError
from engine.scheme import Kind, LabelSpec


class Label(models.Model):
    """A kind of thing to mark. Marks name it by its key, so a new name keeps them."""

    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="labels")
    position = models.PositiveIntegerField(default=0)
    key = models.CharField(max_length=70)
    name = models.CharField(max_length=60)
    kind = models.CharField(
        max_length=5, choices=[(kind.value, kind.value) for kind in Kind], default="state"
    )
    group = models.CharField(max_length=60, blank=True)
    colour = models.CharField(max_length=7)
    hotkey = models.CharField(max_length=1, blank=True)
    description = models.TextField(blank=True)
    shortest_ms = models.PositiveIntegerField(default=0)
    questions = models.JSONField(default=list)
    former_questions = models.JSONField(default=list)  # no longer asked, but marks may hold their answers

    used = models.BooleanField(default=False)  # marks of it may exist, so it cannot be deleted
    retired = models.BooleanField(default=False)  # it is no longer handed out, and its marks stay
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # drafts may name it

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_label_per_key")]

    @property
    def spec(self) -> LabelSpec:
        return LabelSpec.from_json({field.name: getattr(self, field.name) for field in fields(LabelSpec)})

    @property
    def is_point(self) -> bool:
        return self.kind == Kind.POINT

    @property
    def free_text(self) -> set[str]:
        """The keys of the questions that are, or were, answered in people's own words."""
        return {each["key"] for each in [*self.questions, *self.former_questions] if not each["choices"]}


class Snapshot(models.Model):
    """The labels that were asked for at some time. It never changes, and assignments share it."""

    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="snapshots")
    digest = models.CharField(max_length=64)
    labels = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["digest"])]

    @classmethod
    def of(cls, study_id: int, specs: Iterable[LabelSpec]) -> "Snapshot":
        labels = [spec.as_json() for spec in specs]
        digest = sha256(json.dumps(labels).encode()).hexdigest()
        found = _snapshots_with(study_id, digest)
        return found[0] if found else cls.objects.create(study_id=study_id, digest=digest, labels=labels)

    @cached_property
    def specs(self) -> list[LabelSpec]:
        return list(map(LabelSpec.from_json, self.labels))


@prepared
def _snapshots_with(study_id: int, digest: str) -> models.QuerySet[Snapshot]:
    return Snapshot.objects.filter(study=study_id, digest=digest).order_by("pk")


@prepared
def labels_of(study_id: int) -> models.QuerySet[Label]:
    return Label.objects.filter(study=study_id)


class Scheme:
    """A study's labels in order: retired ones too, but not those that were merged into others."""

    def __init__(self, study_id: int, rows: Iterable[Label]) -> None:
        self.study_id, self.rows = study_id, list(rows)
        self._by_key = {label.key: label for label in self.rows if label.merged_into_id is None}

    def __iter__(self) -> Iterator[Label]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)

    def __getitem__(self, key: str) -> Label:
        return self._by_key[key]

    def get(self, key: str) -> Label | None:
        return self._by_key.get(key)

    @property
    def keys(self) -> list[str]:
        return list(self._by_key)

    @property
    def active(self) -> list[Label]:
        return [label for label in self if not label.retired]

    @property
    def only(self) -> Label | None:
        return next(iter(self)) if len(self) == 1 else None

    @property
    def groups(self) -> dict[str, list[Label]]:
        """The exclusive groups of two or more."""
        members = defaultdict(list)
        for label in self:
            members[label.group].append(label)
        return {group: labels for group, labels in members.items() if group and len(labels) > 1}

    @property
    def merges(self) -> dict[str, str]:
        """For the key of each merged label, the key that its marks have now."""
        keys = {label.pk: label.key for label in self}
        return {label.key: keys[label.merged_into_id] for label in self.rows if label.merged_into_id}

    def present(self, keys: Iterable[str]) -> set[str]:
        """The keys that these labels have now. Merged ones give their target's, and deleted ones none."""
        merges = self.merges
        return {merges.get(key, key) for key in keys} & self._by_key.keys()

    @property
    def specs(self) -> list[LabelSpec]:
        """What people are asked to mark now."""
        return [label.spec for label in self.active]

    @cached_property
    def as_json(self) -> list[dict[str, Any]]:
        return [spec.as_json() for spec in self.specs]

    def named(self, text: str) -> Label | None:
        """Find a label by its name, ignoring case, or else by its key."""
        wanted = text.strip().casefold()
        return next((label for label in self if label.name.casefold() == wanted), self.get(wanted))

    def pick(self, key_or_name: str | None) -> Label:
        """The label that a request means. In a study of one label it need not say."""
        if label := (self.get(key_or_name) or self.named(key_or_name)) if key_or_name else self.only:
            return label
        if not self:
            raise InputError("This study has no labels yet. Add them in Settings.")
        problem = f"This study has no label “{key_or_name}”" if key_or_name else "Say which label you mean"
        raise InputError(f"{problem}. Its labels are: {', '.join(self.keys)}.")

    def use(self, keys: Iterable[str]) -> None:
        """Mark these labels as used, because marks of them are being stored.

        The caller holds the study's lock.
        """
        if unused := [self[key] for key in keys if not self[key].used]:
            Label.objects.filter(pk__in=[label.pk for label in unused]).update(used=True)

    def for_assignment(self) -> dict[str, Any]:
        """The fields in which a new assignment records the present scheme."""
        keys = [label.key for label in self.active]
        self.use(keys)
        return {"labels": keys, "snapshot": Snapshot.of(self.study_id, self.specs)}
