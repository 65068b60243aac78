"""BORIS's aggregated events."""

import re
from collections import defaultdict
from dataclasses import replace

from engine.formats.choice import regroup
from engine.formats.found import Found
from engine.formats.labels_table import mark_reader
from engine.formats.options import Options
from engine.formats.source import Source
from engine.formats.table import Table, find_table
from engine.formats.values import listed
from engine.marks import Viewing

HEADERS = {
    "start": ["start"],
    "end": ["stop"],
    "label": ["behavior"],
    "kind": ["behavior type"],
    "video": ["media file name", "media file"],
    "observation": ["observation id"],
    "duration": ["media duration", "total length"],
    "offset": ["time offset"],
    "subject": ["subject"],
    "modifiers": ["modifiers", "modifier 1"],
    "comment": ["comment start"],
}
ANSWERS = ("subject", "modifiers", "comment")
NO_ANSWER = ("No focal subject", "None", "NA")

_SECONDS = re.compile(r"\d+([.,]\d+)?")


def read(source: Source, options: Options) -> Found | None:
    """The subject is whoever was watched, so it is an answer, not the annotator."""
    table = find_table(source, HEADERS, ["start", "end", "label", "kind"])
    if table is None:
        return None
    found = Found(source.name)
    read_mark = mark_reader(table, {name: table.columns[name] for name in ANSWERS if name in table.columns})
    videos_of, observations_of, shifted = defaultdict(set), defaultdict(set), set()
    with table.reading() as rows:
        for cells in rows:
            observation, video = table.text(cells, "observation"), table.text(cells, "video")
            video = observation if video in ("", "NA") else video
            videos_of[observation].add(video)
            observations_of[video].add(observation)
            if table.text(cells, "offset").strip("0.,") not in ("", "NA"):
                shifted.add(observation)
            _note_duration(found, table, cells, video)
            if mark := read_mark(cells):
                answers = {name: text for name, text in mark.answers.items() if text not in NO_ANSWER}
                viewing = Viewing(video, observation, label=table.text(cells, "label"))
                found.add(viewing, mark._replace(answers=answers))
    marked = {(viewing.video, viewing.annotator) for viewing in found.marks}
    for video, observations in observations_of.items():
        for observation in sorted(observations):
            if (video, observation) not in marked:
                found.looked(Viewing(video, observation))
    _warn_of_other_clocks(found, videos_of, shifted)
    # An observation stands for a coder only where it must: where several are of one video.
    if all(len(observations) == 1 for observations in observations_of.values()):
        regroup(found, lambda viewing: replace(viewing, annotator=""))
    return found


def _note_duration(found: Found, table: Table, cells: list[str], video: str) -> None:
    if _SECONDS.fullmatch(table.text(cells, "duration")) and (
        duration_ms := table.time_ms(cells, "duration")
    ):
        found.durations_ms[video] = duration_ms


def _warn_of_other_clocks(found: Found, videos_of: dict[str, set[str]], shifted: set[str]) -> None:
    if names := sorted(
        shifted | {observation for observation, videos in videos_of.items() if len(videos) > 1}
    ):
        found.warn(f"the observation {listed(names)} has a time offset or plays several videos in a row.")
