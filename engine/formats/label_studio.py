"""Label Studio's JSON: exported in full or as JSON-MIN, or sent by a webhook.

Ranges on a video's timeline count frames. Segments on its sound wave count seconds.
"""

import re
from collections import Counter, defaultdict
from functools import reduce
from itertools import product
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from engine.formats.found import Found
from engine.formats.input_file import InputFile
from engine.formats.names import bare_name
from engine.formats.notices import FileError, Notice
from engine.formats.options import ReadOptions
from engine.formats.table import words_of
from engine.formats.values import quoted, tidy, to_ms
from engine.marks import Mark, Viewing

Json = dict[str, Any]

ANSWER_TYPES = ("choices", "rating", "text", "number", "taxonomy")
RATE_FIELDS = ("fps", "framerate", "frame rate", "video fps")
# What Label Studio counts with when its configuration gives no rate, whatever the video's own.
DEFAULT_FPS = 24

_VIDEO_TAG = re.compile(r"<video\b[^<>]*", re.IGNORECASE)
_FRAME_RATE = re.compile(r"""framerate\s*=\s*["']([^"']*)""", re.IGNORECASE)
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def read(source: InputFile, options: ReadOptions) -> Found | None:
    tasks = _tasks(source.json)
    if not tasks:
        return None
    found = Found(source.name)
    has_results = False
    for task, video in zip(tasks, _video_names(tasks), strict=True):
        for annotation in task["annotations"]:
            if not annotation.get("was_cancelled"):
                has_results |= bool(annotation["result"])
                _add(found, Viewing(video, _annotator(annotation)), annotation["result"], task, options)
    if has_results and not any(found.marks.values()):
        raise ValueError(
            "none of its results is a stretch of time. Export a project with TimelineLabels, "
            "or with Labels on a video's sound."
        )
    return found


def _tasks(document: Any) -> list[Json]:
    if isinstance(document, dict) and {"annotation", "task"} <= document.keys():
        return [
            {**document["task"], "annotations": [document["annotation"]], "project": document.get("project")}
        ]
    entries = document if isinstance(document, list) else [document]
    if not all(isinstance(entry, dict) for entry in entries):
        return []
    if all({"annotations", "data"} <= entry.keys() for entry in entries):
        return entries
    return list(map(_from_json_min, entries)) if any("annotation_id" in entry for entry in entries) else []


def _from_json_min(entry: Json) -> Json:
    """JSON-MIN puts a task's data and one annotation's values side by side."""
    values = [
        region
        for field in entry.values()
        if isinstance(field, list)
        for region in field
        if isinstance(region, dict)
    ]
    results = [
        {"type": "labels" if "labels" in region else "timelinelabels", "value": region} for region in values
    ]
    annotation = {"completed_by": entry.get("annotator"), "result": results}
    return {"data": entry, "annotations": [annotation] if entry.get("annotation_id") else []}


def _rate(setting: Any) -> float | None:
    """Label Studio takes a rate under 1 for the seconds that a frame lasts."""
    try:
        rate = float(setting)
    except (TypeError, ValueError):
        return None
    return None if not 0 < rate < 100_000 else rate if rate >= 1 else 1 / rate


def _stated_fps(task: Json) -> float | None:
    holder = task["project"] if isinstance(task.get("project"), dict) else task
    if not (tag := _VIDEO_TAG.search(holder.get("label_config") or "")):
        rates = (_rate(value) for field, value in task["data"].items() if words_of(field) in RATE_FIELDS)
        return next(filter(None, rates), None)
    setting: Any = match[1] if (match := _FRAME_RATE.search(tag[0])) else ""
    if setting.startswith("$"):
        setting = reduce(lambda data, field: (data or {}).get(field), setting[1:].split("."), task["data"])
    return _rate(setting) or DEFAULT_FPS


def _fps_of_boxes(task: Json) -> float | None:
    """A box that was drawn on the video notes both the frame and the time of its positions."""
    values = [
        region.get("value", {}) for annotation in task["annotations"] for region in annotation["result"]
    ]
    pairs = [
        (box["frame"], box["time"])
        for value in values
        for box in value.get("sequence", ())
        if box.get("time")
    ]
    if not pairs:
        return None
    frame, time_s = max(pairs)
    return round(frame / time_s) if abs(frame / round(frame / time_s) - time_s) < 0.001 else frame / time_s


def _fps(task: Json, options: ReadOptions, found: Found) -> float:
    if stated := _stated_fps(task):
        if options.fps and options.fps != stated:
            found.warn(
                f"Label Studio counted {stated:g} frames a second, which is used in place of {options.fps:g}."
            )
        return stated
    if fps := options.fps or _fps_of_boxes(task):
        return fps
    finding = f"{found.name}: Label Studio's export counts frames but omits their rate."
    remedy = f"Give the project's with {{fps}}. It is {DEFAULT_FPS} unless the Video tag has a frameRate."
    raise FileError(Notice(finding, remedy, found.name))


def _video_names(tasks: list[Json]) -> list[str]:
    """An upload loses the prefix that Label Studio gave it, unless only that tells it from another."""
    paths = [_video_path(task["data"]) for task in tasks]
    uploads = {path: path.rpartition("/")[2] for path in paths if re.search(r"(^|/)upload/", path)}
    counts = Counter(_UPLOAD_PREFIX.sub("", name) for name in uploads.values())
    names = {
        path: plain if counts[plain := _UPLOAD_PREFIX.sub("", name)] == 1 else name
        for path, name in uploads.items()
    }
    return [tidy(names.get(path, path)) for path in paths]


def _video_path(data: Json) -> str:
    """The project names the field itself, so the one that holds a video's name is taken."""
    paths = {key: _path(value) for key, value in data.items() if isinstance(value, str) and len(value) < 5000}
    films = (path for path in paths.values() if not path.endswith(bare_name(path)))
    return paths.get("video") or next(films, paths.get("video_url") or paths.get("audio", ""))


def _path(address: str) -> str:
    if not address.startswith(("/data/", "http:", "https:", "s3:", "gs:", "azure-blob:")):
        return address
    parts = urlsplit(address)
    return parse_qs(parts.query).get("d", [unquote(parts.path)])[0]


def _annotator(annotation: Json) -> str:
    person = annotation.get("completed_by")
    person = person.get("email") or person.get("id") if isinstance(person, dict) else person
    return "" if person is None else tidy(str(person))


def _add(found: Found, person: Viewing, results: list[Json], task: Json, options: ReadOptions) -> None:
    answers = _answers(results)
    fps = _fps(task, options, found) if any("ranges" in region.get("value", {}) for region in results) else 0
    found.looked(person)
    for result in results:
        kind, value = result.get("type"), result.get("value", {})
        if kind == "timelinelabels" and "ranges" in value:
            # Frames count from 1, and the last one is included.
            spans_s = [(max(0, frames["start"] - 1) / fps, frames["end"] / fps) for frames in value["ranges"]]
        elif kind == "labels" and _is_sound(result, person.video):
            spans_s = [(value["start"], value["end"])]
            if length_s := result.get("original_length"):
                found.durations_ms[person.video] = to_ms(length_s)
        else:
            if kind == "timelinelabels":
                found.warn(f"in {quoted(person.video)}, labels of boxes have no range, and are left out.")
            continue
        for label, (start_s, end_s) in product(value.get(kind) or [""], spans_s):
            mark = Mark(to_ms(start_s), to_ms(end_s), answers=answers.get(result.get("id"), {}))
            found.add(Viewing(person.video, person.annotator, label=tidy(label)), mark)


def _is_sound(result: Json, video: str) -> bool:
    """Labels on a text also have a start and an end, which count its letters."""
    value = result["value"]
    is_timed = "original_length" in result or "channel" in value or (video and "text" not in value)
    return bool(is_timed) and {"start", "end"} <= value.keys()


def _answers(results: list[Json]) -> dict[str | None, dict[str, str]]:
    """Answers about a region are further results with its id."""
    answers: dict[str | None, dict[str, str]] = defaultdict(dict)
    for result in results:
        for kind in ANSWER_TYPES:
            if "id" in result and (value := result.get("value", {}).get(kind)) is not None:
                text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
                answers[result["id"]][tidy(result["from_name"])] = text.strip()
    return answers
