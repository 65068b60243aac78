"""Which names mean the same video: tables give it with or without its folder and extension."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import NamedTuple

from engine.errors import InputError
from engine.formats.notices import Notice
from engine.formats.values import folded, listed, quoted
from engine.video import VIDEO_SUFFIXES

MAX_NAMESAKES = 1000

_EXTENSIONS = {*VIDEO_SUFFIXES, ".lrv", ".insv", ".360", ".gif"}  # the last are never searched for
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]+:[/\\]")


class _Name(NamedTuple):
    text: str
    folders: tuple[str, ...]  # the innermost first
    stem: str
    extension: str

    @classmethod
    def parse(cls, text: str) -> _Name:
        *folders, file = re.split(r"[/\\]+", folded(text).rstrip("/\\"))
        stem, dot, suffix = file.rpartition(".")
        stem = stem if dot + suffix in _EXTENSIONS else file
        return cls(text, tuple(f for f in reversed(folders) if f != "."), stem, file[len(stem) :])

    @property
    def is_absolute(self) -> bool:
        return bool(_ABSOLUTE.match(self.text))

    def shared_folders(self, other: _Name) -> int:
        pairs = zip(self.folders, other.folders, strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def is_nested_with(self, other: _Name) -> bool:
        """Whether the one's folders are the end of the other's."""
        return self.shared_folders(other) == min(len(self.folders), len(other.folders))

    def likeness(self, other: _Name) -> tuple[bool, int, bool, bool]:
        same_extension = bool(self.extension) and self.extension == other.extension
        return self.text == other.text, self.shared_folders(other), self.is_nested_with(other), same_extension

    def may_share_folder(self, other: _Name) -> bool:
        """Absolute paths may differ between computers, but p1/world.mp4 and p2/world.mp4 are two videos."""
        side_by_side = self.folders[1:] == other.folders[1:]
        return self.is_nested_with(other) or ((self.is_absolute or other.is_absolute) and not side_by_side)

    def may_be(self, other: _Name) -> bool:
        return len({self.extension, other.extension} - {""}) < 2 and self.may_share_folder(other)


def bare_name(video: str) -> str:
    """A video's name without its folder and extension."""
    file = _file_name(video)
    return file[: len(file) - len(_Name.parse(file).extension)]


def without_video(name: str, video: str) -> str:
    """The name with the video's name removed. For walk.mp4, both walk_ann and ann/walk give ann."""
    stem = re.escape(bare_name(video))
    return re.sub(rf"^{stem}[\s_-]+|[\s_/-]+{stem}$", "", name, flags=re.IGNORECASE)


def match_names(
    names: Iterable[str], known: Iterable[str] = (), warnings: list[Notice] | None = None
) -> dict[str, str]:
    """For each name, the one to use: a `known` name if it means one, else one for all its spellings.

    >>> match_names(["walk", "C:/clips/shop.mp4", "shop"], known=["day1/walk.mp4"])
    {'walk': 'day1/walk.mp4', 'C:/clips/shop.mp4': 'shop.mp4', 'shop': 'shop.mp4'}
    """
    known = dict.fromkeys(known)
    matched = {name: name for name in names}
    candidates = _by_stem(known)
    for stem, namesakes in _by_stem(matched).items():
        if all(name.text in known for name in namesakes):
            continue
        if len(namesakes) + len(candidates[stem]) > MAX_NAMESAKES:
            raise InputError(f"Over {MAX_NAMESAKES:,} videos are called {quoted(stem)}. Give them own names.")
        found = _match_known(namesakes, candidates[stem]) if candidates[stem] else {}
        rest = [name for name in namesakes if name.text not in found]
        matched |= found | _unify(rest, not candidates[stem], [] if warnings is None else warnings)
    return matched


class KnownVideos:
    """The videos of a table or a study, with their durations where those are known."""

    def __init__(self, durations_ms: Mapping[str, int | None] | None = None) -> None:
        self.durations_ms = durations_ms or {}
        self._by_stem = _by_stem(self.durations_ms)

    def match(self, video: str) -> str | None:
        name = _Name.parse(video)
        namesakes = self._by_stem.get(name.stem)
        return _match_known([name], namesakes).get(video) if namesakes else None

    def duration_ms(self, video: str) -> int | None:
        return self.durations_ms.get(self.match(video) or "")


def _by_stem(texts: Iterable[str]) -> defaultdict[str, list[_Name]]:
    groups = defaultdict(list)
    for name in map(_Name.parse, texts):
        groups[name.stem].append(name)
    return groups


def _match_known(names: list[_Name], candidates: list[_Name]) -> dict[str, str]:
    claims = defaultdict(list)
    for name in names:
        likeness = {candidate: name.likeness(candidate) for candidate in candidates}
        highest = max(likeness.values())
        best = [candidate for candidate in candidates if likeness[candidate] == highest]
        if len(best) == 1:
            claims[best[0]].append(name)
        elif name.is_absolute or name.is_nested_with(best[0]):
            raise _ambiguous(name, best)
    found = {}
    for candidate, claimants in claims.items():
        first = max(claimants, key=lambda name: (candidate.likeness(name), len(name.folders)))
        for name in claimants:
            if name.may_share_folder(first):
                found[name.text] = candidate.text
            elif candidate.likeness(name) == candidate.likeness(first):
                raise _ambiguous(candidate, [first, name])
    return found


def _unify(names: list[_Name], shorten: bool, warnings: list[Notice]) -> dict[str, str]:
    """Map all spellings of one video's name to the fullest one."""
    videos: list[_Name] = []
    unified = {}
    for name in sorted(names, key=lambda name: (-len(name.folders), not name.extension)):
        same = [video for video in videos if name.may_be(video)]
        if len(same) > 1:
            raise _ambiguous(name, same)
        if not same:
            videos.append(name)
        elif not name.is_nested_with(same[0]):
            warnings.append(Notice(f"{listed([same[0].text, name.text])} are taken to be the same video."))
        unified[name.text] = (same[0] if same else name).text
    if shorten and len(videos) == 1 and videos[0].is_absolute:
        return dict.fromkeys(unified, _file_name(videos[0].text))
    return unified


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] or path


def _ambiguous(name: _Name, videos: list[_Name]) -> InputError:
    return InputError(
        f"The name {quoted(name.text)} matches more than one video: {listed(v.text for v in videos)}. "
        "Write it with its folder and extension."
    )
