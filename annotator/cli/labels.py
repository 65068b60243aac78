"""Commands that merge labels and compare them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.inputs import check_output, load, reading_options, videos_option
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE, json_option, print_json, print_table
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.formats import Corpus
    from engine.marks import Viewing

MAX_PEOPLE_PRINTED = 100


class Seconds(click.ParamType):
    """Typed in seconds, and passed on in milliseconds."""

    name = "S"

    def __init__(self, least: float = 0, most: float = 1_000_000) -> None:
        self.least, self.most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        seconds = click.FLOAT.convert(value, param, ctx)
        if not self.least <= seconds <= self.most:
            self.fail(f"give a number of seconds from {self.least:,} to {self.most:,}.", param, ctx)
        return round(1000 * seconds)


labels_argument = click.argument("labels", nargs=-1, required=True, type=EXISTING_FILE)
rule_option = click.option(
    "--rule",
    type=click.Choice(["weighted", "majority"]),
    default="weighted",
    help="Weigh each person by their reliability, or take the paper's majority.",
)


@click.command()
@labels_argument
@videos_option
@rule_option
@click.option("--min-length", type=float, default=1.0, metavar="S", help="Drop shorter intervals.")
@click.option("-o", "--output", type=NEW_FILE, help="Write here, in the format of the extension.")
@reading_options
def consensus(
    labels: tuple[Path, ...],
    videos: Path | None,
    rule: str,
    min_length: float,
    output: Path | None,
    **reading: Any,
) -> None:
    """Merge several people's intervals into one set."""
    from engine.formats import write_labels
    from engine.labels.ballots import as_viewings
    from engine.labels.consensus import consensus as merge
    from engine.labels.support import free_text_questions

    if not 0 <= min_length < float("inf"):
        raise click.BadParameter("give a number of seconds, 0 or more.", param_hint="--min-length")
    check_output(output, *labels, videos)
    corpus = load(labels, videos=videos, **reading)
    crowd = _crowd(corpus, labels)
    if rule == "weighted" and _has_company(crowd):
        corpus.warn_of_guesses()
    free_text = free_text_questions(crowd)
    results = merge(crowd, corpus.durations_ms, rule=rule, min_length_ms=round(1000 * min_length))
    known_ms = corpus.known_durations_ms
    # Where everyone saw only a part, the end of the last part need not be the end of the video.
    whole_ms = known_ms | {
        each.video: results[each.video].votes.duration_ms for each in crowd if not each.seen
    }
    merged = []
    for video, result in results.items():
        marks = (agreed.as_mark(free_text, with_spread=True) for agreed in result.intervals)
        merged += as_viewings(
            video, "consensus", marks, result.track.seen, whole_ms.get(video), crowd[0].label
        )
    write_labels(merged, output, durations_ms=known_ms)


@click.command()
@labels_argument
@videos_option
@click.option("--reference", type=EXISTING_FILE, help="Also compare each person with these labels.")
@rule_option
@json_option
@reading_options
def agreement(
    labels: tuple[Path, ...],
    videos: Path | None,
    reference: Path | None,
    rule: str,
    as_json: bool,
    **reading: Any,
) -> None:
    """Measure how far annotators agree."""
    from engine.labels.agreement import agreement as measure
    from engine.labels.tables import agreement_tables
    from engine.labels.truth import truth_by_video

    corpus = load(labels, *([[reference]] if reference else []), videos=videos, **reading)
    if not _has_company(_crowd(corpus, labels)) and not reference:
        raise InputError(f"{labels[0]}: no video has two annotators to compare. Add the others' files.")
    corpus.warn_of_guesses()
    measured = measure(
        corpus.viewings,
        corpus.durations_ms,
        rule=rule,
        scenarios={name: video.scenario for name, video in corpus.videos.items()},
        reference=truth_by_video(corpus.labels[1], corpus.durations_ms) if reference else None,
    )
    if reference and not measured.overall.reference:
        raise InputError(
            f"{reference} covers nothing that the annotators saw. Check the names of its videos."
        )
    if as_json:
        print_json(measured.as_dict())
        return
    tables = agreement_tables(measured.as_dict())
    if len(measured.people) > MAX_PEOPLE_PRINTED:
        del tables["people"]
        click.echo(
            f"With --json you also get the figures of all {len(measured.people)} annotators.", err=True
        )
    for table in tables.values():
        print_table(table.header, table.rows, table.title)


@click.command()
@click.argument("predicted", type=EXISTING_FILE)
@click.argument("truth", type=EXISTING_FILE)
@videos_option
@json_option
@reading_options
def score(predicted: Path, truth: Path, videos: Path | None, as_json: bool, **reading: Any) -> None:
    """Compare predicted intervals with true ones."""
    from engine.labels.truth import truth_by_video
    from engine.metrics import score_videos

    corpus = load([predicted], [truth], videos=videos, **reading)
    if not corpus.labels[1]:
        raise InputError(f"{truth} names no video, so there is nothing to score against.")
    if any(map(_has_company, corpus.labels)):
        corpus.warn_of_guesses()
    scores = score_videos(*(truth_by_video(viewings, corpus.durations_ms) for viewings in corpus.labels))
    if as_json:
        print_json(scores.as_dict())
    else:
        rows = ((metric, own.f1, own.precision, own.recall) for metric, own in scores._asdict().items())
        print_table(("Metric", "F1", "Precision", "Recall"), rows)


def _crowd(corpus: Corpus, labels: tuple[Path, ...]) -> list[Viewing]:
    if crowd := [viewing for viewing in corpus.viewings if viewing.role == "crowd"]:
        return crowd
    raise InputError(f"{labels[0]}: there is nobody to count. Only rows whose role is crowd, or empty, vote.")


def _has_company(viewings: list[Viewing]) -> bool:
    """Whether any video has two annotators. Their weights depend on how much they left unmarked."""
    return len({(v.video, v.annotator) for v in viewings}) > len({v.video for v in viewings})


COMMANDS: list[click.Command] = [consensus, agreement, score]
