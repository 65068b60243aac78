"""A little of the data disk is kept back, since deleting a video to free space itself has to write."""

import os
import shutil
from pathlib import Path

from django.conf import settings

LARGEST_BYTES = 16 * 2**20
PARTS = 4


def _file() -> Path:
    return settings.DATA_DIR / "reserve"


def _sizes() -> tuple[int, int, int]:
    """In bytes: the reserve as it should be, the reserve as it is, and the free space."""
    disk = shutil.disk_usage(settings.DATA_DIR)
    kept = _file().stat().st_size if _file().exists() else 0
    return min(LARGEST_BYTES, disk.total // 8), kept, disk.free


def keep_reserve() -> None:
    wanted, kept, free = _sizes()
    if kept < wanted and free > 2 * wanted:
        _file().write_bytes(os.urandom(wanted))  # a disk that compresses would keep no room for zeros


def make_room() -> None:
    """On a full disk, give up a part: other writers may take it, and the next attempt needs some too."""
    wanted, kept, free = _sizes()
    if kept and free < wanted:
        os.truncate(_file(), max(0, kept - wanted // PARTS))
