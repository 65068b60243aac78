"""The Settings page's form: the study's own fields, and its scheme."""

import json
from collections.abc import Sequence
from copy import copy
from typing import Any

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from annotator.studies import events
from annotator.studies.design.forms import StudyForm
from annotator.studies.design.labels import store_scheme
from annotator.studies.design.revising import Wish, revise
from annotator.studies.design.serializers import describe_label, read_wishes
from annotator.studies.locking import lock_study
from annotator.studies.models import Scheme, Study, Video
from annotator.studies.videos import films
from annotator.studies.videos.library import miscut_videos, recut
from annotator.web.shown import changes_made
from engine.errors import InputError


class SettingsPage:
    """Only what this person changed is saved, field by field and label by label.

    The page's script sends the scheme in one field, as `{"labels": [...], "removed": [keys]}`.
    """

    def __init__(self, request: HttpRequest, study: Study) -> None:
        self.request, self.study = request, study
        # A copy, so that the page's frame does not show a name that was refused.
        self.form = StudyForm(request.POST if request.method == "POST" else None, instance=copy(study))
        self.sent: dict[str, Any] | None = None
        self.wishes: list[Wish] = []
        self.problem = ""

    @property
    def stored(self) -> dict[str, object]:
        fields = {name: getattr(self.study, name) for name in self.form.fields}
        labels = {_field_name(label.key): Wish.of(label) for label in self.study.scheme}
        return fields | labels

    @property
    def errors(self) -> list[str]:
        of_fields = [f"{field.label}: {error}" for field in self.form for error in field.errors]
        return [*filter(None, [self.problem]), *of_fields]

    @property
    def scheme_data(self) -> dict[str, Any]:
        """For the page's script: the stored labels, and the typed ones if those were refused."""
        return {"stored": list(map(describe_label, self.study.scheme)), "typed": self.sent}

    def save(self) -> int | None:
        """Save the form. Returns how many videos keep their old chunks, or None if it was refused."""
        try:
            if not self._read():
                return None
            with transaction.atomic():
                lock_study(self.study.pk)
                self.study.refresh_from_db()
                study, wishes = self._changed()
                kept = save_design(study, wishes)
        except InputError as error:
            self.problem = str(error)
            return None
        return kept if (study.chunk_s, study.overlap_s) != (self.study.chunk_s, self.study.overlap_s) else 0

    def unsaved(self) -> Study | None:
        """The study as the form has it, for a preview."""
        try:
            if not self._read():
                return None
            study = self.form.instance
            if self.sent is not None:
                study.scheme = Scheme(study.pk, revise(self.study.scheme, self.wishes).labels)
        except InputError as error:
            self.problem = str(error)
            return None
        return study

    def _read(self) -> bool:
        if text := self.request.POST.get("scheme"):
            try:
                sent = json.loads(text)
                labels, removed = sent["labels"], list(map(str, sent["removed"]))
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise InputError("The labels could not be read. Reload the page.") from error
            self.wishes = read_wishes({"labels": labels})
            self.sent = {"labels": labels, "removed": removed}
        return self.form.is_valid()

    def _changed(self) -> tuple[Study, list[Wish]]:
        scheme, fields = self.study.scheme, self.form.fields
        typed = dict(self.form.cleaned_data)
        if self.sent is not None:
            old = [wish for wish in self.wishes if wish.spec.key]
            typed |= {_field_name(key): None for key in self.sent["removed"]}
            typed |= {_field_name(wish.spec.key): wish for wish in old}
        titles = {name: field.label for name, field in fields.items()}
        titles |= {_field_name(wish.spec.key): wish.spec.name for wish in self.wishes}
        titles |= {_field_name(label.key): label.name for label in scheme}
        changes = changes_made(self.request, self.stored, typed, titles)

        changed = {name: changes[name] for name in fields.keys() & changes.keys()}
        return with_settings(self.study, changed), self._merged_wishes(changes)

    def _merged_wishes(self, changes: dict[str, Any]) -> list[Wish]:
        """The submitted labels, merged with what others have changed or added since the page was shown."""
        stored = {label.key: Wish.of(label) for label in self.study.scheme}
        wishes = []
        for wish in self.wishes:
            theirs = stored.pop(wish.spec.key, None)
            if not wish.spec.key or _field_name(wish.spec.key) in changes:
                wishes.append(wish if theirs else wish.as_new())
            elif theirs:
                wishes.append(theirs)
        return wishes + [wish for key, wish in stored.items() if _field_name(key) not in changes]


def with_settings(study: Study, changes: dict[str, Any]) -> Study:
    """A copy of the study with these settings, for `save_design`.

    Rules that span two settings are checked here.
    """
    study = copy(study)
    for name, value in changes.items():
        setattr(study, name, value)
    if 2 * study.overlap_s > study.chunk_s:
        raise InputError("The overlap can be at most half a chunk.")
    return study


def _field_name(key: str) -> str:
    return f"label {key}"


@transaction.atomic
def save_design(study: Study, wishes: Sequence[Wish] | None = None) -> int:
    """Save settings and scheme. Returns how many videos keep their old chunks, as work on them has begun."""
    lock_study(study.pk)
    earlier = Study.objects.get(pk=study.pk)
    if study.sound != earlier.sound:
        study.sound_changed_at = timezone.now()
    study.save()
    if wishes is not None:
        store_scheme(study, wishes)
    ready = study.videos.filter(state=Video.State.READY)
    miscut = miscut_videos(ready, study)
    kept = sum(not recut(video, study) for video in miscut)
    if (study.sound, study.blur_faces) == (earlier.sound, earlier.blur_faces):  # no recipe has changed
        ready = ready.filter(pk__in=[video.pk for video in miscut])
    for video in ready.prefetch_related("chunks", "examples", "films", "face_search"):
        films.refresh(video)
    events.STUDY_CHANGED.announce(study)
    return kept
