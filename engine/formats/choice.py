"""Applies the user's choice of video and annotator to what the files hold."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import PurePath

from engine.formats.found import Found
from engine.formats.names import bare_name, match_names, without_video
from engine.formats.notices import FileError, Notice
from engine.formats.options import ReadOptions
from engine.formats.values import folded, listed, name_key, quoted, tidy
from engine.marks import Viewing


def regroup(file: Found, change: Callable[[Viewing], Viewing | None]) -> None:
    """Apply `change` to each viewing. Those that become equal are joined, and None drops one."""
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
        file.subsets = {names.get(video, video): subset for video, subset in file.subsets.items()}
    if field == "label":
        file.tiers = {names.get(label, label): tier for label, tier in file.tiers.items()}
        definitions = (
            replace(spec, name=names.get(spec.name, spec.name)) for spec in file.definitions.values()
        )
        file.definitions = {spec.name: spec for spec in definitions}


def names_in(files: Sequence[Found], field: str) -> list[str]:
    return list(dict.fromkeys(map(attrgetter(field), chain.from_iterable(file.marks for file in files))))


def settle_names(files: Sequence[Found], options: Sequence[ReadOptions]) -> None:
    """Gives every viewing a video and an annotator: the user's, the file's, or else the file's own name."""
    nameless = [
        file.name
        for file, chosen in zip(files, options, strict=True)
        if not (chosen.video or chosen.annotator)
        and any(not (key.video or key.annotator) for key in file.marks)
    ]
    if len(nameless) > 1:
        remedy = "Give {video} if they are about one video, or {annotator} if they are by one person."
        raise FileError(Notice(f"{listed(nameless)} name neither a video nor an annotator.", remedy))
    stems = _file_stems(files)
    for file, chosen, stem in zip(files, options, stems, strict=True):
        _settle(file, "video", chosen.video, stem)
    for file, chosen, name in zip(files, options, _coders(files, stems), strict=True):
        _settle(file, "annotator", chosen.annotator, name)


def _settle(file: Found, field: str, chosen: str | None, otherwise: str) -> None:
    if chosen:
        _choose(file, field, tidy(chosen))
    elif "" in names_in([file], field):
        rename(file, field, {"": otherwise})


def _coders(files: Sequence[Found], stems: list[str]) -> list[str]:
    """Guess each file's coder from its name, as in walk_ann.eaf or ann/walk.eaf, or else use its stem.

    The guesses are used only if they give several coders, of whom at least one has several videos.
    """
    guesses = {}
    for number, file in enumerate(files):
        if len(videos := names_in([file], "video")) == 1 and "" in names_in([file], "annotator"):
            path = PurePath(file.name)
            name = (
                path.stem
                if folded(path.stem) != folded(bare_name(videos[0]))
                else f"{path.parent.name}/{path.stem}"
            )
            if (coder := tidy(without_video(name, videos[0]))) and coder != name:
                guesses[number] = coder, videos[0]
    coders = {coder for coder, _ in guesses.values()}
    if not 1 < len(coders) < len(guesses) == len(set(guesses.values())):
        return stems
    return [guesses[number][0] if number in guesses else name for number, name in enumerate(stems)]


def _file_stems(files: Sequence[Found]) -> list[str]:
    """Each file's name without its extension. Namesakes, as in ann/walk and ben/walk, keep their folders."""
    paths = [PurePath(file.name) for file in files]
    counts = Counter(folded(path.stem) for path in set(paths))
    return [
        tidy(path.stem if counts[folded(path.stem)] == 1 else (path.parent / path.stem).as_posix())
        for path in paths
    ]


def _choose(file: Found, field: str, chosen: str) -> None:
    """If the file has `chosen` among several names, keep only that one.

    Otherwise rename what it has to `chosen`.
    """
    names = names_in([file], field)
    if len(names) > 1:
        if field == "video":
            match = match_names([chosen], names)[chosen]
        else:
            match = next((name for name in names if name_key(name) == name_key(chosen)), chosen)
        if match in names:
            regroup(file, lambda key: key if name_key(getattr(key, field)) == name_key(match) else None)
            if others := [name for name in names if name_key(name) != name_key(match)]:
                file.warn(f"only the {field} {quoted(match)} is read, which leaves out {listed(others, 3)}.")
            return
        file.warn(f"{listed(names)} are all taken as {quoted(chosen)}.")
    rename(file, field, dict.fromkeys(names, chosen))


def unify_spellings(files: Sequence[Found], field: str, warnings: list[Notice]) -> None:
    """Give one spelling to names such as Ben and ben, so that one person has one vote."""
    spellings: dict[str, str] = {}
    names = {name: spellings.setdefault(name_key(name), name) for name in names_in(files, field)}
    changed = {old: new for old, new in names.items() if old != new}
    for old, new in changed.items():
        warnings.append(Notice(f"{quoted(new)} and {quoted(old)} are taken to be the same {field}."))
    for file in files:
        rename(file, field, changed)
