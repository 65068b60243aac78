"""What one piece of work costs through a command, Python or a server, and how that grows with its size."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import httpx
import psutil

from benchmarks.support.harness import Cost, Figure, command_cost
from benchmarks.support.running import server_cpu_s, web_process
from linger import Client, Study
from tests.support.installation import Installation

TIMES = 10
SAMPLE_S = 0.1

Costs = Iterator[tuple[str, Cost]]


def growth(name: str, less: Cost, more: Cost) -> Figure:
    """How much more ten times the work costs: in CPU time or in memory, whichever grows more."""
    beside = (
        f"CPU {less.cpu_s:.2f} → {more.cpu_s:.2f} s, by the clock {less.wall_s:.1f} → "
        f"{more.wall_s:.1f} s, {less.peak_mb:.0f} → {more.peak_mb:.0f} MB"
    )
    return Figure(name, max(more.cpu_s / less.cpu_s, more.peak_mb / less.peak_mb), "x", TIMES, beside=beside)


def growths(usual: Costs, tenfold: Costs, sizes: str) -> Iterator[Figure]:
    for (name, less), (_, more) in zip(list(usual), tenfold, strict=True):
        yield growth(f"{name}, growth, {sizes}", less, more)


def python_cost(call: str) -> Cost:
    """A function of `import linger`, in a new Python, as a command also pays for starting."""
    return command_cost(sys.executable, "-c", f"import linger; linger.{call}")


def python_client(linger: Installation, researcher: httpx.Client) -> Client:
    token = researcher.headers["Authorization"].removeprefix("Bearer ")
    return linger.exits.enter_context(Client(linger.url, token))


def served_cost(linger: Installation, study: Study, work: Callable[[], object]) -> Cost:
    """Work that is asked of a server, with all the jobs that follow from it.

    The CPU time is the client's and the server's together. The memory is the largest server process's.
    """
    is_over = Event()
    with ThreadPoolExecutor(1) as pool:
        peak_mb = pool.submit(_peak_mb, web_process(linger), is_over)
        began_s, began_cpu_s = time.perf_counter(), server_cpu_s(linger) + time.thread_time()
        try:
            work()
            wall_s = time.perf_counter() - began_s
            study.wait()
        finally:
            is_over.set()
    return Cost(server_cpu_s(linger) + time.thread_time() - began_cpu_s, wall_s, peak_mb.result())


def _peak_mb(web: psutil.Process, is_over: Event) -> float:
    peak = web.memory_info().rss
    while not is_over.wait(SAMPLE_S):
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, *(each.memory_info().rss for each in (web, *web.children(recursive=True))))
    return peak / 2**20
