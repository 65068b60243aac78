"""Writing files so that they appear whole or not at all, and hashing them."""

import hashlib
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import InputError


def check_destination(destination: Path) -> None:
    if destination.exists() and not destination.is_file():  # renaming would replace a device or a pipe
        raise InputError(f"{destination} is not an ordinary file. Name a file to write to.")
    if not destination.resolve().parent.is_dir():
        raise InputError(f"{destination}: there is no folder {destination.parent}. Make it first.")


def check_output(output: Path | None, *inputs: object) -> None:
    """Refuse an output that cannot be written or would replace an input. Call this before any long work."""
    if output is None:
        return
    check_destination(output)
    paths = (path for path in inputs if isinstance(path, Path) and path.exists())
    if output.exists() and any(map(output.samefile, paths)):
        raise InputError(f"{output} is also an input, which would be lost. Name another file to write.")


@contextmanager
def written_whole(destination: Path) -> Iterator[Path]:
    """A path to write to, which becomes `destination` only if the block succeeds."""
    check_destination(destination)
    destination = destination.resolve()  # a link stays a link
    aside = destination.with_name(f".{secrets.token_hex(6)}.part{destination.suffix}")
    try:
        yield aside
        with aside.open("rb+") as file:
            os.fsync(file.fileno())
        aside.replace(destination)
    finally:
        aside.unlink(missing_ok=True)


def deliver(data: bytes, destination: Path | None) -> None:
    """Write a whole file, or with no destination, to standard output."""
    if destination is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    with written_whole(destination) as aside:
        aside.write_bytes(data)


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
