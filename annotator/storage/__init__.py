"""Where media lives: a folder, or a bucket that several machines share. Files are known by keys."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, cast

from django.core.files.storage import default_storage

URL_LIFETIME_S = 3600


class Media(Protocol):
    def put(self, path: Path, key: str) -> None:
        """Move a finished local file into storage: whole and durable, or not at all."""

    def move(self, key: str, new_key: str) -> None:
        """Give a file another key, which ends its signed URLs. Does nothing if the file is not there."""

    def fetched(self, key: str) -> AbstractContextManager[Path]:
        """A local path to read the file from, for the length of the block."""

    def signed_url(self, key: str, download_as: str = "") -> str:
        """An address that gives this one file to whoever holds it, for at most URL_LIFETIME_S."""

    def keys(self, prefix: str = "") -> Iterator[str]:
        """Every key in the folder `prefix`, at any depth."""

    def delete_folder(self, prefix: str) -> None: ...

    def delete(self, key: str) -> None: ...

    def exists(self, key: str) -> bool: ...

    def size(self, key: str) -> int: ...

    def origin(self) -> str:
        """Where signed URLs point, as a source in a content security policy."""


media = cast(Media, default_storage)
