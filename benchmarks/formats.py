"""Reading and writing a large simulated study, and how files past the limits are refused."""

import csv
import io
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.crowds import marked_walks
from benchmarks.support.harness import Figure, command_cost, cpu_seconds
from engine.formats import write_labels
from engine.formats.input_file import MAX_TREE_NODES, MAX_UNPACKED_BYTES

MEMORY_CAP_BYTES = 2_000_000_000
READ = "import sys, engine.formats as f; f.read_corpus([sys.argv[1]])"
REFUSE = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP_BYTES}, {MEMORY_CAP_BYTES}))
from engine.errors import InputError
from engine.formats import read_labels
try:
    read_labels(sys.argv[1])
except InputError:
    sys.exit(0)
sys.exit("It was not refused.")
"""


def split_into_cells(path: Path) -> None:
    with path.open(newline="") as file:
        for _ in csv.reader(file):
            pass


def oversized_files() -> Iterator[tuple[str, bytes]]:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("marks.csv", bytes(MAX_UNPACKED_BYTES + 1))
    yield "an archive that unpacks too far", packed.getvalue()
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    yield (
        "XML entities",
        f'<!DOCTYPE x [<!ENTITY e0 "x">{entities}]><ANNOTATION_DOCUMENT a="&e10;"/>'.encode(),
    )
    yield "deeply nested JSON", b"[" * 1_000_000
    yield "the most JSON that is parsed", b"[" + b"{}," * (MAX_TREE_NODES - 2) + b"{}]"
    yield "one endless row", b"start,end\n" + b"," * 50_000_000


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "marks.csv"
        for hours in (14, 140):
            viewings = marked_walks(hours).viewings
            write_labels(viewings, path)
            cost = command_cost(sys.executable, "-c", READ, path)
            floor_s = cpu_seconds(lambda: split_into_cells(path))
            beside = f"with start-up; {cost.peak_mb:.0f} MB; csv.reader alone takes {floor_s:.2f} s"
            yield Figure(f"Read {hours} hours of CSV, ten people", cost.cpu_s, "CPU-s", beside=beside)

        for to, name in (("csv", "out.csv"), ("activitynet", "out.json"), ("elan", "out.zip")):
            output = Path(folder) / name
            cpu_s = cpu_seconds(lambda: write_labels(viewings, output, to))  # noqa: B023
            yield Figure(f"Write 140 hours as {to}", cpu_s, "CPU-s")

        for name, content in oversized_files():
            path.write_bytes(content)
            cost = command_cost(sys.executable, "-c", REFUSE, path)
            yield Figure(f"Refuse {name}", cost.cpu_s, "CPU-s", at_most=5, beside="under a 2 GB cap")
