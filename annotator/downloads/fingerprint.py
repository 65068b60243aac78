"""Decides whether a stored file may still be handed out, by comparing the study with how it was then.

We compare hashes of the study's rows instead of listening for events, so that no change can be overlooked.
There are two kinds of change.

- A *fact* has changed: something was made private, erased, renamed or deleted, or a member has a new role.
  The file might now reveal too much, so it is withdrawn at once.
- Anything else has changed, such as new marks coming in. The file is merely out of date. While a crowd is at
  work, that is true of every file before it is even finished, so it stays for `Download.HANDOVER` more.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from django.db.models import Model
from django.utils import timezone

from annotator.downloads.models import Download
from annotator.results.checking.models import Checking, Milestone
from annotator.results.detection.models import Choice, Evaluation, Prediction, TrainedModel
from annotator.results.exchange.models import Import
from annotator.results.truth.models import Analysis, Correction
from annotator.studies.models import Chunk, Column, Label, Member, Study, Video
from annotator.work.models import Annotator, CodingPlan, Duty, Reference, SpotCheck

FACT_BYTES = 8

Tables = dict[type[Model], tuple[str, ...]]
"""For each table, the lookup that leads to a row's study, then the fields to hash. No fields means all."""

FACTS: Tables = {
    Study: ("pk", "name", "restored_to"),
    Member: ("study", "role"),
    Label: ("study", "name", "questions", "merged_into"),
    Column: ("study", "name"),
    Video: ("study", "name", "recorder", "scenario", "columns", "private_stretches"),
    Annotator: ("study", "name", "identity", "recorder"),
    Analysis: ("study", "all_changed_at"),  # raised when a name is erased from everyone's answers
    Import: ("study", "state"),
    TrainedModel: ("study", "created_at"),
    Evaluation: ("study", "test_study__name"),
}
OTHER_SOURCES: Tables = {
    Study: ("pk",),
    Label: ("study",),
    Video: ("study", "state", "released", "duration_ms", "fps", "width", "height"),
    Chunk: ("video__study", "wanted", "withdrawn"),
    Annotator: ("study", "role", "is_coder", "was_owner", "excluded", "failed_test"),
    CodingPlan: ("study",),
    Duty: ("video__study", "coder"),
    Analysis: ("study", "changes", "fitted_from", "finished_from"),  # these rise when submitted work changes
    Reference: ("chunk__video__study", "use"),
    Correction: ("video__study", "version"),
    SpotCheck: ("video__study", "version"),
    Checking: ("study", "running", "took_s"),  # the report leaves figures out until an update has ended
    Milestone: ("study",),
    TrainedModel: ("study", "ready"),
    Choice: ("study", "model"),
    Prediction: ("model__study", "basis"),
    Evaluation: ("study", "ready"),
}


class Fingerprint(NamedTuple):
    """Hashes of everything that a study's files are made from."""

    facts: bytes  # a hash for each row, because adding a row is harmless and changing one is not
    version: str  # one hash of the facts and the other sources

    @classmethod
    def of(cls, study_id: int) -> "Fingerprint":
        facts = facts_of(study_id)
        others = repr(list(_rows(OTHER_SOURCES, study_id))).encode()
        return cls(facts, blake2b(facts + others, digest_size=16).hexdigest())

    def allows(self, download: Download) -> bool:
        """Whether the download may be kept, given that this is the study's present fingerprint."""
        is_awaited = not download.finished_at or timezone.now() - download.finished_at < Download.HANDOVER
        return still_hold(bytes(download.facts), self.facts) and (
            is_awaited or download.version == self.version
        )


def facts_of(study_id: int) -> bytes:
    return b"".join(
        blake2b(repr(row).encode(), digest_size=FACT_BYTES).digest() for row in _rows(FACTS, study_id)
    )


def still_hold(earlier_facts: bytes, present_facts: bytes) -> bool:
    """Whether every earlier row is still there and unchanged. Rows may have been added."""
    return _each(earlier_facts) <= _each(present_facts)


def _each(facts: bytes) -> set[bytes]:
    return {facts[start : start + FACT_BYTES] for start in range(0, len(facts), FACT_BYTES)}


def _rows(tables: Tables, study_id: int) -> Iterable[tuple[Any, ...]]:
    for model, (to_study, *fields) in tables.items():
        rows = model._default_manager.filter(**{to_study: study_id}).order_by("pk")
        for row in rows.values_list("pk", *fields) if fields else rows.values_list():
            yield model.__name__, *row
