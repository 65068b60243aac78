"""Storing and deleting files so that no crash leaves one behind. Each film has a folder of its own."""

import posixpath
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from annotator.jobs.upkeep import DELETE_FILES
from annotator.studies.models import Chunk, Video

ABANDONED_AFTER_S = 12 * 3600


@contextmanager
def provisional_folder(parent: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """A new folder in storage, and the function that keeps it.

    Call that in the transaction that stores its keys. Otherwise the folder is deleted: when the block
    ends or, after a kill, some hours later.
    """
    folder = f"{parent}/{secrets.token_hex(8)}"
    deletion = DELETE_FILES.request(None, delay_s=ABANDONED_AFTER_S, folder=folder)
    waiting = DELETE_FILES.jobs(folder=folder).filter(pk=deletion.pk)
    try:
        yield folder, waiting.delete
    finally:
        if waiting.exists():
            DELETE_FILES.request(None, folder=folder)


def discard(*keys: str) -> None:
    """Deletes the folders that these files are in, once the current transaction has committed."""
    for folder in {posixpath.dirname(key) for key in keys} - {""}:
        DELETE_FILES.request(None, folder=folder)


def sheets(film: Video | Chunk) -> list[str]:
    return film.thumbnails.get("sheets", [])
