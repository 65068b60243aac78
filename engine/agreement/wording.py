"""Agreement figures in sentences: a verdict, what it rests on, and a paragraph for a paper."""

from collections.abc import Iterator, Sequence
from enum import Enum

from engine.agreement.coders import ENOUGH_VIDEOS, FEWEST_MARKS
from engine.agreement.icc import ONE_WAY, TWO_WAY
from engine.agreement.tables import Figures, estimate_text

GOOD_ENOUGH, MODERATE = 0.6, 0.4
"""Above these, Landis and Koch (1977) call a kappa substantial, and moderate."""
CONVINCING_MARKS = 40
"""For a figure with no confidence interval, such as a perfect one."""
MOST_NAMED = 5
LONGEST_LIST = 70
"""In letters, so that the verdict stays a sentence that can be taken in."""

REFERENCES = {
    "Cohen, 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement, 20(1), 37–46.",
    "Dawid & Skene, 1979": "Dawid, A. P., & Skene, A. M. (1979). Maximum likelihood estimation of observer "
    "error-rates using the EM algorithm. Applied Statistics, 28(1), 20–28.",
    "Krippendorff, 2004": "Krippendorff, K. (2004). Content analysis: An introduction to its methodology "
    "(2nd ed.). Sage.",
    "Landis & Koch, 1977": "Landis, J. R., & Koch, G. G. (1977). The measurement of observer agreement for "
    "categorical data. Biometrics, 33(1), 159–174.",
    "Shrout & Fleiss, 1979": "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in "
    "assessing rater reliability. Psychological Bulletin, 86(2), 420–428.",
    "Su & Grauman, 2016": "Su, Y.-C., & Grauman, K. (2016). Detecting engagement in egocentric video. "
    "European Conference on Computer Vision, 454–471.",
}
RULE_SENTENCES = {
    "weighted": "Marks were merged by a vote that weighted each annotator by their estimated sensitivity and "
    "specificity (Dawid & Skene, 1979). Boundaries were widened toward the median of those who had marked "
    "the event, and among few annotators, ties were settled toward their mean total time.",
    "majority": "Marks were merged by keeping the time that more than half of the annotators had marked, and "
    "fitting each run to the single mark that matched it best (Su & Grauman, 2016).",
}
ICC_FORMS = {TWO_WAY: "two-way random effects, absolute agreement", ONE_WAY: "one-way random effects"}


class Grade(Enum):
    """How good the agreement is. Each grade has wording for one label and for several."""

    GOOD = "is reliable enough to report", "are reliable enough to report"
    TIME_ONLY = "is reliable as time but not as events", "are reliable as time but not as events"
    POOR = "needs work", "need work"
    UNSURE = "needs more double coding to tell", "need more double coding to tell"


def main_figure(label: Figures) -> str:
    """The key of the figure that a label is judged by. A point takes no time, so it has no kappa."""
    return "event_f1" if label["kind"] == "point" else "kappa"


def grade(label: Figures) -> Grade:
    value, low = label[main_figure(label)], label[main_figure(label) + "_low"]
    if value is None or label["compared_marks"] < FEWEST_MARKS:
        return Grade.UNSURE
    if value <= GOOD_ENOUGH:
        return Grade.POOR
    if label["compared_marks"] < CONVINCING_MARKS if low is None else low <= MODERATE:
        return Grade.UNSURE
    return Grade.GOOD if (label["event_f1"] or 0) > GOOD_ENOUGH else Grade.TIME_ONLY


def verdict(figures: Figures) -> str:
    """One sentence on what is good enough to report, and what is not."""
    labels = figures["labels"]
    if not figures["double_coded_videos"]:
        return "Nothing has been coded twice yet, so reliability is unknown."
    clauses = []
    for kind in Grade:
        names = [name for name, label in labels.items() if grade(label) is kind]
        if names:
            # An example of what is good is the best one, and of anything else the worst.
            if kind is not Grade.UNSURE:
                names.sort(
                    key=lambda name: labels[name][main_figure(labels[name])], reverse=kind is Grade.GOOD
                )
            clauses.append(f"{_subject(names, len(labels))} {kind.value[len(names) > 1]}")
    sentence = "; ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _subject(names: Sequence[str], of_all: int) -> str:
    if names == [""]:
        return "the coding"
    if len(names) == of_all > 2:
        return f"all {of_all} labels"
    quoted = [f"“{name}”" for name in names]
    if len(names) > 1 and len("".join(names)) + 4 * len(names) > LONGEST_LIST:
        return f"{len(names)} labels, such as {quoted[0]},"
    return in_words(quoted)


def basis(figures: Figures) -> str:
    """A sentence on how much data the figures come from."""
    coded = f"{count(figures['annotators'], 'annotator')} coded {count(figures['coded_videos'], 'video')}"
    coded += f" ({duration_text(figures['coded_s'])})"
    if not figures["double_coded_videos"]:
        return f"{coded}, none of it more than once."
    share = figures["double_coded_s"] / figures["coded_s"]
    if share == 1:
        return f"{coded}, all of it at least twice."
    part = f"{duration_text(figures['double_coded_s'])} ({share:.{int(not 0.01 < share < 0.99)}%})"
    videos = count(figures["double_coded_videos"], "video")
    return f"{coded}, of which {part} in {videos} was coded at least twice."


def table_note(figures: Figures) -> str:
    """How to read `reliability_table`."""
    return (
        "“Marks” counts everyone’s marks in the time that was coded twice. Kappa and alpha compare the time "
        "that people marked: 1 is full agreement, and 0 is what chance would give. Event F1 scores the marks "
        f"that start within {figures['tolerance_s']:g} s of each other. The intraclass correlation (ICC) "
        "compares each video’s totals, so report it if you analyse counts or durations. It needs marks in "
        "three videos. Brackets hold 95% confidence intervals, and a dash means too little to compare."
    )


def reliability_paragraph(figures: Figures) -> str:
    """A paragraph for a methods section. It says nothing that the figures do not show."""
    return " ".join([f"In all, {basis(figures)}", *_measures(figures), *_results(figures)])


def references(text: str) -> list[str]:
    """The works that a text cites."""
    return [entry for citation, entry in REFERENCES.items() if citation in text]


def _measures(figures: Figures) -> Iterator[str]:
    labels = figures["labels"].values()

    def any_has(key: str) -> bool:
        return any(label[key] is not None for label in labels)

    if any_has("kappa"):
        yield (
            "Agreement over time was measured for each label by Cohen’s kappa (Cohen, 1960) on the time that "
            "both coders had seen, at a resolution of one millisecond, and by Krippendorff’s alpha "
            "(Krippendorff, 2004)."
        )
    if not any_has("event_f1"):
        return
    yield (
        "Agreement on events was the F1 score of onsets, matched one to one within "
        f"{figures['tolerance_s']:g} s."
    )
    pairwise = "Kappa and F1 were" if any_has("kappa") else "F1 was"
    averaged = " and averaged over pairs of coders" if figures["annotators"] > 2 else ""
    yield f"{pairwise} pooled over videos{averaged}."
    if any_has("icc_count") or any_has("icc_duration"):
        forms = sorted({label["icc_form"] for label in labels} - {None})
        totals = "counts and total durations" if any_has("icc_duration") else "counts"
        yield (
            f"The {totals} of each video were compared by the intraclass correlation of single ratings, "
            f"{' or '.join(f'{form} ({ICC_FORMS[form]}; Shrout & Fleiss, 1979)' for form in forms)}."
        )
    if with_interval := [label for label in labels if label[main_figure(label) + "_low"] is not None]:
        units = {
            "videos" if label["double_coded_videos"] >= ENOUGH_VIDEOS else "minutes"
            for label in with_interval
        }
        over = " or ".join(sorted(units))
        yield f"Ranges in brackets are 95% confidence intervals, from a jackknife over {over}."


def _results(figures: Figures) -> Iterator[str]:
    for key, title in (("kappa", "Kappa"), ("event_f1", "Event F1")):
        labels = {name: label for name, label in figures["labels"].items() if label[key] is not None}
        if len(labels) > MOST_NAMED:
            ranked = sorted(labels, key=lambda name: labels[name][key])
            low, high = (_result(name, labels[name], key) for name in (ranked[0], ranked[-1]))
            yield f"{title} ranged from {low} to {high}."
        elif labels:
            yield f"{title} was {in_words([_result(name, label, key) for name, label in labels.items()])}."
    for group in figures["groups"]:
        if group["kappa"] is not None:
            names = in_words([f"“{name}”" for name in group["labels"]])
            yield f"Over the mutually exclusive labels {names}, kappa was {estimate_text(group, 'kappa')}."


def _result(name: str, label: Figures, key: str) -> str:
    rests_on = f" (on {count(label['compared_marks'], 'mark')})" if label[f"{key}_low"] is None else ""
    return estimate_text(label, key) + rests_on + (f" for “{name}”" if name else "")


def in_words(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration_text(duration_s: float) -> str:
    for unit, unit_s in (("h", 3600), ("min", 60)):
        if duration_s >= 1.5 * unit_s:
            return f"{duration_s / unit_s:,.1f} {unit}"
    return f"{duration_s:.{int(duration_s < 10)}f} s"
