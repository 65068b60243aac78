"""Runs benchmarks, each in a process of its own, and prints their figures as Markdown."""

import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

ALL = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))


def machine() -> str:
    about = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}. Load at the start: {os.getloadavg()[0]:.1f}."
    )


def succeeds(name: str) -> bool:
    print(f"\n## {name}\n", flush=True)
    began_s, began_cpu_s = time.perf_counter(), sum(os.times()[:4])
    with TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "benchmarks.support.table", name]
        status = subprocess.run(command, env={"LINGER_CACHE": cache, **os.environ}).returncode
    took = f"{time.perf_counter() - began_s:.0f} s ({sum(os.times()[:4]) - began_cpu_s:.0f} CPU-s)"
    print(f"\n**Failed** after {took}." if status else f"\nThis took {took}.", flush=True)
    return status == 0


if unknown := set(sys.argv[1:]) - set(ALL):
    sys.exit(f"There is no benchmark {min(unknown)}. Choose from: {', '.join(ALL)}.")
print(machine(), flush=True)
if failed := [name for name in sys.argv[1:] or ALL if not succeeds(name)]:
    sys.exit(f"Failed: {', '.join(failed)}")
