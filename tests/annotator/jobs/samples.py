"""Job functions for the tests of the queue."""

import os
import time
from pathlib import Path

from engine.errors import InputError


def note(attempt, path, seconds=0):
    """Writes its process id when it starts, and "done" as its result."""
    Path(path).write_text(str(os.getpid()))
    time.sleep(seconds)
    with attempt.commit():
        Path(path).write_text("done")


def refuse(attempt):
    raise InputError("walk.mp4 is empty. Copy it again.")


def stumble(attempt):
    raise KeyError("oops")
