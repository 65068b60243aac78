"""A video's details, which are its recorder, its scenario, and the columns that the study has added."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.http import QueryDict

from annotator.studies.models import Study, Video
from engine.errors import InputError
from engine.formats.values import name_key, parse_number, quoted
from engine.formats.videos import HEADERS
from engine.marks import VideoInfo

MAX_COLUMNS = 50
MAX_NAME_CHARACTERS = 100
MAX_VALUE_CHARACTERS = 500
CONDITION_NAMES = ("condition", "group", "treatment")


def detail_names(study: Study) -> list[str]:
    return [*Video.BUILT_IN_DETAILS, *study.video_columns]


def video_infos(study: Study, videos: Iterable[Video]) -> list[VideoInfo]:
    """The videos as the engine takes them. Each has every column, in the study's order."""
    names = study.video_columns
    return [
        VideoInfo(
            *(video.name, None, video.duration_ms or None, video.recorder, video.scenario),
            {name: video.detail(name) for name in names},
        )
        for video in videos
    ]


def facets(study: Study, videos: Sequence[Video]) -> dict[str, list[str]]:
    """The values in use, for each detail that has any."""
    return _values_in_use(detail_names(study), videos)


def _values_in_use(names: Sequence[str], videos: Sequence[Video]) -> dict[str, list[str]]:
    values = {name: {video.detail(name) for video in videos} - {""} for name in names}
    return {name: sorted(used, key=_numbers_first) for name, used in values.items() if used}


def _numbers_first(text: str) -> tuple[bool, float, str]:
    """A sort key that puts numbers first, by value, so that session 2 comes before session 10."""
    number = None
    with suppress(ValueError):
        number = parse_number(text)
    return number is None, number or 0, text.casefold()


def default_condition(study: Study, videos: Sequence[Video]) -> str:
    """The detail that most likely says how the videos are to be compared, if any does."""
    found = facets(study, videos)
    named = (name for name in found if name_key(name) in CONDITION_NAMES)
    grouping = (
        name for name, values in found.items() if name != "recorder" and 1 < len(values) < len(videos)
    )
    return next(named, "") or next(grouping, "")


class FilterChoice(NamedTuple):
    name: str
    values: list[str]
    chosen: str


class Filter:
    """The videos that a query such as `?where=condition=drug&where=age=4` asks for."""

    def __init__(self, study: Study, videos: Iterable[Video], query: QueryDict) -> None:
        everything, self.columns = list(videos), study.video_columns
        details = [*Video.BUILT_IN_DETAILS, *self.columns]
        names, self.chosen = sorted(details, key=len, reverse=True), {}
        for term in filter(None, query.getlist("where")):
            name = next((name for name in names if term.startswith(f"{name}=")), None)
            if name is None:
                raise InputError(f"The videos have no column for {quoted(term)}. Write it as COLUMN=VALUE.")
            self.chosen[name] = term.removeprefix(f"{name}=")
        self.videos = [
            video for video in everything if all(video.detail(n) == text for n, text in self.chosen.items())
        ]
        self.facets = _values_in_use(details, everything)
        self.choices = [
            FilterChoice(name, values, self.chosen.get(name, ""))
            for name, values in self.facets.items()
            if len(values) > 1 or name in self.chosen
        ]


def ensure_columns(study: Study, names: Iterable[str]) -> dict[str, str]:
    """Add any missing columns, and return the study's spelling of each name.

    The caller holds the study's lock.
    """
    known = {name_key(name): name for name in study.video_columns}
    spellings = {}
    for typed in names:
        name = " ".join(typed.split())
        if name_key(name) not in known:
            _check_name(name, len(known))
            known[name_key(name)] = study.columns.create(name=name).name
        spellings[typed] = known[name_key(name)]
    return spellings


def _check_name(name: str, present: int) -> None:
    if not 0 < len(name) <= MAX_NAME_CHARACTERS or not name.isprintable():
        raise InputError(f"A column needs a name of up to {MAX_NAME_CHARACTERS} printable characters.")
    if name_key(name) in HEADERS:
        raise InputError(f"Every study has a column {quoted(name)} already. Choose another name.")
    if present >= MAX_COLUMNS:
        raise InputError(f"A study can have {MAX_COLUMNS} columns of its own. Leave out {quoted(name)}.")


def with_changes(video: Video, changes: Mapping[str, str]) -> dict[str, str]:
    """The video's columns after these changes, under its study's lock. A blank empties a column."""
    if long := [name for name, text in changes.items() if len(text) > MAX_VALUE_CHARACTERS]:
        raise InputError(
            f"The {quoted(long[0])} of {video.name} is over {MAX_VALUE_CHARACTERS} characters. Shorten it."
        )
    spellings = ensure_columns(video.study, changes)
    stored = Video.objects.values_list("columns", flat=True).get(pk=video.pk)
    merged = stored | {spellings[name]: text.strip() for name, text in changes.items()}
    return {name: text for name, text in merged.items() if text}
