"""Commands that make a file from a video."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.inputs import reading_options
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE, progress_bar
from engine.files import check_output, written_whole
from engine.intervals import Intervals

if TYPE_CHECKING:
    from engine.marks import Mark
    from engine.video.recipe import Cover

video_argument = click.argument("path", metavar="VIDEO", type=EXISTING_FILE)
output_option = click.option("-o", "--output", type=NEW_FILE, required=True, help="The file to write.")
sound_option = click.option("--sound", is_flag=True, help="Keep the sound, with all tracks mixed into one.")

log = logging.getLogger(__name__)


@click.command()
@click.argument("paths", metavar="VIDEO...", nargs=-1, required=True, type=EXISTING_FILE)
@output_option
@click.option("--fps", type=click.IntRange(1, 60), default=15, help="Frames a second.")
@click.option(
    "--size", type=click.IntRange(64, 1920), default=640, help="The most pixels on the longest side."
)
@sound_option
@click.option(
    "--blur-faces", is_flag=True, help="Blur faces. No detector finds every one, so watch the result."
)
def proxy(paths: tuple[Path, ...], output: Path, fps: int, size: int, sound: bool, blur_faces: bool) -> None:
    """Make the small, steady MP4 that annotators see.

    Several files are the chapters of one recording, in the order given.
    """
    from engine.video.proxy import make_proxy

    check_output(output, *paths)
    cover = _find_faces(paths, fps, size) if blur_faces else None
    with progress_bar(paths[0].name) as progress, written_whole(output) as film:
        made = make_proxy(paths, film, fps=fps, longest_side=size, cover=cover, progress=progress)
        if sound:
            _add_sound(paths, film, Intervals([(0, made.duration_ms)]))


def _find_faces(paths: Sequence[Path], fps: int, longest_side: int) -> Cover:
    from engine.faces.cached import blur_for
    from engine.faces.reel import Reel

    with progress_bar("Finding faces") as progress:
        return blur_for(Reel(paths, fps, longest_side), progress)


def _add_sound(paths: Sequence[Path], film: Path, shown: Intervals) -> None:
    from engine.video.dubbing import dub
    from engine.video.sound import extract_sound

    with TemporaryDirectory(dir=film.parent, prefix=".linger-") as folder:
        found = extract_sound(paths, soundtrack := Path(folder, "sound.pcm"))
        if found.has_sound:
            dub(film, soundtrack, shown, Intervals(), film)
    for warning in found.warnings or ([] if found.has_sound else [f"{paths[0]} has no sound."]):
        log.warning("%s", warning)


@click.command()
@video_argument
@output_option
def motion(path: Path, output: Path) -> None:
    """Measure how the picture moves.

    Writes an .npz with flow[n, 12, 16, 2]: the (x, y) movement from frame n to n + 1 at 15 frames a
    second, in frame widths.
    """
    from engine.video.motion import save_motion

    check_output(output, path)
    with progress_bar(path.name) as progress:
        save_motion(path, output, progress)


@click.command()
@video_argument
@click.argument("intervals", type=EXISTING_FILE)
@output_option
@click.option("--max-seconds", type=click.FloatRange(1, 1e6), help="Keep only the best that fit.")
@sound_option
@reading_options
def highlights(
    path: Path, intervals: Path, output: Path, max_seconds: float | None, sound: bool, **reading: Any
) -> None:
    """Join the marked stretches of a video into one film, in time order.

    The best have the highest score or, without scores, are the longest. Marks by several annotators
    are first merged into their consensus.
    """
    from engine.highlights import choose
    from engine.video.highlights import make_highlights

    check_output(output, path, intervals)
    marks = _marks_on(path, intervals, reading)
    stretches = choose(marks, None if max_seconds is None else round(1000 * max_seconds))
    if not stretches:
        raise click.ClickException(f"{intervals} marks nothing in {path}, so there is no film to make.")
    with progress_bar(path.name) as progress, written_whole(output) as film:
        make_highlights(path, stretches, film, progress=progress)
        if sound:
            _add_sound([path], film, stretches)


def _marks_on(path: Path, intervals: Path, reading: dict[str, Any]) -> list[Mark]:
    """The true marks on one video, according to a label file."""
    from engine.formats import match_names, read_labels
    from engine.formats.loading import cut_to_seen, log_warnings
    from engine.formats.names import KnownVideos
    from engine.formats.notices import Notice
    from engine.formats.values import listed
    from engine.labels.truth import find_truth
    from engine.marks import Mark
    from engine.video.decode import duration_ms

    length_ms = duration_ms(path)
    viewings = read_labels(intervals, videos=KnownVideos({path.name: length_ms}), **reading)
    names = sorted({viewing.video for viewing in viewings})
    [name] = match_names([str(path.absolute())], names).values()
    if names and name not in names:
        # A file that names no video is known by its own name.
        if not reading["video"] and names != [intervals.stem]:
            raise click.ClickException(
                f"{intervals} is about {listed(names, most=3)}, not {path.name}. "
                "If one of these is the same video, give its name with --video."
            )
        [name] = names
    durations_ms = {name: length_ms}
    warnings: list[Notice] = []
    of_video = cut_to_seen([viewing for viewing in viewings if viewing.video == name], durations_ms, warnings)
    log_warnings(warnings)
    truths = find_truth(of_video, durations_ms).get(name, {}).values()
    points = [Mark(point.time_ms, *point) for truth in truths for point in truth.points]
    return [mark for truth in truths for mark in truth.marks] + points


COMMANDS: list[click.Command] = [proxy, motion, highlights]
