"""Each function of `import linger` beside its command, on a small simulated input and on a large one."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

import linger
from annotator.cli import main
from benchmarks.support.crowds import marked_walks
from benchmarks.support.films import looped, walk_film
from benchmarks.support.harness import Figure, command_cost, cpu_seconds
from engine.formats import write_labels

HOURS, FILM_S = (1, 50), (12, 36)


def run() -> Iterator[Figure]:
    for what, script in (
        ("Python alone", "pass"),
        ("`import linger`", "import linger"),
        ("The first use of a function, with pandas", "import linger; linger.consensus"),
    ):
        yield Figure(what, min(command_cost(sys.executable, "-c", script).cpu_s for _ in range(3)), "CPU-s")
    with TemporaryDirectory() as name:
        for hours in HOURS:
            yield from _on_labels(Path(name), hours)
        yield from _on_videos(Path(name))


def _command(*arguments: object) -> Callable[[], object]:
    """Run a command in this process, so that neither side pays for starting."""
    return partial(CliRunner().invoke, main, list(map(str, arguments)), catch_exceptions=False)


def _on_labels(folder: Path, hours: int) -> Iterator[Figure]:
    path, merged, out = folder / "labels.csv", folder / "consensus.csv", folder / "out.csv"
    write_labels(marked_walks(hours).viewings, path)
    _command("consensus", path, "-o", merged)()
    frame, repeats = linger.read_labels(path), 5 if hours == HOURS[0] else 1
    for name, function, command in (
        ("read_labels", linger.read_labels, _command("convert", path, "-o", out)),
        ("write_labels", partial(linger.write_labels, path=out), _command("convert", path, "-o", out)),
        ("consensus", linger.consensus, _command("consensus", path, "-o", out)),
        ("agreement", linger.agreement, _command("agreement", path, "--json")),
        ("summary", linger.summary, _command("summary", path, "-o", out)),
        ("score", partial(linger.score, merged), _command("score", merged, path, "--json")),
    ):
        command_s = cpu_seconds(command, repeats)
        path_s, frame_s = (cpu_seconds(partial(function, given), repeats) for given in (path, frame))
        beside = (
            f"CPU-s: the command {command_s:.3f}, from a path {path_s:.3f}, from a DataFrame {frame_s:.3f}"
        )
        yield Figure(f"`{name}`, {len(frame):,} marks", max(path_s, frame_s) / command_s, "x", beside=beside)
    drawing_s = cpu_seconds(partial(linger.timeline, frame[frame.video == frame.video[0]]), repeats)
    yield Figure(f"`timeline` of one video out of {len(frame):,} marks", drawing_s, "CPU-s")


def _on_videos(folder: Path) -> Iterator[Figure]:
    """The motion is measured and cached first, by the same code for both."""
    film = walk_film(folder / "film.mp4", FILM_S[0], (160, 120), 0)
    table, labels, model = folder / "videos.csv", folder / "marks.csv", folder / "model.linger"
    table.write_text("video\nwalk.mp4")
    for seconds in FILM_S:
        video = looped(film, folder / "walk.mp4", seconds)
        rows = (f"walk.mp4,{start},{start + 3}" for start in range(1, seconds - 3, 6))
        labels.write_text("\n".join(["video,start,end", *rows]))
        linger.predict(video, progress=False)
        for name, function, command in (
            (
                "train",
                partial(linger.train, labels, table, pictures=False),
                _command("train", table, labels, "--no-pictures", "-o", model),
            ),
            ("predict", partial(linger.predict, video, model), _command("predict", video, "--model", model)),
        ):
            command_s, function_s = cpu_seconds(command, 2), cpu_seconds(partial(function, progress=False), 2)
            beside = f"CPU-s: the command {command_s:.2f}, the function {function_s:.2f}"
            yield Figure(f"`{name}`, {seconds} s of video", function_s / command_s, "x", beside=beside)
