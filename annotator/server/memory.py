"""Giving back the memory that a large page needed. Python and the C library would keep it for good."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LARGE_CPU_S = 0.05
DELAY_S = 2  # large pages that come together share one clearing

_is_due = threading.Lock()


@contextmanager
def cleared_if_large() -> Iterator[None]:
    began_s = time.thread_time()
    yield
    if time.thread_time() - began_s > LARGE_CPU_S and _is_due.acquire(blocking=False):
        timer = threading.Timer(DELAY_S, _clear)
        timer.daemon = True
        timer.start()


def _clear() -> None:
    _is_due.release()
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # only glibc's
        trim(0)
