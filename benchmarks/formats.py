"""Reading and writing a large simulated study, and how files past the limits are refused."""

import csv
import io
import random
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, command_cost, cpu_seconds
from engine.formats import read_labels, write_labels
from engine.formats.source import MAX_TREE_NODES, MAX_UNPACKED_BYTES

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


def write_study(path: Path, hours: int) -> int:
    """Ten people, three-minute chunks, and four or five marks with answers in each. Gives the row count."""
    chance, count = random.Random(1), 0
    with path.open("w") as file:
        print("video,annotator,start,end,seen_start,seen_end,touched,description", file=file)
        for video in range(2 * hours):
            for seen_s in range(0, 1760, 160):
                for person in chance.sample(range(200), 10):
                    times_ms = iter(sorted(chance.sample(range(180_000), chance.choice((8, 10)))))
                    for start_ms, end_ms in zip(times_ms, times_ms, strict=True):
                        count += 1
                        times = f"{seen_s + start_ms / 1000:.3f},{seen_s + end_ms / 1000:.3f}"
                        rest = f"{seen_s},{seen_s + 180},Yes,thing {chance.randrange(5000)}"
                        print(f"walk{video}.mp4,p{person},{times},{rest}", file=file)
    return count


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
        for hours in (1000, 100):
            rows = write_study(path, hours)
            cost = command_cost(sys.executable, "-c", READ, path)
            floor = f"csv.reader alone: {cpu_seconds(lambda: split_into_cells(path)):.2f} s"
            yield Figure(f"Read {hours:,} hours, {rows:,} rows of CSV", cost.cpu_s, "CPU-s", beside=floor)
            yield Figure(f"Read {hours:,} hours, peak memory", cost.peak_mb, "MB", at_most=2000)

        viewings = read_labels(path)
        for to, name in (("csv", "out.csv"), ("activitynet", "out.json"), ("elan", "out.zip")):
            output = Path(folder) / name
            cpu_s = cpu_seconds(lambda: write_labels(viewings, output, to))  # noqa: B023
            yield Figure(f"Write 100 hours as {to}", cpu_s, "CPU-s")

        for name, content in oversized_files():
            path.write_bytes(content)
            cost = command_cost(sys.executable, "-c", REFUSE, path)
            yield Figure(f"Refuse {name}", cost.cpu_s, "CPU-s", at_most=5, beside="under a 2 GB cap")
