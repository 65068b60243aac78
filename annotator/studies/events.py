"""Events let a lower layer start work in a higher one without importing it.

`annotator/pipeline.py` lists the listeners of each event.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Generic, TypeVar

from django.conf import settings

from annotator.studies.models import Label, Study, Video

Subject = TypeVar("Subject")


class Event(Generic[Subject]):
    """Something that can happen to a video, a study or another `Subject`."""

    def __init__(self) -> None:
        self._listeners: tuple[Callable[[Subject], object], ...] = ()

    def calls(self, *listeners: Callable[[Subject], object]) -> None:
        """Set the listeners, which are called in this order."""
        self._listeners = listeners

    def announce(self, subject: Subject) -> None:
        """Call this inside the transaction that made the change, so that its jobs are stored with it.

        A listener that raises InputError undoes the change.
        """
        import_module(settings.PIPELINE)  # sets the listeners, the first time
        for listener in self._listeners:
            listener(subject)


VIDEO_READY = Event[Video]()
VIDEO_RECUT = Event[Video]()
LENGTH_CHANGED = Event[Video]()  # its marks were imported before its file; a listener may refuse the length
MARKS_CHANGED = Event[Video]()  # submitted, reviewed, excluded or imported
CORRECTED = Event[Video]()
PRIVATE_CHANGED = Event[Video]()
RECIPE_CHANGED = Event[Video]()  # what its films must hide may have changed
BLACKED_OUT = Event[Video]()  # its films have been made again after a change of private time
MADE_PUBLIC = Event[Video]()  # some time that was private no longer is
DELETING_VIDEO = Event[Video]()
RENAMING_RECORDER = Event[Video]()  # the object has the new name, and the database still has the old one

STUDY_CHANGED = Event[Study]()  # its settings, its set of videos, or the marks on many of them
PREDICTED = Event[Study]()  # its chosen model has changed, or that model's predictions have
REPLACING_LINKS = Event[Study]()
DELETING_STUDY = Event[Study]()

MERGING_LABELS = Event[list[Label]]()  # they are about to become one, and the scheme is still the old one
LABEL_MERGED = Event[Label]()  # its marks now belong to its `merged_into`
