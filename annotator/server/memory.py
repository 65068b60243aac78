"""Giving back the memory that a large page needed. Python and the C library would keep it for good."""

import ctypes
import gc
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LARGE_CPU_S = 0.05
DELAY_S = 2  # large pages that come together share one clearing
M_ARENA_MAX = -8  # from glibc's malloc.h

_is_due = threading.Lock()
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Make all threads share one heap, so that they reuse each other's freed memory.

    Call it before any thread starts.
    """
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


@contextmanager
def cleared_if_large() -> Iterator[None]:
    began_s = time.thread_time()
    yield
    if time.thread_time() - began_s > LARGE_CPU_S:
        clear_soon()


def clear_soon() -> None:
    if _is_due.acquire(blocking=False):
        timer = threading.Timer(DELAY_S, _clear)
        timer.daemon = True
        timer.start()


def _clear() -> None:
    _is_due.release()
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
