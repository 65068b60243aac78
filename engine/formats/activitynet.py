"""ActivityNet's JSON: truth under `database`, predictions under `results`.

Linger adds keys that ActivityNet's own tools pass over: `annotator`, `role`, `seen` and `answers` on a
segment, `looked` for those who marked nothing, `others_unseen` and `guessed_durations`.
"""

import json
from collections.abc import Sequence
from typing import Any

from engine.formats.bundle import DEFAULT_LABEL, Bundle, marks_and_points
from engine.formats.found import Found, parse_role, seen_stretch
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.values import json_seconds, parse_number, seconds, tidy, to_ms
from engine.marks import Mark, Role, Viewing, last_times_ms

Json = dict[str, Any]

VERSION = "VERSION 1.3"


def read(source: InputFile, options: ReadOptions) -> Found | None:
    document = source.json
    if not isinstance(document, dict) or not {"database", "results"} & document.keys():
        return None
    found = Found(source.name)
    found.others_unseen = bool(document.get("others_unseen"))
    guessed = set(document.get("guessed_durations", []))
    segments_by_video = dict(document.get("results", {}))
    for video, entry in document.get("database", {}).items():
        if subset := entry.get("subset"):
            found.subsets[tidy(video)] = tidy(subset)
        if entry.get("duration") and video not in guessed:
            found.durations_ms[tidy(video)] = to_ms(json_seconds(entry["duration"]))
        if entry.get("annotations") or entry.get("subset") != "testing":  # a test set's truth is withheld
            segments_by_video[video] = entry["annotations"]
    for entry in document.get("looked", []):
        found.looked(_viewing(entry["video"], entry))
    for video, segments in segments_by_video.items():
        if not segments and "looked" not in document:
            found.looked(Viewing(tidy(video), ""))
        for segment in segments:
            found.add(_viewing(video, segment), _mark(segment))
    return found


def _viewing(video: str, entry: Json) -> Viewing:
    seen = seen_stretch(*map(to_ms, entry["seen"])) if "seen" in entry else None
    annotator, label = (
        tidy("" if entry.get(key) is None else str(entry[key])) for key in ("annotator", "label")
    )
    return Viewing(tidy(video), annotator, (), seen, parse_role(entry.get("role", "")), label)


def _mark(segment: Json) -> Mark:
    # Detectors that regress their boundaries often start a little before zero.
    start_ms, end_ms = (to_ms(max(json_seconds(time_s), 0)) for time_s in segment["segment"])
    answers = {tidy(question): str(answer) for question, answer in segment.get("answers", {}).items()}
    return Mark(start_ms, end_ms, parse_number(str(segment.get("score"))), answers)


def write(bundle: Bundle) -> bytes:
    """Write predictions if every mark has a model's score, and otherwise ground truth."""
    viewings, durations_ms = bundle.viewings, bundle.durations_ms
    segments: dict[str, list[Json]] = {viewing.video: [] for viewing in viewings}
    for viewing in viewings:
        segments[viewing.video] += [_segment(viewing, mark) for mark in marks_and_points(viewing)]
    everything = [segment for of_video in segments.values() for segment in of_video]
    document: Json = {"version": VERSION}
    if everything and all("score" in segment for segment in everything) and not _is_consensus(viewings):
        document |= {"external_data": {"used": False, "details": ""}, "results": segments}
    else:
        known_ms = last_times_ms(viewings) | dict(durations_ms)
        document["taxonomy"] = _taxonomy(sorted({segment["label"] for segment in everything}))
        document["database"] = {
            video: {"duration": seconds(known_ms[video]), "subset": "validation", "annotations": of_video}
            for video, of_video in segments.items()
        }
        if guessed := [video for video in segments if video not in durations_ms]:
            document["guessed_durations"] = guessed
    if bundle.others_unseen:
        document["others_unseen"] = True
    document["looked"] = [
        {"video": viewing.video, "label": viewing.label, **_person(viewing)}
        for viewing in viewings
        if not marks_and_points(viewing)
    ]
    return json.dumps(document).encode() + b"\n"


def _is_consensus(viewings: Sequence[Viewing]) -> bool:
    return all(viewing.annotator == "consensus" for viewing in viewings)


def _person(viewing: Viewing) -> Json:
    entry: Json = {"annotator": viewing.annotator}
    if viewing.role != Role.CROWD:
        entry["role"] = viewing.role
    if viewing.seen:
        entry["seen"] = list(map(seconds, viewing.seen))
    return entry


def _segment(viewing: Viewing, mark: Mark) -> Json:
    entry: Json = {"segment": list(map(seconds, mark.interval)), "label": viewing.label or DEFAULT_LABEL}
    if mark.score is not None:
        entry["score"] = mark.score
    if mark.answers:
        entry["answers"] = dict(mark.answers)
    return entry | _person(viewing)


def _taxonomy(labels: list[str]) -> list[Json]:
    root = {"nodeName": "Root", "nodeId": 0, "parentName": None, "parentId": None}
    leaves = (
        {"nodeName": label, "nodeId": number, "parentName": "Root", "parentId": 0}
        for number, label in enumerate(labels, 1)
    )
    return [root, *leaves]
