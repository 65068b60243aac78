"""BORIS's exports: aggregated events have a row for each state, and tabular ones for each start and stop."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from engine.formats.boris.observations import (
    CODER_VARIABLES,
    Observation,
    add_observations,
    answers_of,
    as_one_recording,
    chained,
    modifier_question,
)
from engine.formats.cameras import CameraFile, CameraFiles
from engine.formats.found import Found, checked_order, seen_stretch
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.table import Table, clean, find_tables, header_key
from engine.formats.values import parse_time, quoted
from engine.marks import Mark

_COMMON = {
    "label": ["behavior"],
    "kind": ["behavior type", "status"],
    "video": ["media file name", "media file", "media file path"],
    "observation": ["observation id"],
    "source": ["source"],
    "durations": ["media duration"],
    "total": ["total length"],
    "offset": ["time offset"],
    "subject": ["subject"],
    "comment": ["comment start", "comment"],
    "last_comment": ["comment stop"],
    "coder": CODER_VARIABLES,
    **{name: [name] for name in ("linger role", "seen start", "seen end")},
}
AGGREGATED = _COMMON | {"start": ["start"], "end": ["stop"], "kind": ["behavior type"]}
TABULAR = _COMMON | {"start": ["time"]}
# What BORIS writes where there is no file, or where it cannot tell which of them a time falls in.
NO_FILE = ("", "na", "not found", "-", "live")

_MODIFIER = re.compile(r"modifiers?( \d+)?")
_PLAYER = re.compile(r"\|?\s*player #\d+:\s*", re.IGNORECASE)
# Old exports give the total length to the millisecond, but each file's only to its frame.
_LENGTH_TOLERANCE_MS = 1000


def read(source: InputFile, options: ReadOptions) -> Found | None:
    tables = find_tables(source, AGGREGATED, ["start", "end", "label", "kind"])
    tables = tables or find_tables(source, TABULAR, ["start", "label", "kind"])
    if not tables:
        return None
    found = Found(source.name)
    observations = [
        observation for table in tables for observation in _Export(table, options, found).observations()
    ]
    add_observations(found, observations, options)
    return found


class _Export:
    def __init__(self, table: Table, options: ReadOptions, found: Found) -> None:
        self.table, self.options, self.found = table, options, found
        modifiers_at = (at for at, name in enumerate(table.header) if _MODIFIER.fullmatch(header_key(name)))
        self._answer_cells = itemgetter(
            *map(table.position, ("subject", "comment", "last_comment")), *modifiers_at
        )
        # Before version 8, tabular events described their observation in rows above the header.
        above = islice(table.sheet(), table.header_row - 1)
        self.preamble = {header_key(cells[0]): clean(cells[1]) for cells in above if len(cells) > 1}

    def observations(self) -> list[Observation]:
        observations: dict[str, Observation] = {}
        first_rows: dict[str, tuple[int, list[str]]] = {}
        first_times_ms: defaultdict[str, dict[str, int]] = defaultdict(dict)
        with self.table.reading() as rows:
            for cells in rows:
                name = self.table.text(cells, "observation") or self.preamble.get("observation id", "")
                if name not in observations:
                    observations[name], first_rows[name] = Observation(name), (self.table.row, cells)
                time_ms = self._add_event(observations[name], cells)
                if (video := self.table.text(cells, "video")).lower() not in NO_FILE:
                    first_times_ms[name][video] = min(time_ms, first_times_ms[name].get(video, time_ms))
            for name, (self.table.row, cells) in first_rows.items():
                videos = sorted(first_times_ms[name], key=first_times_ms[name].__getitem__)
                self._describe(observations[name], cells, videos)
        return list(observations.values())

    def _add_event(self, observation: Observation, cells: list[str]) -> int:
        table = self.table
        behavior, kind = table.text(cells, "label"), table.text(cells, "kind").lower()
        answers = _answers(self._answer_cells(cells))
        start_ms = self._time_ms(cells, "start")
        event = Mark(start_ms, start_ms, answers=answers)
        if kind.startswith("point"):
            observation.events.append((behavior, event))
        elif "end" in table.columns:
            observation.events.append(
                (behavior, checked_order(event._replace(end_ms=self._time_ms(cells, "end"))))
            )
        elif kind == "start":
            observation.start(behavior, event)
        elif kind != "stop":
            raise ValueError(f"{quoted(table.text(cells, 'kind'))} is not START, STOP or POINT. Correct it.")
        elif not observation.stop(behavior, event):
            self.found.warn(
                f"{quoted(behavior)} stops at {start_ms / 1000} s without a start, and is left out."
            )
        return start_ms

    def _time_ms(self, cells: list[str], column: str) -> int:
        time_ms = self.table.clock(column, is_shifted=True)(cells[self.table.position(column)])
        if time_ms is None:
            raise ValueError("the event has no time. Fill it in, or delete the row.")
        return time_ms

    def _describe(self, observation: Observation, cells: list[str], videos: list[str]) -> None:
        """Fill in the observation's details from its first row. `videos` are those that its events name."""
        table = self.table
        offset = table.text(cells, "offset") or self.preamble.get("time offset", "")
        offset_ms = parse_time(offset, is_shifted=True) or 0
        observation.variables = self.preamble | {
            name: text for name in ("coder", "linger role") if (text := table.text(cells, name))
        }
        observation.seen = seen_stretch(table.time_ms(cells, "seen start"), table.time_ms(cells, "seen end"))
        players = _PLAYER.split(table.text(cells, "source"))[1:]
        lengths = [part.split(";") for part in table.text(cells, "durations").split("|")]
        for number, player in enumerate(players):
            files = [name.strip() for name in player.split(";")] if ";" in player else [player.strip()]
            player_lengths = lengths[number] if number < len(lengths) else []
            if len(player_lengths) == 1 and _length_ms(player_lengths[0]):
                files = [player.strip()]  # a semicolon in the one file's name
            observation.cameras.append(self._camera(observation, files, player_lengths, offset_ms))
        if len(players) > 1 and self.options.video:
            self.found.warn("exports leave out any offset between players. The project file has it.")
        if not players:
            observation.cameras = [self._camera_of_events(observation, cells, videos, offset_ms)]

    def _camera(
        self, observation: Observation, videos: list[str], lengths: list[str], start_ms: int
    ) -> CameraFiles:
        stated_ms = list(map(_length_ms, lengths)) if len(lengths) == len(videos) else [None] * len(videos)
        durations_ms = [
            ms or self.options.videos.duration_ms(video) for video, ms in zip(videos, stated_ms, strict=True)
        ]
        return chained(videos, durations_ms, start_ms) or as_one_recording(
            observation, videos, start_ms, self.found
        )

    def _camera_of_events(
        self, observation: Observation, cells: list[str], videos: list[str], start_ms: int
    ) -> CameraFiles:
        """Infer the files from the events, for older exports. A file without events may be missed."""
        total_ms = _length_ms(self.table.text(cells, "durations") or self.table.text(cells, "total"))
        if len(videos) < 2:
            return [
                CameraFile(videos[0], start_ms, total_ms) if videos else CameraFile(observation.id, start_ms)
            ]
        known_ms = sum(self.options.videos.duration_ms(video) or 0 for video in videos)
        if total_ms and abs(known_ms - total_ms) <= _LENGTH_TOLERANCE_MS:
            return self._camera(observation, videos, [], start_ms)
        [joined] = as_one_recording(observation, videos, start_ms, self.found)
        return [joined._replace(duration_ms=total_ms)]


@lru_cache(maxsize=4096)
def _answers(cells: tuple[str, ...]) -> Mapping[str, str]:
    subject, comment, last_comment, *modifiers = map(clean, cells)
    values = (value for cell in modifiers for value in cell.split("|"))
    named = ((modifier_question(number), value) for number, value in enumerate(values))
    return answers_of(subject, named, [comment, last_comment])


def _length_ms(text: str) -> int | None:
    try:
        return parse_time(text) or None
    except ValueError:
        return None
