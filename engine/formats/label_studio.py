"""Label Studio's JSON, exported or sent by a webhook, with results of the type `timelinelabels`."""

import re
from collections import Counter, defaultdict
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from engine.formats.found import Found
from engine.formats.names import bare_name
from engine.formats.notices import FileError, Notice
from engine.formats.options import Options
from engine.formats.source import Source
from engine.formats.values import tidy, to_ms
from engine.marks import Mark, Viewing

Json = dict[str, Any]

ANSWER_TYPES = ("choices", "rating", "text", "number", "taxonomy")

_FRAME_RATE = re.compile(r"""framerate\s*=\s*["']([^"']*)""", re.IGNORECASE)
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def read(source: Source, options: Options) -> Found | None:
    tasks = _tasks(source.json)
    if not tasks:
        return None
    found = Found(source.name)
    fps, configured_rates = options.fps, set()
    for task, video in zip(tasks, _video_names(tasks), strict=True):
        configured_rates.add(configured := _configured_fps(task))
        for annotation in task["annotations"]:
            if not annotation.get("was_cancelled"):
                _add(found, Viewing(video, _annotator(annotation)), annotation["result"], configured or fps)
    if fps and configured_rates - {None, fps}:
        found.warn(f"it states its own frame rate, which is used in place of {fps:g}.")
    results = [
        result for task in tasks for annotation in task["annotations"] for result in annotation["result"]
    ]
    if results and not any(result.get("type") == "timelinelabels" for result in results):
        raise ValueError(
            "it has no results of the type 'timelinelabels'. Export a project with TimelineLabels."
        )
    return found


def _tasks(document: Any) -> list[Json]:
    if isinstance(document, dict) and {"annotation", "task"} <= document.keys():
        return [
            {**document["task"], "annotations": [document["annotation"]], "project": document.get("project")}
        ]
    tasks = document if isinstance(document, list) else [document]
    return (
        tasks
        if all(isinstance(task, dict) and {"annotations", "data"} <= task.keys() for task in tasks)
        else []
    )


def _configured_fps(task: Json) -> float | None:
    holder = task["project"] if isinstance(task.get("project"), dict) else task
    setting = _FRAME_RATE.search(holder.get("label_config") or "")
    if not setting:
        return None
    rate = task["data"].get(setting[1][1:]) if setting[1].startswith("$") else setting[1]
    return float(rate or 0) or None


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
    return paths.get("video") or next(films, paths.get("video_url", ""))


def _path(address: str) -> str:
    if not address.startswith(("/data/", "http:", "https:", "s3:", "gs:", "azure-blob:")):
        return address
    parts = urlsplit(address)
    return parse_qs(parts.query).get("d", [unquote(parts.path)])[0]


def _annotator(annotation: Json) -> str:
    person = annotation.get("completed_by")
    person = person.get("email") or person.get("id") if isinstance(person, dict) else person
    return "" if person is None else tidy(str(person))


def _add(found: Found, person: Viewing, results: list[Json], fps: float | None) -> None:
    regions = [result for result in results if result.get("type") == "timelinelabels"]
    if not regions:
        found.looked(person)
        return
    if not fps:
        finding = f"{found.name}: Label Studio's export counts frames but omits their rate."
        raise FileError(Notice(finding, "Give the project's with {fps}.", found.name))
    answers = _answers(results)
    for region in regions:
        for label in region["value"].get("timelinelabels") or [""]:
            for frames in region["value"]["ranges"]:
                # Frames count from 1, and the last one is included.
                start_ms, end_ms = to_ms(max(0, frames["start"] - 1) / fps), to_ms(frames["end"] / fps)
                mark = Mark(start_ms, end_ms, answers=answers.get(region.get("id"), {}))
                found.add(Viewing(person.video, person.annotator, label=tidy(label)), mark)


def _answers(results: list[Json]) -> dict[str | None, dict[str, str]]:
    """Answers about a region are further results with its id."""
    answers: dict[str | None, dict[str, str]] = defaultdict(dict)
    for result in results:
        for kind in ANSWER_TYPES:
            if "id" in result and (value := result.get("value", {}).get(kind)) is not None:
                text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
                answers[result["id"]][tidy(result["from_name"])] = text.strip()
    return answers
