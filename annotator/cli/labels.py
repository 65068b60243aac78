"""Commands that merge marks, compare them and sum them up."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.inputs import (
    check_output,
    exclusive_option,
    load,
    reading_options,
    to_ms,
    tolerance_option,
    videos_option,
)
from annotator.cli.terminal import EXISTING_FILE, NEW_FILE, json_option, print_json, print_table
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.formats import Corpus
    from engine.labels.rule import Rule
    from engine.marks import Viewing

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
    from engine.formats import write_labels
    from engine.labels.truth import consensus_viewings

    check_output(output, *labels, videos)
    corpus = _load(labels, videos=videos, **reading)
    crowd = _crowd(corpus, labels)
    if rule == "weighted" and _has_company(crowd):
        corpus.warn_of_guesses()
    chosen = _rule(corpus, exclusive, name=rule, tolerance_ms=tolerance_ms, min_length_ms=min_length_ms or 0)
    known_ms = corpus.known_durations_ms
    merged = consensus_viewings(crowd, corpus.durations_ms, chosen, known=known_ms)
    write_labels(merged, output, durations_ms=known_ms, definitions=corpus.definitions)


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
    from engine.agreement.figures import agreement_of
    from engine.labels.truth import true_tracks

    corpus = _load(labels, *([[reference]] if reference else []), videos=videos, **reading)
    crowd = _crowd(corpus, labels, in_company=not reference)
    corpus.warn_of_guesses()
    chosen = _rule(corpus, exclusive, name=rule, tolerance_ms=tolerance_ms)
    true = true_tracks(corpus.labels[1], corpus.durations_ms, chosen) if reference else {}
    if reference and not any(own.label in true.get(own.video, ()) for own in crowd):
        raise InputError(f"{reference} covers nothing that the annotators saw. Check its videos and labels.")
    scenarios = {name: video.scenario for name, video in corpus.videos.items()}
    figures = agreement_of(corpus.viewings, corpus.durations_ms, chosen, reference=true, scenarios=scenarios)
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
        own = agreement_tables(figures)
        if len(figures["people"]) > MAX_PEOPLE_PRINTED:
            del own["people"]
            click.echo(
                f"With --json you also get all {len(figures['people'])} annotators' figures.", err=True
            )
        tables += own.values()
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
    from engine.files import written_whole
    from engine.report.page import reliability_report

    check_output(output, *labels, videos)
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the report is a web page. Name it .html; a browser can print it as PDF.")
    corpus = _load(labels, videos=videos, **reading)
    crowd = _crowd(corpus, labels, in_company=True)
    corpus.warn_of_guesses()
    rule = _rule(corpus, exclusive, tolerance_ms=tolerance_ms)
    sources = [path.name for path in labels]
    page, figures = reliability_report(crowd, corpus.durations_ms, rule, sources, guessed=corpus.guessed)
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
    from engine import summaries
    from engine.formats import write_table
    from engine.labels.groups import one_at_a_time

    if bin_ms == 0:
        raise click.BadParameter("give a number of seconds above 0.", param_hint="--bin")
    if transitions and (bin_ms or by or not exclusive):
        raise click.UsageError("--transitions needs --exclusive, and takes neither --bin nor --by.")
    check_output(output, *labels, videos)
    corpus = _load(labels, videos=videos, **reading)
    groups = _rule(corpus, exclusive).groups
    if transitions:
        found = summaries.transitions(corpus.viewings, corpus.durations_ms, groups)
        table = summaries.transition_table(found, corpus.videos)
    else:
        corpus.warn_of_guesses()
        points = (label.name for label in corpus.definitions if label.kind == "point")
        viewings = one_at_a_time(corpus.viewings, groups)
        budgets = summaries.time_budgets(viewings, corpus.durations_ms, bin_ms, points, by)
        table = summaries.budget_table(budgets, corpus.videos, bool(bin_ms), by)
    write_table(*table, output)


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
    from engine.scoring import METRICS, score_figures

    corpus = _load([predicted], [truth], videos=videos, only_marked=True, **reading)
    if not corpus.labels[1]:
        raise InputError(f"{truth} names no video, so there is nothing to score against.")
    if any(map(_has_company, corpus.labels)):
        corpus.warn_of_guesses()
    rule = _rule(corpus, exclusive, tolerance_ms=tolerance_ms)
    figures = score_figures(corpus.labels[0], corpus.labels[1], corpus.durations_ms, rule)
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
            (label, own["true_marks"], *(own[f"{name}_f1"] for name in METRICS))
            for label, own in figures["labels"].items()
        )
        print_table(("Label", "True marks", *METRICS), rows, "F1 of each label")
    if figures["map"] is not None:
        click.echo(f"Mean average precision, at IoU 0.5 to 0.95: {figures['map']:.3f}")


def _load(*sets: Sequence[Path], **options: Any) -> Corpus:
    """As `load`, and the garbage collector rests until the command ends."""
    from engine.formats.reading import collector_paused

    click.get_current_context().with_resource(collector_paused())
    return load(*sets, **options)


def _rule(corpus: Corpus, exclusive: tuple[str, ...], **choices: Any) -> Rule:
    from engine.labels.rule import Rule, parse_groups

    viewings = (viewing for own in corpus.labels for viewing in own)
    return Rule(groups=parse_groups(exclusive, viewings), **choices)


def _crowd(corpus: Corpus, labels: tuple[Path, ...], in_company: bool = False) -> list[Viewing]:
    crowd = [viewing for viewing in corpus.viewings if viewing.role == "crowd"]
    if not crowd:
        raise InputError(
            f"{labels[0]}: there is nobody to count. Only rows whose role is crowd, or empty, vote."
        )
    if in_company and not _has_company(crowd):
        several = len({viewing.annotator for viewing in crowd}) > 1
        remedy = "If they coded the same one, name it with --video." if several else "Add the others' files."
        raise InputError(f"{labels[0]}: no video has two annotators to compare. {remedy}")
    return crowd


def _has_company(viewings: list[Viewing]) -> bool:
    """Whether any video has two annotators. Their weights depend on how much they left unmarked."""
    return len({(v.video, v.annotator) for v in viewings}) > len({v.video for v in viewings})


COMMANDS: list[click.Command] = [consensus, agreement, report, summary, score]
