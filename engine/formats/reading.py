"""Sets of label files, read with the user's choices applied and one name for each thing."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from engine.formats import choice, label_choice
from engine.formats.bundle import Bundle
from engine.formats.datavyu import is_spreadsheet
from engine.formats.found import Found
from engine.formats.input_file import MAX_UNPACKED_BYTES, MB, InputFile
from engine.formats.names import match_names
from engine.formats.notices import Notice
from engine.formats.options import ReadOptions
from engine.formats.registry import read_file
from engine.formats.values import listed, name_key, tidy
from engine.marks import Viewing
from engine.scheme import LabelSpec
from engine.video import VIDEO_SUFFIXES

File = InputFile | Path | str

# What lies beside the labels in a lab's folders. ELAN keeps its settings in .pfsx and its backups in .001.
_NOT_LABELS = {
    *VIDEO_SUFFIXES,
    *(".pfsx", ".001", ".etf", ".db", ".ini", ".pdf", ".doc", ".docx", ".md", ".r", ".py"),
    *(".png", ".jpg", ".jpeg", ".wav", ".mp3"),
}


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector.

    Marks form no cycles, and scanning millions of them took a third of the time.
    """
    # Whoever finds it paused leaves it alone. Or a thread could undo another's resuming, for good.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(frozen=True)
class FileSets:
    """What each set's files hold. `chosen` has the labels that the user picked, if any."""

    sets: list[list[Found]]
    chosen: list[str]
    warnings: list[Notice]

    @property
    def files(self) -> list[Found]:
        return [file for files in self.sets for file in files]

    @property
    def durations_ms(self) -> dict[str, int]:
        """The durations that the files state."""
        return {video: ms for file in self.files for video, ms in file.durations_ms.items()}

    @property
    def label_names(self) -> list[str]:
        return self.chosen or label_choice.labels_in(self.files) or [""]

    @property
    def definitions(self) -> list[LabelSpec]:
        """What the files say about their labels, with those that nobody used."""
        return list({name: spec for file in self.files for name, spec in file.definitions.items()}.values())

    def viewings(self, number: int = 0, only_marked: bool = False) -> list[Viewing]:
        """The viewings of one set, with an empty one for each label that was looked for and not found.

        A public data set may have hundreds of labels but only one or two in each video. `only_marked` leaves
        out the empty viewings of labels that nobody marked in that video. It is ignored if any video has
        several annotators, because those viewings then affect their weights.
        """
        files = self.sets[number]
        people = {(key.video, key.annotator) for file in files for key in file.marks} if only_marked else ()
        is_sparse = only_marked and len(people) == len(dict(people))
        marked = label_choice.marked_labels(self.files) if is_sparse else None
        return label_choice.viewings_of(files, self.chosen or label_choice.labels_in(files), marked)

    def as_written(self) -> Bundle:
        """The first set of files as they were written, with no empty viewings added for unmarked labels."""
        if self.chosen or any(file.others_unseen for file in self.sets[0]):
            bundle = Bundle.of(self.viewings(), self.durations_ms, self.definitions)
        else:
            bundle = Bundle(label_choice.viewings_of(self.sets[0]), self.durations_ms, self.definitions)
        parents = {tier: parent for file in self.files for tier, parent in file.parent_tiers.items()}
        return replace(bundle, parent_tiers=parents)


@collector_paused()
def read_sets(sets: Sequence[Sequence[File]], options: ReadOptions, keep_spellings: bool = False) -> FileSets:
    found: list[list[Found]] = []
    warnings = []
    for files in sets:
        found.append([])
        for upload in map(InputFile.of, files):
            found[-1] += [read_file(source, options) for source in unpacked(upload)]
            warnings += upload.warnings
    file_sets = settle(found, options, keep_spellings=keep_spellings)
    return replace(file_sets, warnings=warnings + file_sets.warnings)


def settle(
    sets: list[list[Found]],
    options: ReadOptions,
    options_by_file: Mapping[str, ReadOptions] | None = None,
    keep_spellings: bool = False,
) -> FileSets:
    """Makes the files' names agree with each other and with the known videos. It changes the files.

    Unless `keep_spellings`, labels that differ only in letter case become one.
    """
    every_file = [file for files in sets for file in files]
    warnings: list[Notice] = []
    file_options = [(options_by_file or {}).get(file.name, options) for file in every_file]
    choice.settle_names(every_file, file_options)
    for column in dict.fromkeys(filter(None, (set_options.label_column for set_options in file_options))):
        pairs = zip(every_file, file_options, strict=True)
        label_choice.take_labels_from(
            column, [file for file, set_options in pairs if set_options.label_column == column]
        )
    known = dict.fromkeys(options.videos.durations_ms)
    for files in sets:
        names = match_names(choice.names_in(files, "video"), known, warnings)
        known |= dict.fromkeys(names.values())
        changed = {old: new for old, new in names.items() if old != new}
        for file in files:
            choice.rename(file, "video", changed)
        choice.unify_spellings(files, "annotator", warnings)
    label_choice.qualify_lone_tiers(every_file)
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
    notices = [notice for file in every_file for notice in file.warnings]
    return FileSets(sets, chosen, list(dict.fromkeys(notices + warnings)))


def unpacked(source: InputFile) -> Iterator[InputFile]:
    """The file itself or, if it is an archive of files, each of them that can hold labels."""
    if not _is_archive(source):
        yield source
        return
    if not source.member_names or "mimetype" in source.member_names:
        raise source.error("it is neither an .xlsx workbook nor an archive of files. Save it as CSV.")
    passed_over, nested_bytes = [], 0
    for name, member in zip(source.member_names, source.each_member(), strict=True):
        path = PurePath(name.lower())
        if path.suffix in _NOT_LABELS or path.stem == "readme" or path.name.startswith("~$"):
            passed_over.append(name)
        elif _is_archive(member):
            raise member.error("it is an archive inside an archive. Unpack it.")
        elif (nested_bytes := nested_bytes + member.unpacked_bytes) > MAX_UNPACKED_BYTES:
            raise source.error(f"it unpacks to over {MAX_UNPACKED_BYTES // MB} MB. Split it up.")
        else:
            yield member
    if passed_over:
        source.warn(f"{listed(passed_over, most=3)} cannot hold labels, and were passed over.")


def _is_archive(source: InputFile) -> bool:
    if not source.is_zip:
        return False
    from engine.formats.workbook import is_workbook

    return not (is_workbook(source) or is_spreadsheet(source))
