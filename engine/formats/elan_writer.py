"""Writes ELAN's `.eaf`: a tier for each annotator, with a child tier for each question."""

import json
import mimetypes
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.formats.bundle import Bundle, entries
from engine.formats.elan import NOTES_PROPERTY
from engine.formats.values import MAX_TIME_MS
from engine.marks import Mark, Role, Viewing

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


@dataclass
class _Lane:
    """A tier's share of one annotator's viewings. ELAN allows no overlaps, so some need several."""

    viewings: list[Viewing] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    free_from_ms: int = 0


def write(bundle: Bundle) -> bytes:
    viewings, durations_ms = bundle.viewings, bundle.durations_ms
    video = viewings[0].video if viewings else ""
    document = _Document(video, durations_ms.get(video))
    people = defaultdict(list)
    for viewing in viewings:
        people[viewing.annotator, viewing.role, viewing.label].append(viewing)
    several_labels = len({viewing.label for viewing in viewings}) > 1
    for (annotator, role, label), theirs in people.items():
        name = annotator + (f" [{role}]" if role != Role.CROWD else "")
        for lane in _lanes(theirs):
            document.add_lane(f"{name}: {label}" if several_labels and label else name, lane)
    return document.finish(bundle.others_unseen)


def _lanes(viewings: list[Viewing]) -> list[_Lane]:
    lanes: list[_Lane] = []
    for viewing in sorted(viewings, key=lambda viewing: viewing.seen or (0, 0)):
        start_ms, end_ms = viewing.seen or (0, MAX_TIME_MS)
        for marks in _without_overlaps(entries(viewing)):
            first_ms = min(start_ms, marks[0].start_ms) if marks else start_ms
            lane = next((lane for lane in lanes if lane.free_from_ms <= first_ms), None)
            if lane is None:
                lanes.append(lane := _Lane())
            lane.viewings.append(viewing)
            lane.marks += marks
            lane.free_from_ms = max(end_ms, marks[-1].end_ms) if marks else end_ms
    return lanes


def _without_overlaps(marks: Sequence[Mark]) -> list[list[Mark]]:
    rows: list[list[Mark]] = []
    for mark in sorted(marks, key=lambda mark: mark.interval):
        row = next((row for row in rows if row[-1].end_ms <= mark.start_ms), None)
        if row is None:
            rows.append(row := [])
        row.append(mark)
    return rows or [[]]


class _Document:
    def __init__(self, video: str, duration_ms: int | None) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self.root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
        self.header = SubElement(self.root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        url = quote(video.replace("\\", "/"), safe="/ ", errors="replace")
        SubElement(
            self.header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=f"file:///{url.lstrip('/')}",
            MIME_TYPE=mimetypes.guess_type(url)[0] or "video/*",
            RELATIVE_MEDIA_URL=f"./{url}",
        )
        self.time_order = SubElement(self.root, "TIME_ORDER")
        self.video, self.duration_ms = video, duration_ms
        self.slots: list[tuple[int, str]] = []
        self.tier_notes: dict[str, dict[str, object]] = {}
        self.questions: dict[str, str] = {}
        self.annotation_ids = count(1)

    def add_lane(self, name: str, lane: _Lane) -> None:
        first = lane.viewings[0]
        name = self._unused(name)
        seen_ms = [viewing.seen for viewing in lane.viewings if viewing.seen]
        self.tier_notes[name] = {"role": first.role, "label": first.label, "seen_ms": seen_ms}
        tier = SubElement(
            self.root, "TIER", ANNOTATOR=first.annotator, LINGUISTIC_TYPE_REF="marks", TIER_ID=name
        )
        answers = defaultdict(list)
        for mark in lane.marks:
            times = {"TIME_SLOT_REF1": self._slot(mark.start_ms), "TIME_SLOT_REF2": self._slot(mark.end_ms)}
            parent = self._annotate(tier, "ALIGNABLE_ANNOTATION", times, first.label)
            scored = {} if mark.score is None else {"": str(mark.score)}
            for question, answer in {**scored, **mark.answers}.items():
                answers[question].append((parent, answer))
        for question, pairs in answers.items():
            child_name = self._unused(f"{name} / {question or 'score'}")
            self.questions[child_name] = question
            child = SubElement(
                self.root, "TIER", LINGUISTIC_TYPE_REF="answers", PARENT_REF=name, TIER_ID=child_name
            )
            for parent, answer in pairs:
                self._annotate(child, "REF_ANNOTATION", {"ANNOTATION_REF": parent}, answer)

    def _unused(self, name: str) -> str:
        name = _NOT_IN_XML.sub("", name).strip()
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        return next(name for name in names if name not in self.tier_notes and name not in self.questions)

    def _slot(self, time_ms: int) -> str:
        self.slots.append((time_ms, f"ts{len(self.slots) + 1}"))
        return self.slots[-1][1]

    def _annotate(self, tier: Element, tag: str, attributes: dict[str, str], value: str) -> str:
        annotation_id = f"a{next(self.annotation_ids)}"
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, attributes, ANNOTATION_ID=annotation_id)
        SubElement(annotation, "ANNOTATION_VALUE").text = value
        return annotation_id

    def finish(self, others_unseen: bool) -> bytes:
        notes = {
            "video": self.video,
            "duration_ms": self.duration_ms,
            "others_unseen": others_unseen,
            "tiers": self.tier_notes,
            "questions": self.questions,
        }
        SubElement(self.header, "PROPERTY", NAME=NOTES_PROPERTY).text = json.dumps(notes)
        SubElement(self.header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(
            next(self.annotation_ids) - 1
        )
        for time_ms, slot_id in sorted(self.slots):
            SubElement(self.time_order, "TIME_SLOT", TIME_SLOT_ID=slot_id, TIME_VALUE=str(time_ms))
        association = "Symbolic_Association"
        SubElement(self.root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="marks", TIME_ALIGNABLE="true")
        SubElement(
            self.root,
            "LINGUISTIC_TYPE",
            CONSTRAINTS=association,
            LINGUISTIC_TYPE_ID="answers",
            TIME_ALIGNABLE="false",
        )
        SubElement(self.root, "CONSTRAINT", DESCRIPTION="One answer about a mark", STEREOTYPE=association)
        indent(self.root)
        text = _NOT_IN_XML.sub("", tostring(self.root, encoding="unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
