"""Sets of label files, read with the user's choices applied and one name for each thing."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from engine.formats import choice, label_choice
from engine.formats.bundle import Bundle
from engine.formats.datavyu import is_spreadsheet
from engine.formats.found import Found
from engine.formats.names import match_names
from engine.formats.notices import Notice
from engine.formats.options import Options
from engine.formats.registry import read_file
from engine.formats.source import Source
from engine.formats.values import name_key, tidy
from engine.marks import Viewing
from engine.scheme import LabelSpec

File = Source | Path | str


@contextmanager
def collector_paused() -> Iterator[None]:
    """Marks form no cycles, yet searching millions of them for some would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(frozen=True)
class Reading:
    """What each set's files hold. `chosen` has the labels that the user picked, if any."""

    sets: list[list[Found]]
    chosen: list[str]
    warnings: list[Notice]

    @property
    def files(self) -> list[Found]:
        return [file for files in self.sets for file in files]

    @property
    def durations_ms(self) -> dict[str, int]:
        """Those that the files state."""
        return {video: ms for file in self.files for video, ms in file.durations_ms.items()}

    @property
    def label_names(self) -> list[str]:
        return self.chosen or label_choice.labels_in(self.files) or [""]

    @property
    def definitions(self) -> list[LabelSpec]:
        """What the files say about their labels, with those that nobody used."""
        return list({name: own for file in self.files for name, own in file.definitions.items()}.values())

    def viewings(self, number: int = 0) -> list[Viewing]:
        """One set's, in which each look has a viewing for every label that it saw."""
        files = self.sets[number]
        return label_choice.viewings_of(files, self.chosen or label_choice.labels_in(files))

    def as_written(self) -> Bundle:
        """The first set, to be written again without an entry for all that somebody did not mark."""
        if self.chosen or any(file.others_unseen for file in self.sets[0]):
            return Bundle.of(self.viewings(), self.durations_ms, self.definitions)
        return Bundle(label_choice.viewings_of(self.sets[0]), self.durations_ms, self.definitions)


@collector_paused()
def read_sets(sets: Sequence[Sequence[File]], options: Options, keep_spellings: bool = False) -> Reading:
    found = [
        [read_file(source, options) for file in files for source in unpacked(Source.of(file))]
        for files in sets
    ]
    return settle(found, options, keep_spellings=keep_spellings)


def settle(
    sets: list[list[Found]],
    options: Options,
    options_by_file: Mapping[str, Options] | None = None,
    keep_spellings: bool = False,
) -> Reading:
    """Makes the files' names agree with each other and with the known videos. It changes the files.

    Unless `keep_spellings`, labels that differ only in letter case become one.
    """
    every_file = [file for files in sets for file in files]
    warnings: list[Notice] = []
    own_options = [(options_by_file or {}).get(file.name, options) for file in every_file]
    choice.settle_names(every_file, own_options)
    for column in dict.fromkeys(filter(None, (own.label_column for own in own_options))):
        pairs = zip(every_file, own_options, strict=True)
        label_choice.take_labels_from(column, [file for file, own in pairs if own.label_column == column])
    known = dict.fromkeys(options.videos.durations_ms)
    for files in sets:
        names = match_names(choice.names_in(files, "video"), known, warnings)
        known |= dict.fromkeys(names.values())
        changed = {old: new for old, new in names.items() if old != new}
        for file in files:
            choice.rename(file, "video", changed)
        choice.unify_spellings(files, "annotator", warnings)
    chosen = list({name_key(label): tidy(label) for label in options.labels}.values())
    if chosen:
        label_choice.pick_labels(every_file, chosen)
    else:
        if not keep_spellings:
            choice.unify_spellings(every_file, "label", warnings)
        label_choice.settle_lone_label(sets, warnings)
    for file in every_file:
        if not file.marks:
            file.warn("it holds no labels.")
    own = [notice for file in every_file for notice in file.warnings]
    return Reading(sets, chosen, list(dict.fromkeys(own + warnings)))


def unpacked(source: Source) -> list[Source]:
    if not source.is_zip:
        return [source]
    from engine.formats.workbook import is_workbook

    if is_workbook(source) or is_spreadsheet(source):
        return [source]
    if not source.members or any(
        member.is_zip or member.name.endswith("/mimetype") for member in source.members
    ):
        raise source.error("it is neither an .xlsx workbook nor an archive of text files. Save it as CSV.")
    return source.members
