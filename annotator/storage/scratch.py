"""Temporary folders. They lie in the data folder, because the system's temporary folder is often small."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from filelock import FileLock, Timeout


def _root() -> Path:
    root = settings.DATA_DIR / "scratch"
    root.mkdir(exist_ok=True)
    return root


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder that goes when the block ends or, after a kill, at the next `sweep`."""
    with FileLock(_root() / "lock"):  # a sweep must not find the folder before it is locked
        holder = TemporaryDirectory(dir=_root(), ignore_cleanup_errors=True)
        in_use = FileLock(Path(holder.name, "lock")).acquire()
    with holder as name, in_use:
        folder = Path(name, "files")
        folder.mkdir()
        yield folder


def sweep() -> None:
    """Remove the folders of processes that died: the system has released their locks."""
    with FileLock(_root() / "lock"):
        for entry in os.scandir(_root()):
            if entry.is_dir() and not _in_use(Path(entry)):
                shutil.rmtree(entry, ignore_errors=True)


def _in_use(folder: Path) -> bool:
    try:
        with FileLock(folder / "lock", timeout=0):
            return False
    except Timeout:
        return True
