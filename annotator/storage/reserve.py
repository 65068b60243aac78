"""A reserve of disk space. Deleting a video needs to write, so it would fail on a completely full disk."""

import os
import shutil
from pathlib import Path

from django.conf import settings

LARGEST_BYTES = 16 * 2**20
PARTS = 4


def _file() -> Path:
    return settings.DATA_DIR / "reserve"


def _sizes() -> tuple[int, int, int]:
    """The reserve's wanted size, its present size and the free space, in bytes."""
    disk = shutil.disk_usage(settings.DATA_DIR)
    kept = _file().stat().st_size if _file().exists() else 0
    return min(LARGEST_BYTES, disk.total // 8), kept, disk.free


def keep_reserve() -> None:
    wanted, kept, free = _sizes()
    if kept < wanted and free > 2 * wanted:
        # Random, as a compressing disk would reserve nothing for zeros.
        _file().write_bytes(os.urandom(wanted))


def make_room() -> None:
    """On a full disk, free part of the reserve.

    The rest is kept for a next try, as other writers may fill the gap.
    """
    wanted, kept, free = _sizes()
    if kept and free < wanted:
        os.truncate(_file(), max(0, kept - wanted // PARTS))
