"""Runs each module here that has a `run()`, and prints its figures as a Markdown table."""

import sys
from importlib import import_module
from pathlib import Path

ALL = sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "\ndef run(" in path.read_text()
)

for name in sys.argv[1:] or ALL:
    if name not in ALL:
        sys.exit(f"There is no benchmark {name}. Choose from: {', '.join(ALL)}.")
    print(f"\n## {name}\n\n| Figure | Measured | Target | Beside |\n|---|---|---|---|")
    for figure in import_module(f"benchmarks.{name}").run():
        target = figure.target + (" **missed**" if figure.missed else "")
        print(
            f"| {figure.name} | {figure.value:.4g} {figure.unit} | {target} | {figure.beside} |", flush=True
        )
