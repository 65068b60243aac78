"""Which labels the files have, which of them the user wants, and who saw which."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter

from engine.formats.bundle import look_of, with_empty_viewings
from engine.formats.choice import names_in, rename
from engine.formats.found import Found
from engine.formats.labels_table import LABEL_HEADERS
from engine.formats.notices import FileError, Notice
from engine.formats.table import words_of
from engine.formats.values import folded, listed, name_key, quoted, tidy
from engine.marks import Mark, Point, Viewing

TEXT_QUESTION = "text"
"""Where an ELAN tier is taken as one label, the question that its annotations' values answer."""


def labels_in(files: Sequence[Found]) -> list[str]:
    """The files' labels, in order of first appearance. Marks without a label count as the label ""."""
    keys = (viewing for file in files for viewing, marks in file.marks.items() if marks or viewing.label)
    return list(dict.fromkeys(viewing.label for viewing in keys))


def _is_labelled(file: Found) -> bool:
    return any(viewing.label for viewing in file.marks)


def take_labels_from(column: str, files: Sequence[Found]) -> None:
    """Makes labels of the answers in `column`. Files that lack it keep their labels, if they have any."""
    had_column = [_relabel(file, words_of(column)) for file in files]
    for file, had in zip(files, had_column, strict=True):
        is_in_order = _is_labelled(file) and (any(had_column) or words_of(column) in LABEL_HEADERS)
        if not had and not is_in_order and any(file.marks.values()):
            finding = f"{file.name}: it has nothing in a column {quoted(column)}."
            if others := sorted(
                {name for marks in file.marks.values() for mark in marks for name in mark.answers}
            ):
                finding += f" Its labels may be in {listed(others)}."
            raise FileError(Notice(finding, "Correct {label_column}.", file.name))


def _relabel(file: Found, column: str) -> bool:
    """Relabel marks by their answers in `column`, and return whether any had one.

    In Datavyu's files, the column `look.target` means the code `target` of the label `look`.
    """
    marks_by_key: defaultdict[Viewing, list[Mark]] = defaultdict(list)
    has_column = False
    for key, marks in file.marks.items():
        asked = {question for mark in marks for question in mark.answers}
        question = next(
            (
                question
                for question in asked
                if column in (words_of(question), words_of(f"{key.label} {question}"))
            ),
            None,
        )
        has_column |= question is not None
        marks_by_key.setdefault(replace(key, label=""), [])
        for mark in marks:
            answers = dict(mark.answers)
            label = key.label if question is None else tidy(answers.pop(question, key.label))
            marks_by_key[replace(key, label=label)].append(mark._replace(answers=answers))
    if has_column:
        file.marks, file.definitions, file.tiers, file.others_unseen = marks_by_key, {}, {}, False
    return has_column


def qualify_lone_tiers(files: Sequence[Found]) -> None:
    """If any file calls a tier's labels `tier: value`, rename them so in all files."""
    qualified = {tier for file in files for label, (tier, value) in file.tiers.items() if label != value}
    for file in files:
        lone = (
            (label, tier)
            for label, (tier, value) in file.tiers.items()
            if label == value and tier in qualified
        )
        rename(file, "label", {label: f"{tier}: {label}" for label, tier in lone if label})


def settle_lone_label(sets: Sequence[Sequence[Found]], warnings: list[Notice]) -> None:
    """Give one name to the label of files that have only one.

    They may leave it unnamed, or name it differently.
    """
    named = [[label for label in labels_in(files) if label] for files in sets]
    if any(len(labels) > 1 for labels in named):
        return
    names = list(dict.fromkeys(label for labels in named for label in labels))
    if len(names) > 1:
        warnings.append(Notice(f"{listed(names)} are taken to be the same label."))
    for files in sets:
        for file in files:
            rename(file, "label", dict.fromkeys(names_in([file], "label"), names[-1] if names else ""))


def pick_labels(files: Sequence[Found], chosen: Sequence[str]) -> None:
    """Keeps the chosen labels' marks. Whoever marked only other things still looked."""
    labelled = [file for file in files if _is_labelled(file)]
    for label in chosen:
        if labelled and not any(_labels_meant(file, label) for file in labelled):
            finding = f"{labelled[0].name}: no label is {quoted(label)}. Pick from {_offer(labelled)}."
            raise FileError(Notice(finding, file=labelled[0].name))
    for file in files:
        if _is_labelled(file):
            _keep(file, chosen)
        else:
            _name_the_label(file, chosen, is_known_label=bool(labelled))


def _keep(file: Found, chosen: Sequence[str]) -> None:
    meanings = {label: _labels_meant(file, label) for label in chosen}
    before, file.marks = file.marks, defaultdict(list)
    for viewing, marks in before.items():
        tier, value = file.tiers.get(viewing.label, ("", ""))
        labels = [label for label in chosen if viewing.label in meanings[label]]
        for label in labels:
            loses_text = value and folded(label) == folded(tier) != folded(value)
            file.marks[replace(viewing, label=label)] += _answering(marks, value) if loses_text else marks
        if not labels and not file.others_unseen:
            file.looked(replace(viewing, label=""))
    file.definitions = {
        label: replace(file.definitions[old], name=label)
        for label, (old, *others) in ((label, sorted(meant)) for label, meant in meanings.items() if meant)
        if not others and old in file.definitions
    }


def _answering(marks: list[Mark], text: str) -> list[Mark]:
    return [mark._replace(answers={TEXT_QUESTION: text, **mark.answers}) for mark in marks]


def _name_the_label(file: Found, chosen: Sequence[str], is_known_label: bool) -> None:
    """Give an unlabelled file the one chosen label. Refuse if another column seems to hold its labels."""
    marks = [mark for marks in file.marks.values() for mark in marks]
    if not marks:
        return
    answers = {pair for mark in marks for pair in mark.answers.items()}
    keys = set(map(name_key, chosen))
    suspects = sorted({question for question, answer in answers if name_key(answer) in keys})
    if suspects or len(chosen) > 1 or (answers and not is_known_label):
        columns = suspects or sorted({question for question, _ in answers})
        finding = f"{file.name}: it has no label column to pick {listed(chosen)} from."
        if columns:
            finding += f" Its labels may be in {listed(columns)}."
        raise FileError(Notice(finding, "Name the column that holds them with {label_column}.", file.name))
    rename(file, "label", {"": chosen[0]})


def _labels_meant(file: Found, chosen: str) -> set[str]:
    """The file's labels that `chosen` names. An ELAN label is also named by its tier or its value."""
    key = name_key(chosen)
    return {
        label
        for label in names_in([file], "label")
        if label and key in map(name_key, (label, *file.tiers.get(label, ())))
    }


def _offer(files: Sequence[Found]) -> str:
    labels = sorted(filter(None, labels_in(files)))
    labels_of = defaultdict(set)
    for file in files:
        for label, (tier, _) in file.tiers.items():
            labels_of[tier].add(label)
    if tiers := sorted(tier for tier, its_labels in labels_of.items() if len(its_labels) > 1):
        return f"{listed(tiers)}, which each take several; or {listed(labels, most=8)}"
    return listed(labels, most=30)


def marked_labels(files: Sequence[Found]) -> dict[str, set[str]]:
    marked = defaultdict(set)
    for file in files:
        for key in filter(file.marks.__getitem__, file.marks):
            marked[key.video].add(key.label)
    return marked


def viewings_of(
    files: Sequence[Found], labels: Iterable[str] = (), marked: Mapping[str, Collection[str]] | None = None
) -> list[Viewing]:
    """The files' viewings, joined. Whoever looked and has no entry for one of `labels` found none of it.

    Given `marked`, the labels with marks in each video, only those get such empty viewings.
    """
    joined: dict[Viewing, list[Mark]] = {}
    for file in files:
        for viewing, marks in file.marks.items():
            joined[viewing] = joined[viewing] + marks if viewing in joined else marks
    labels = [label for label in labels if label]
    viewings = [_with_marks(key, marks) for key, marks in joined.items()]
    if labels:
        looks = (key for file in files if not file.others_unseen for key in file.marks)
        known = set(labels)
        viewings = with_empty_viewings(
            viewings,
            looks,
            lambda video: (
                labels if marked is None else sorted(known.intersection(marked.get(video, ()))) or labels[:1]
            ),
        )
    labelled = {look_of(viewing) for viewing in viewings if viewing.label}
    return [
        viewing
        for viewing in viewings
        if viewing.label or viewing.marks or viewing.points or look_of(viewing) not in labelled
    ]


def _with_marks(key: Viewing, marks: list[Mark]) -> Viewing:
    """Fill the viewing with its marks, turning those that end where they start into points."""
    if not marks:
        return key
    marks = sorted(marks, key=itemgetter(0, 1))
    points = tuple(
        Point(mark.start_ms, mark.score, mark.answers) for mark in marks if mark.start_ms == mark.end_ms
    )
    states = tuple(mark for mark in marks if mark.start_ms < mark.end_ms) if points else tuple(marks)
    return Viewing(key.video, key.annotator, states, key.seen, key.role, key.label, points)
