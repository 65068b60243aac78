"""Applies the user's choice of label, video and annotator to what the files hold."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import PurePath

from engine.errors import InputError
from engine.formats.found import Found
from engine.formats.names import match_names
from engine.formats.values import folded, listed, name_key, quoted, tidy
from engine.marks import Mark, Viewing

log = logging.getLogger(__name__)


def regroup(file: Found, change: Callable[[Viewing], Viewing | None]) -> None:
    """Changes each viewing. Those that become alike are joined, and None drops one."""
    before = list(file.marks.items())
    file.marks.clear()
    for viewing, marks in before:
        if changed := change(viewing):
            file.marks[changed] += marks


def rename(file: Found, field: str, names: dict[str, str]) -> None:
    """Gives videos, annotators or labels their new names."""
    if all(old == new for old, new in names.items()):
        return

    def renamed(viewing: Viewing) -> Viewing:
        old = getattr(viewing, field)
        return replace(viewing, **{field: names[old]}) if old in names else viewing  # type: ignore[arg-type]

    regroup(file, renamed)
    if field == "video":
        file.durations_ms = {names.get(video, video): ms for video, ms in file.durations_ms.items()}


def names_in(files: Sequence[Found], field: str) -> list[str]:
    return list(dict.fromkeys(map(attrgetter(field), chain.from_iterable(file.marks for file in files))))


def settle_names(files: Sequence[Found], video: str | None, annotator: str | None) -> None:
    """Gives every viewing a video and an annotator: the user's, the file's, or else the file's own name."""
    nameless = [file for file in files if any(not (key.video or key.annotator) for key in file.marks)]
    if len(nameless) > 1 and not (video or annotator):
        raise InputError(
            f"{listed(file.source.name for file in nameless)} name neither a video nor an annotator. "
            "Give --video NAME if they are about one video, or --annotator NAME if they are by one person."
        )
    for file, own_name in zip(files, _own_names(files), strict=True):
        for field, chosen in (("video", video), ("annotator", annotator)):
            if chosen:
                _choose(file, field, tidy(chosen))
            else:
                rename(file, field, {"": own_name} if "" in names_in([file], field) else {})


def _own_names(files: Sequence[Found]) -> list[str]:
    """ann/walk.eaf and ben/walk.eaf are two people's files, so namesakes keep their folders."""
    paths = [PurePath(file.source.name) for file in files]
    counts = Counter(folded(path.stem) for path in set(paths))
    return [
        tidy(path.stem if counts[folded(path.stem)] == 1 else (path.parent / path.stem).as_posix())
        for path in paths
    ]


def _choose(file: Found, field: str, chosen: str) -> None:
    """Picks `chosen` from a file that has it among others; else it replaces whatever the file says."""
    names = names_in([file], field)
    if len(names) > 1:
        match = match_names([chosen], names)[chosen] if field == "video" else chosen
        if match in names:
            regroup(file, lambda viewing: viewing if getattr(viewing, field) == match else None)
            return
        log.warning("%s: %s are all taken as %s.", file.source.name, listed(names), quoted(chosen))
    rename(file, field, dict.fromkeys(names, chosen))


def unify_spellings(files: Sequence[Found], field: str) -> None:
    """Ben and ben are one person, who has one vote."""
    spellings: dict[str, str] = {}
    names = {name: spellings.setdefault(name_key(name), name) for name in names_in(files, field)}
    changed = {old: new for old, new in names.items() if old != new}
    for old, new in changed.items():
        log.warning("%s and %s are taken to be the same %s.", quoted(new), quoted(old), field)
    for file in files:
        rename(file, field, changed)


def _labels(file: Found) -> set[str]:
    """The labels that its marks have. A file that labels nothing fits any label."""
    labels = {viewing.label for viewing, marks in file.marks.items() if marks}
    return labels if any(labels) else set()


def _offer(files: Sequence[Found]) -> str:
    labels = sorted(set().union(*map(_labels, files)))
    groups = sorted({name for file in files for name, group in file.label_groups.items() if len(group) > 1})
    if not groups:
        return listed(labels, most=30)
    return f"{listed(groups)}, which each take several; or {listed(labels, most=8)}"


def require_one_label(files: Sequence[Found]) -> None:
    labels = set().union(*map(_labels, files))
    if len(labels) > 1:
        names = ", ".join(file.source.name for file in files[:3]) + (", ..." if len(files) > 3 else "")
        raise InputError(f"{names}: there are {len(labels)} labels. Pick one with --label: {_offer(files)}.")
    for file in files:
        rename(file, "label", dict.fromkeys(names_in([file], "label"), next(iter(labels), "")))


def pick_label(files: Sequence[Found], label: str) -> None:
    """Keeps one label's marks. Whoever marked only other things looked, and found none of this."""
    wanted = [_labels_meant(file, label) for file in files]
    if not any(wanted) and any(map(_labels, files)):
        raise InputError(f"{files[0].source.name}: no label is {quoted(label)}. Pick from {_offer(files)}.")
    for file, labels in zip(files, wanted, strict=True):
        if _labels(file):
            others: dict[Viewing, list[Mark]] = {key: [] for key in file.marks if key.label not in labels}
            file.marks.update(others)
        rename(file, "label", dict.fromkeys(names_in([file], "label"), label))


def _labels_meant(file: Found, label: str) -> set[str]:
    key = folded(label)
    groups = (group for name, group in file.label_groups.items() if folded(name) == key)
    return {name for name in names_in([file], "label") if folded(name) == key}.union(*groups)
