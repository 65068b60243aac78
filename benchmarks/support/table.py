"""Runs the one benchmark that is named, and prints each figure as soon as it is known."""

import os
import sys
from importlib import import_module

# As the `linger` command sets it. Idle threads spin, which would add to our CPU time and to peers'.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
table, sys.stdout = sys.stdout, sys.stderr  # whatever else is printed stays out of the table
print("| Figure | Measured | Target | Beside |\n|---|---|---|---|", file=table, flush=True)
for figure in import_module(f"benchmarks.{sys.argv[1]}").run():
    target = figure.target + (" **missed**" if figure.missed else "")
    print(f"| {figure.name} | {figure.measured} | {target} | {figure.beside} |", file=table, flush=True)
