"""The reliability report, from marks alone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.metadata import version
from importlib.resources import files

from engine.agreement import wording
from engine.agreement.figures import Figures, coder_figures
from engine.agreement.tables import estimate_text, label_title, questions_table, reliability_table
from engine.labels.answers import free_text_questions
from engine.labels.merging import Merged, merge
from engine.labels.rule import Rule
from engine.marks import Durations, Viewing
from engine.report.charts import coder_matrix, confusion_matrix, reliability_chart
from engine.report.disputes import DisputeLists
from engine.report.markup import Content, Html, table_of, tag

MOST_SOURCES_NAMED = 6


def reliability_report(
    viewings: Sequence[Viewing],
    durations: Durations,
    rule: Rule,
    sources: Sequence[str] = (),
    guessed: Collection[str] = (),
) -> tuple[str, Figures]:
    """The page, and its figures. `sources` names the files, and `guessed` the videos of unknown duration."""
    merged = merge(viewings, durations, rule)
    figures = coder_figures(merged.items(), rule, free_text_questions(viewings))
    open_ended = {viewing.video for viewing in viewings if not viewing.seen}.intersection(guessed)
    body = tag(
        "main",
        tag("h1", "Reliability report"),
        tag("p.verdict", wording.verdict(figures)),
        tag("p", wording.basis(figures)),
        _guesses(open_ended),
        reliability_chart(figures),
        _figures(figures),
        _details(merged, figures, rule),
        _methods(figures),
        tag("footer.muted", _made_from(sources)),
    )
    styles = "".join(
        (files("engine.report") / name).read_text("utf-8") for name in ("page.css", "static/css/charts.css")
    )
    head = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">')
    head = tag("head", head, tag("title", "Reliability report"), tag("style", Html(styles)))
    return f"<!doctype html>{tag('html', head, tag('body', body), lang='en')}\n", figures


def _guesses(videos: Collection[str]) -> Content:
    if not videos:
        return None
    return tag(
        "p.notice",
        f"The files give no duration for {wording.count(len(videos), 'video')}, so the end of the last mark "
        "stands in. That leaves out time on which the coders agree, and tends to lower kappa and alpha. "
        "Give a table of videos with their durations (--videos).",
    )


def _figures(figures: Figures) -> Iterator[Content]:
    yield tag("h2", "The figures")
    yield table_of(reliability_table(figures))
    yield tag("p.muted", wording.table_note(figures))
    if (questions := questions_table(figures)).rows:
        yield tag("h3", "Answers on the marks that coders share")
        yield table_of(questions)


def _details(merged: Merged, figures: Figures, rule: Rule) -> Iterator[Content]:
    """The matrices, and the moments that their cells lead to. A crowd has too many pairs to list."""
    paired = {
        name: label_figures for name, label_figures in figures["labels"].items() if label_figures["pairs"]
    }
    disputes = {name: DisputeLists(merged, (name,), rule, f"label{n}") for n, name in enumerate(paired)}
    if any(len(label_figures["pairs"]) > 1 for label_figures in paired.values()):
        yield _matrices(paired, disputes)
    for number, group in enumerate(figures["groups"]):
        if group["confusion"]:
            of_group = DisputeLists(merged if paired else {}, tuple(group["labels"]), rule, f"group{number}")
            yield _confusion(group, of_group)
    if disputed := [name for name in paired if disputes[name].moments]:
        yield tag("h2", "Where they differ")
        yield tag("p.muted", "For each label, the stretch of video in which the coders differ most.")
        for name in sorted(disputed, key=lambda name: paired[name][wording.main_figure(paired[name])] or 0):
            yield disputes[name].worst_stretch(), disputes[name].by_pair()


def _matrices(labels: Mapping[str, Figures], disputes: Mapping[str, DisputeLists]) -> Iterator[Content]:
    yield tag("h2", "Each pair of people")
    yield tag(
        "p.muted",
        "Each pair’s kappa, or event F1 for a point. Darker blue is better, and orange needs work. "
        "A cell leads to the moments behind it.",
    )
    yield tag(
        "div.side-by-side",
        (
            tag("div", tag("h3", label_title(name)), coder_matrix(label_figures, disputes[name].pair_link))
            for name, label_figures in labels.items()
        ),
    )


def _confusion(group: Figures, disputes: DisputeLists) -> Iterator[Content]:
    yield tag("h2", "What is confused with what")
    yield tag("p", f"Over this exclusive group, kappa is {estimate_text(group, 'kappa')}.")
    yield confusion_matrix(group, disputes.confusion_link)
    yield tag(
        "p.muted",
        "Seconds, summed over pairs of coders. Rows are for the coder whose name comes first in the "
        "alphabet, and columns for the other. Darker blue is a larger share of the row.",
    )
    yield disputes.by_confusion()


def _methods(figures: Figures) -> Iterator[Content]:
    text = wording.reliability_paragraph(figures)
    text += f" The figures were computed with Linger {version('linger-video')}."
    scale = (
        f"This report calls a label good enough above {wording.GOOD_ENOUGH:g}, where kappa is conventionally "
        "called substantial (Landis & Koch, 1977). Your field may ask for more."
    )
    yield tag("h2", "For your methods section")
    yield tag("p.methods", text), tag("p.muted", scale), tag("h3", "References")
    yield (tag("p.reference", entry) for entry in wording.references(text + scale))


def _made_from(sources: Sequence[str]) -> str:
    if len(sources) > MOST_SOURCES_NAMED:
        return f"Made from {len(sources):,} files."
    return f"Made from {wording.in_words(sources)}." if sources else ""
