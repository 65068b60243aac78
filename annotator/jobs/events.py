"""How a lower layer starts work in a higher one without importing it."""

from enum import Enum, auto
from pkgutil import resolve_name

from django.conf import settings
from django.db.models import Model


class Event(Enum):
    """Each is about a video, except where it says otherwise."""

    VIDEO_READY = auto()
    VIDEO_RECUT = auto()
    LENGTH_CHANGED = auto()  # of a video whose marks came before it; a follower may refuse
    MARKS_CHANGED = auto()  # submitted, reviewed, excluded or imported
    CORRECTED = auto()
    PRIVATE_CHANGED = auto()
    RECIPE_CHANGED = auto()  # what its films must hide may have changed
    BLACKED_OUT = auto()  # its films have caught up with a change of private time
    MADE_PUBLIC = auto()  # some time that was private no longer is
    DELETING_VIDEO = auto()
    RENAMING_RECORDER = auto()  # the video has the new name, and its row still has the old one
    REPLACING_LINKS = auto()  # about a study
    STUDY_CHANGED = auto()  # about a study: its settings, its set of videos, or marks on many of them
    LABEL_MERGED = auto()  # about the label whose marks now belong to its `merged_into`
    PREDICTED = auto()  # about a study: its chosen model, or what that model predicts, has changed
    DELETING_STUDY = auto()  # about a study
    IDENTITY_ERASED = auto()  # about an annotator


def announce(event: Event, subject: Model) -> None:
    """Call this inside the transaction that made the change, so that its jobs are stored with it.

    A follower that raises InputError undoes the change.
    """
    for follower in resolve_name(f"{settings.PIPELINE}:FOLLOWS")[event]:
        resolve_name(follower)(subject)
