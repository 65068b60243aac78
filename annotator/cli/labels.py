"""Commands that merge marks, compare them and sum them up."""

from pathlib import Path
from typing import Any

import click

from annotator.cli.inputs import (
    exclusive_option,
    reading_options,
    to_ms,
    tolerance_option,
    videos_option,
)
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE, json_option, print_json, print_table
from engine.errors import InputError
from engine.files import check_output, written_whole

MAX_PEOPLE_PRINTED = 100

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
@exclusive_option
@tolerance_option
@click.option(
    "--min-length", "min_length_ms", type=float, metavar="S", callback=to_ms, help="Drop shorter intervals."
)
@click.option("-o", "--output", type=NEW_FILE, help="Write here, in the format of the extension.")
@reading_options
def consensus(
    labels: tuple[Path, ...],
    videos: Path | None,
    rule: str,
    exclusive: tuple[str, ...],
    tolerance_ms: int,
    min_length_ms: int | None,
    output: Path | None,
    **reading: Any,
) -> None:
    """Merge several people's marks into one set."""
    from engine.formats.registry import write_bundle
    from engine.operations import labels as operations

    check_output(output, *labels, videos)
    merged = operations.consensus(labels, videos, rule, exclusive, tolerance_ms, min_length_ms, **reading)
    write_bundle(merged, output)


@click.command()
@labels_argument
@videos_option
@click.option("--reference", type=EXISTING_FILE, help="Also compare each person with these marks.")
@rule_option
@exclusive_option
@tolerance_option
@json_option
@reading_options
def agreement(
    labels: tuple[Path, ...],
    videos: Path | None,
    reference: Path | None,
    rule: str,
    exclusive: tuple[str, ...],
    tolerance_ms: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Measure how far annotators agree."""
    from engine.operations import labels as operations

    references = [reference] if reference else []
    figures = operations.agreement(labels, videos, references, rule, exclusive, tolerance_ms, **reading)
    if as_json:
        print_json(figures)
    else:
        _print_agreement(figures)


def _print_agreement(figures: dict[str, Any]) -> None:
    from engine.agreement.tables import agreement_tables, confusion_table, questions_table, reliability_table
    from engine.agreement.wording import basis, verdict

    click.echo(f"{verdict(figures)}\n{basis(figures)}\n")
    tables = [reliability_table(figures, intervals=False), *map(confusion_table, figures["groups"])]
    if len(figures["labels"]) > 1:
        tables.append(questions_table(figures))
        click.echo("With --label you get one label's other tables, and with --json everything.", err=True)
    else:
        of_labels = agreement_tables(figures)
        if len(figures["people"]) > MAX_PEOPLE_PRINTED:
            del of_labels["people"]
            click.echo(
                f"With --json you also get all {len(figures['people'])} annotators' figures.", err=True
            )
        tables += of_labels.values()
    for table in tables:
        if table.rows:
            print_table(table.header, table.rows, table.title)


@click.command()
@labels_argument
@videos_option
@exclusive_option
@tolerance_option
@click.option("-o", "--output", type=NEW_FILE, required=True, help="The HTML file to write.")
@reading_options
def report(
    labels: tuple[Path, ...],
    videos: Path | None,
    exclusive: tuple[str, ...],
    tolerance_ms: int,
    output: Path,
    **reading: Any,
) -> None:
    """Write a report on the reliability of two or more coders."""
    from engine.agreement.wording import verdict
    from engine.operations import labels as operations

    check_output(output, *labels, videos)
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the report is a web page. Name it .html; a browser can print it as PDF.")
    page, figures = operations.report(labels, videos, exclusive, tolerance_ms, **reading)
    with written_whole(output) as aside:
        aside.write_text(page, "utf-8", errors="replace")
    click.echo(f"{verdict(figures)}\nOpen {output} in a browser.")


@click.command()
@labels_argument
@videos_option
@click.option("--bin", "bin_ms", type=float, metavar="S", callback=to_ms, help="A row for every S seconds.")
@click.option("--by", multiple=True, metavar="QUESTION", help="A row for each answer, such as by subject.")
@click.option("--transitions", is_flag=True, help="Count which label follows which, in --exclusive groups.")
@exclusive_option
@click.option("-o", "--output", type=NEW_FILE, help="Write the CSV here.")
@reading_options
def summary(
    labels: tuple[Path, ...],
    videos: Path | None,
    bin_ms: int | None,
    by: tuple[str, ...],
    transitions: bool,
    exclusive: tuple[str, ...],
    output: Path | None,
    **reading: Any,
) -> None:
    """Give the count, time and latency of each label in each video."""
    from engine.formats import write_table
    from engine.operations import labels as operations

    check_output(output, *labels, videos)
    write_table(*operations.summary(labels, videos, bin_ms, by, transitions, exclusive, **reading), output)


@click.command()
@click.argument("predicted", type=EXISTING_FILE)
@click.argument("truth", type=EXISTING_FILE)
@videos_option
@click.option("--subset", metavar="NAME", help="Score only the videos of this part of a data set.")
@exclusive_option
@tolerance_option
@json_option
@reading_options
def score(
    predicted: Path,
    truth: Path,
    videos: Path | None,
    exclusive: tuple[str, ...],
    tolerance_ms: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Compare predicted marks with true ones."""
    from engine.operations import labels as operations
    from engine.scoring import METRICS

    figures = operations.score([predicted], [truth], videos, exclusive, tolerance_ms, **reading)
    if as_json:
        print_json(figures)
        return
    several = len(figures["labels"]) > 1
    rows = (
        (name, *(figures[f"{name}_{part}"] for part in ("f1", "precision", "recall"))) for name in METRICS
    )
    print_table(("Metric", "F1", "Precision", "Recall"), rows, "The mean over labels" if several else None)
    if several:
        rows = (
            (label, scores["true_marks"], *(scores[f"{name}_f1"] for name in METRICS))
            for label, scores in figures["labels"].items()
        )
        print_table(("Label", "True marks", *METRICS), rows, "F1 of each label")
    if figures["map"] is not None:
        click.echo(f"Mean average precision, at IoU 0.5 to 0.95: {figures['map']:.3f}")


COMMANDS: list[click.Command] = [consensus, agreement, report, summary, score]
