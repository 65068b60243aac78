"""Where what was computed from a video is kept, by the video's content."""

import os
import time
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from engine.files import content_hash, written_whole

_SETTLED_S = 2  # a file changed more recently might change again without a new timestamp


def cache_folder(video: Path) -> Path:
    """An existing folder that all copies of this video share."""
    root = Path(os.environ.get("LINGER_CACHE") or user_cache_path("linger"))
    folder = root / "videos" / _remembered_hash(video, root / "hashes")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _remembered_hash(path: Path, notes: Path) -> str:
    """Hashing hours of video takes longer than predicting on them, so an untouched file is hashed once."""
    stat = path.stat()
    identity = (path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    note = notes / sha256(ascii(identity).encode()).hexdigest()
    if note.exists():
        return note.read_text()
    settled = time.time() - stat.st_ctime > _SETTLED_S
    digest = content_hash(path)
    if settled:
        notes.mkdir(parents=True, exist_ok=True)
        with written_whole(note) as aside:
            aside.write_text(digest)
    return digest
