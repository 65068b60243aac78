"""The settings that an installation chooses. A malformed one stops start-up with its name and the remedy."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs

from engine.errors import InputError

MIN_SECRET_LENGTH = 32


def data_folder() -> Path:
    folder = Path(os.environ.get("LINGER_DATA") or platformdirs.user_data_path("linger")).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """The key that signs sessions and media addresses: given, or made once and kept in the data folder."""
    if given := os.environ.get("LINGER_SECRET_KEY"):
        if len(given) < MIN_SECRET_LENGTH:
            raise InputError(
                f"LINGER_SECRET_KEY needs at least {MIN_SECRET_LENGTH} characters. "
                "Make one with `openssl rand -hex 32`."
            )
        return given
    if os.environ.get("LINGER_S3_BUCKET"):
        raise InputError(
            "With LINGER_S3_BUCKET, machines share no folder in which to keep a key. "
            "Give them all one LINGER_SECRET_KEY: make it with `openssl rand -hex 32`."
        )
    path = folder / "secret-key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)  # unlike a rename, this lets the first of two starting processes win
    return path.read_text().strip()


def address(variable: str, schemes: tuple[str, ...], example: str) -> str:
    """A URL without its last slash, or "" where the variable is not set."""
    url = os.environ.get(variable, "").strip().rstrip("/")
    if url and not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise InputError(f"{variable} must look like {example}. Correct it, or leave it unset.")
    return url


def public_url() -> str:
    url = address("LINGER_PUBLIC_URL", ("https",), "https://linger.example.org")
    if urlsplit(url).path:
        raise InputError(
            "LINGER_PUBLIC_URL has a path. Linger needs a host name of its own: remove the path."
        )
    return url


def allowed_hosts() -> list[str]:
    public = urlsplit(public_url()).hostname
    # Set by `serve --host`, where we cannot know the host names.
    if not public and os.environ.get("LINGER_ON_NETWORK"):
        return ["*"]
    return ["localhost", "127.0.0.1", "[::1]", *filter(None, [public])]


def database(folder: Path) -> dict[str, Any]:
    url = address("DATABASE_URL", ("postgres", "postgresql"), "postgres://user:password@host/linger")
    if url:
        return {**environ.Env.db_url_config(url), "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "linger.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Take the write lock at the start. SQLite fails, and does not wait, when a reading transaction
            # tries to write.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL puts each commit on disk before it is acknowledged; secure_delete makes erasing real.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }


def media_storage(folder: Path) -> dict[str, Any]:
    bucket = os.environ.get("LINGER_S3_BUCKET")
    if not bucket:
        return {
            "BACKEND": "annotator.storage.folder.FolderStorage",
            "OPTIONS": {"location": folder / "media"},
        }
    endpoint = address("LINGER_S3_ENDPOINT", ("https", "http"), "https://s3.example.org")
    return {
        "BACKEND": "annotator.storage.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": bucket, "endpoint_url": endpoint or None},
    }
