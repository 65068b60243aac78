"""Keeping an idle server small. Left alone, it would keep the memory that a large page or job needed."""

import ctypes
import gc
import platform
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

LARGE_CPU_S = 0.05
DELAY_S = 0.02
"""Just long enough to send the answer. A later clearing would interrupt the next page, and free less."""
M_ARENA_MAX = -8  # from glibc's malloc.h
UNUSED_BY_THE_API = ("django.contrib.postgres", "pygments", "requests", "yaml")

_is_due = threading.Lock()
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def load_rest_framework_alone() -> None:
    """Django REST framework loads each optional library that it finds, for features that Linger does not use.

    They are hidden from it here. Any other code can still import them.
    """
    hidden = [name for name in UNUSED_BY_THE_API if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        import_module("rest_framework.compat")
    finally:
        for name in hidden:
            del sys.modules[name]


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
