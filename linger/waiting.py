"""Waiting for a server's jobs."""

from collections.abc import Callable, Mapping
from time import monotonic, sleep
from typing import Any

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.05, 2


def poll(ask: Callable[[], Any], is_over: Callable[[Any], object], timeout_s: float | None = None) -> Any:
    began_s, pause_s = monotonic(), FIRST_PAUSE_S
    while not is_over(answer := ask()):
        if timeout_s is not None and monotonic() - began_s > timeout_s:
            raise TimeoutError(f"The server is still at work after {timeout_s:g} s.")
        sleep(pause_s)
        pause_s = min(1.3 * pause_s, LONGEST_PAUSE_S)
    return answer


def failure_of(job: Mapping[str, Any] | None) -> str:
    """Empty unless the job has failed or was cancelled."""
    if not job or job["state"] not in ("failed", "cancelled"):
        return ""
    return f"{job['title']}: {job['error'] or 'it was cancelled.'}"
