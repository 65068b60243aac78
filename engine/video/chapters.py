"""Telling from their names and times which files continue one recording."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")

_SEAM_S = 2  # cameras note times in whole seconds
_SLACK_S = 60


class Part(NamedTuple):
    """A file, or several that are joined already. In that case `last_name` names the last of them."""

    name: str
    began_at: datetime | None = None
    length_s: float | None = None
    last_name: str = ""


class _Naming(NamedTuple):
    pattern: str  # only its groups `number` and `time` differ between the chapters of a recording
    is_telling: bool = True  # false if a new recording's name looks just like a next chapter's


_NAMINGS = (
    _Naming(r"(G[HXS])(?P<number>\d\d)(\d{4})"),  # GoPro from HERO6 on: GH010042, GH020042
    _Naming(r"(G[HX][A-Z]{2})(?P<number>\d{4})"),  # its loops: GHAA0001, GHAA0002
    _Naming(r"G(?:OPR|P(?P<number>\d\d))(\d{4})"),  # earlier GoPros: GOPR0042, GP010042
    _Naming(r"(DJI_\d{4})_(?P<number>\d{3})"),  # DJI_0042_001, DJI_0042_002
    _Naming(r"DJI_(?P<time>\d{14})_(?P<number>\d{4})(_[A-Z]+)?", False),  # DJI_20240131093000_0042_D
    _Naming(r"DJI_(?P<number>\d{4})", False),
)


class _ParsedName(NamedTuple):
    series: tuple[object, ...]
    number: int
    is_telling: bool
    began_at: datetime | None


def find_recordings(parts: Mapping[Key, Part]) -> list[list[Key]]:
    """The keys of each recording that has several chapters, in order. A missing chapter ends one."""
    by_series = defaultdict(list)
    for key, part in parts.items():
        if (first := _parse_name(part.name)) and (last := _parse_name(part.last_name or part.name)):
            by_series[first.series].append((first, last.number, key))
    recordings: list[list[Key]] = []
    for series in by_series.values():
        previous, next_number = None, None
        for parsed, last_number, key in sorted(series, key=lambda each: each[0].number):
            part = parts[key]._replace(began_at=parsed.began_at or parts[key].began_at)
            if not (
                previous and parsed.number == next_number and _continues(previous, part, parsed.is_telling)
            ):
                recordings.append([])
            recordings[-1].append(key)
            previous, next_number = part, last_number + 1
    return [recording for recording in recordings if len(recording) > 1]


def _parse_name(name: str) -> _ParsedName | None:
    """Files are in one series only if they share their folder, prefix, suffix and extension."""
    for index, naming in enumerate(_NAMINGS):
        if found := re.fullmatch(rf"(.*[\W_])?{naming.pattern}([\W_].*)?", name, re.IGNORECASE | re.ASCII):
            varying = found.re.groupindex.values()
            same = ((text or "").lower() for n, text in enumerate(found.groups(), 1) if n not in varying)
            began_at = _time(found.groupdict().get("time") or "")
            return _ParsedName((index, *same), int(found["number"] or 0), naming.is_telling, began_at)
    return None


def _time(digits: str) -> datetime | None:
    """The time in a file's name. It is really local time, but only differences matter."""
    with suppress(ValueError):
        return datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    return None


def _continues(earlier: Part, later: Part, names_tell: bool) -> bool:
    if not (earlier.began_at and later.began_at and earlier.length_s and later.length_s):
        return names_tell
    apart_s = (later.began_at - earlier.began_at).total_seconds()
    if not names_tell:
        return abs(apart_s - earlier.length_s) <= _SEAM_S
    # Some cameras give every chapter the first one's time, so this check only rules out files from other
    # cameras.
    return -_SLACK_S <= apart_s <= max(earlier.length_s, later.length_s) + _SLACK_S
