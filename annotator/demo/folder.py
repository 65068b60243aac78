"""Keeping the demo apart from a real installation. This runs before Django, which writes to its folder."""

import os
from pathlib import Path

import platformdirs

from engine.errors import InputError

MARKER = "DEMO.txt"
INSTALLATION_FILES = ("linger.sqlite3", "secret-key", "media", "migration.lock")
INSTALLATION_SETTINGS = (
    "DATABASE_URL",
    "REDIS_URL",
    "LINGER_S3_BUCKET",
    "LINGER_SECRET_KEY",
    "LINGER_PUBLIC_URL",
    "LINGER_ON_NETWORK",
)


def claim_folder(given: Path | None) -> Path:
    """A folder that is, or now becomes, the demo's. The settings of a real installation are dropped."""
    folder = given or Path(os.environ.get("LINGER_DATA") or platformdirs.user_data_path("linger-demo"))
    if not (folder / MARKER).exists():
        if any((folder / name).exists() for name in INSTALLATION_FILES):
            raise InputError(
                f"{folder} holds a real installation, which the demo must not mix with. "
                "Give the demo a folder of its own with --data."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / MARKER).write_text("`linger demo` keeps its data here, and signs in whoever starts it.\n")
    for variable in INSTALLATION_SETTINGS:
        os.environ.pop(variable, None)
    return folder
