"""Writes simulated walks and their labels to a folder: `python -m annotator.demo.corpus --help`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress as Bar

from annotator.demo.annotators import Person, crowd_viewings, make_crowd, recorder_viewing
from annotator.demo.film import film
from annotator.demo.script import Walk, plan_corpus
from engine.formats import write_labels, write_videos
from engine.marks import Role
from engine.progress import Progress, part_of, silent

SHORTEST_WALK_S = 5


def write_corpus(
    folder: Path,
    walks: Sequence[Walk],
    crowd: Sequence[Person],
    size: tuple[int, int] = (160, 120),
    progress: Progress = silent,
) -> None:
    """The videos, then truth.csv, crowd.csv, recorders.csv and, last of all, videos.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    for done, walk in enumerate(walks):
        step = part_of(progress, done / len(walks), (done + 1) / len(walks))
        film(walk, folder / f"{walk.name}.mp4", size, progress=step)
    write_labels([replace(walk.reference, role=Role.CROWD) for walk in walks], folder / "truth.csv")
    write_labels([viewing for walk in walks for viewing in crowd_viewings(walk, crowd)], folder / "crowd.csv")
    write_labels([recorder_viewing(walk) for walk in walks], folder / "recorders.csv")
    write_videos([walk.info for walk in walks], folder / "videos.csv")


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(file_okay=False, writable=True, path_type=Path))
@click.option("--minutes", type=click.IntRange(min=1), default=60, help="The length of all walks together.")
@click.option("--seed", default=0, help="Decides the walks, the recorders' styles and the crowd.")
@click.option("--recorders", type=click.IntRange(min=1), default=6, help="Each walks once in each scenario.")
@click.option("--width", type=click.IntRange(32, 3840), default=160, help="In pixels; the picture is 4:3.")
def main(folder: Path, minutes: int, seed: int, recorders: int, width: int) -> None:
    """Write simulated videos to a new FOLDER, with their truth and a simulated crowd's marks."""
    if folder.exists() and any(folder.iterdir()):
        raise click.UsageError(f"{folder} is not empty. Name a new folder.")
    walks = plan_corpus(minutes, seed, recorders)
    if walks[0].duration_ms < 1000 * SHORTEST_WALK_S:
        raise click.UsageError(f"Walks would last under {SHORTEST_WALK_S} s. Raise --minutes.")
    with Bar(console=Console(stderr=True)) as bar:
        task = bar.add_task("Rendering", total=1)
        size = width, width * 3 // 4
        write_corpus(
            folder, walks, make_crowd(seed=seed), size, lambda done: bar.update(task, completed=done)
        )


if __name__ == "__main__":
    main()
