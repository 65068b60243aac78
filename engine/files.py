"""Writing files whole, and knowing them by content."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written_whole(destination: Path) -> Iterator[Path]:
    """A path to write to, which becomes `destination` only if the block succeeds."""
    aside = destination.with_name(f".{secrets.token_hex(6)}.part{destination.suffix}")
    try:
        yield aside
        with aside.open("rb+") as file:
            os.fsync(file.fileno())
        aside.replace(destination)
    finally:
        aside.unlink(missing_ok=True)


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
