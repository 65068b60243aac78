"""Storing and deleting files so that no crash leaves one behind. Each film has a folder of its own."""

import posixpath
import secrets
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job
from annotator.jobs.upkeep import DELETE_FILES
from annotator.storage import media
from annotator.studies.models import Video

ABANDONED_AFTER_S = 12 * 3600


@contextmanager
def provisional_folder(parent: str) -> Iterator[tuple[str, Callable[[], None]]]:
    """A new folder in storage, and the function that keeps it.

    Call that function in the transaction that stores the files' keys. Otherwise the folder is deleted when
    the block ends or, after a crash, some hours later.
    """
    folder = f"{parent}/{secrets.token_hex(8)}"
    deletion = DELETE_FILES.request(None, delay_s=ABANDONED_AFTER_S, folder=folder)
    row = Job.objects.filter(pk=deletion.pk)

    def keep() -> None:
        if not row.filter(attempts=0).delete()[0]:  # as on a laptop that slept through the night
            raise TimeoutError("The work took so long that its files were taken for abandoned.")

    try:
        yield folder, keep
    finally:
        if row.exists():
            DELETE_FILES.request(None, folder=folder)


def discard(*keys: str) -> None:
    """Deletes the folders that these files are in, once the current transaction has committed."""
    for folder in {posixpath.dirname(key) for key in keys} - {""}:
        DELETE_FILES.request(None, folder=folder)


def move_out_of_reach(key: str) -> str:
    """Move a film to a key that is never served, and return that key."""
    new_key = f"{posixpath.dirname(key)}/withdrawn.mp4"
    media.move(key, new_key)
    return new_key


def withdraw(attempt: Attempt, proxy_key: str) -> None:
    move_out_of_reach(proxy_key)


@contextmanager
def fetched_source(video: Video) -> Iterator[list[Path]]:
    """The original files, in order.

    They include private time, so only `rendering` may make films from them.
    """
    with ExitStack() as stack:
        yield [stack.enter_context(media.fetched(file.key)) for file in video.source_files]


def fetched_proxy(video: Video) -> AbstractContextManager[Path]:
    """The latest proxy, even if it has been withdrawn. Use it only to cut films from, and never serve it."""
    return media.fetched(video.proxy_key or move_out_of_reach(video.withdrawn_key))
