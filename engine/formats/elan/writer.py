"""Writes ELAN's `.eaf`: a tier for each person and group or lone label, with a child for each question."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count, pairwise
from pathlib import PurePosixPath
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement

from engine.formats.bundle import Bundle
from engine.formats.elan.document import NOTES_PROPERTY
from engine.formats.elan.xml_lines import INDENT, leaf, lines_of
from engine.formats.values import MAX_TIME_MS
from engine.intervals import Interval
from engine.marks import Mark, Role, Viewing
from engine.scheme import LabelSpec

# ELAN cannot show or select an annotation of no length, so a point gets about a frame.
POINT_MS = 40
MIME_TYPES = {".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/quicktime", ".mpg": "video/mpeg"}

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_ASSOCIATION, _INCLUDED = "Symbolic_Association", "Included_In"


@dataclass
class _Subject:
    """What a tier is about: a group, or a lone label. `values` has what is written for each label."""

    name: str
    group: str
    labels: list[LabelSpec] = field(default_factory=list)

    @property
    def values(self) -> dict[str, str]:
        """A label that was read from ELAN as `tier: value` goes back as it came."""
        names = [label.name for label in self.labels]
        short = ["" if name == self.group else name.removeprefix(f"{self.group}: ") for name in names]
        return dict(zip(names, short if self.group and len(set(short)) == len(names) else names, strict=True))


@dataclass
class _Lane:
    """The marks for one tier. ELAN allows no overlaps in a tier, so a person may need several lanes."""

    has_points: bool = False
    seen: dict[str, list[Interval | None]] = field(default_factory=dict)
    marks: list[tuple[Mark, str]] = field(default_factory=list)

    def holds(self, other: "_Lane") -> bool:
        """Whether each of the other's marks lies within one of these, as ELAN demands of a child tier."""
        spans = sorted(mark.interval for mark, _ in self.marks)
        return all(
            (count := bisect_right(spans, (mark.start_ms, MAX_TIME_MS)))
            and mark.end_ms <= spans[count - 1].end_ms
            for mark, _ in other.marks
        )

    def has_room(self, viewing: Viewing, marks: list[Mark], are_points: bool) -> bool:
        if marks and self.marks and are_points != self.has_points:
            return False
        if viewing.label in self.seen:
            last, seen = self.seen[viewing.label][-1], viewing.seen
            if not (last and seen and last.end_ms <= seen.start_ms):
                return False
        from_ms = marks[0].start_ms if marks else MAX_TIME_MS
        spans = sorted(
            mark.interval
            for mark in (*marks, *(placed for placed, _ in self.marks if placed.end_ms > from_ms))
        )
        return all(first.end_ms <= second.start_ms for first, second in pairwise(spans))


def write(bundle: Bundle) -> bytes:
    video = bundle.viewings[0].video if bundle.viewings else ""
    document = _Document(video, bundle.durations_ms.get(video))
    subjects = _subjects(bundle)
    people: defaultdict[tuple[str, Role], list[Viewing]] = defaultdict(list)
    for viewing in bundle.filled():
        people[viewing.annotator, viewing.role].append(viewing)
    is_plain = sum(len(subject.labels) for subject in subjects) == 1
    for (annotator, role), theirs in people.items():
        person = annotator + (f" [{role}]" if role != Role.CROWD else "")
        first_tiers: dict[str, tuple[str, _Lane]] = {}
        for subject in subjects:
            names = [person] if is_plain else [subject.name] if len(people) == 1 else [person, subject.name]
            name, labels = ": ".join(filter(None, names)) or person, subject.values
            lanes = _lanes([viewing for viewing in theirs if viewing.label in labels])
            parent, around = first_tiers.get(bundle.parent_tiers.get(subject.group, ""), ("", _Lane()))
            for lane in lanes or ([] if bundle.others_unseen else [_Lane()]):
                tier = document.add_lane(name, annotator, role, subject, lane, parent * around.holds(lane))
                if subject.group:
                    first_tiers.setdefault(subject.group, (tier, lane))
    return document.finish(bundle.others_unseen)


def _subjects(bundle: Bundle) -> list[_Subject]:
    labels = {label.name: label for label in bundle.definitions}
    # A table that was made from ELAN files still has their tiers in its labels.
    others = (name for name in bundle.labels if name not in labels)
    labels |= {
        name: LabelSpec(name, group=name.partition(": ")[0] if ": " in name else "") for name in others
    }
    subjects: dict[tuple[str, str], _Subject] = {}
    for label in labels.values():
        key = label.group or label.name, label.group
        subjects.setdefault(key, _Subject(*key)).labels.append(label)
    return list(subjects.values())


def _lanes(viewings: list[Viewing]) -> list[_Lane]:
    lanes: list[_Lane] = []
    for viewing in sorted(viewings, key=lambda viewing: viewing.seen or (0, 0)):
        for marks, are_points in list(_rows(viewing)) or [([], False)]:
            lane = next((lane for lane in lanes if lane.has_room(viewing, marks, are_points)), None)
            if lane is None:
                lanes.append(lane := _Lane())
            lane.has_points |= are_points
            lane.seen.setdefault(viewing.label, []).append(viewing.seen)
            lane.marks += [(mark, viewing.label) for mark in marks]
    return lanes


def _rows(viewing: Viewing) -> Iterator[tuple[list[Mark], bool]]:
    """Its marks, and then its points, in rows that hold no overlap."""
    yield from ((row, False) for row in _without_overlaps(viewing.marks))
    instants = [Mark(time_ms, time_ms + 1, score, answers) for time_ms, score, answers in viewing.points]
    for row in _without_overlaps(instants):
        limits_ms = [
            *(mark.start_ms for mark in row[1:]),
            viewing.seen.end_ms if viewing.seen else MAX_TIME_MS,
        ]
        pairs = zip(row, limits_ms, strict=True)
        yield (
            [mark._replace(end_ms=max(mark.end_ms, min(mark.start_ms + POINT_MS, ms))) for mark, ms in pairs],
            True,
        )


def _without_overlaps(marks: Sequence[Mark]) -> list[list[Mark]]:
    rows: list[list[Mark]] = []
    for mark in sorted(marks, key=lambda mark: mark.interval):
        row = next((row for row in rows if row[-1].end_ms <= mark.start_ms), None)
        if row is None:
            rows.append(row := [])
        row.append(mark)
    return rows


def _unused(name: str, taken: Mapping[str, object]) -> str:
    name = _NOT_IN_XML.sub("", name).strip()
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(name for name in names if name not in taken)


@dataclass(frozen=True)
class _TierType:
    """`words` is its controlled vocabulary: each value with its description."""

    name: str
    constraint: str  # empty for a tier without a parent
    words: tuple[tuple[str, str], ...]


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
            MIME_TYPE=MIME_TYPES.get(PurePosixPath(url).suffix.lower(), "video/*"),
            RELATIVE_MEDIA_URL=f"./{url}",
        )
        self.time_order = SubElement(self.root, "TIME_ORDER")
        self.video, self.duration_ms = video, duration_ms
        self.slots: list[tuple[int, str]] = []
        self.tier_notes: dict[str, dict[str, object]] = {}
        self.questions: dict[str, str] = {}
        self.types: dict[str, _TierType] = {}
        self.annotation_ids = count(1)
        self.lines: defaultdict[Element, list[str]] = defaultdict(list)  # the annotations and time slots

    def add_lane(
        self, name: str, annotator: str, role: Role, subject: _Subject, lane: _Lane, parent_tier: str
    ) -> str:
        """Returns the name that its tier got."""
        name, values = _unused(name, self.tier_notes | self.questions), subject.values
        self.tier_notes[name] = {
            "role": role,
            "group": subject.group,
            "points": lane.has_points,
            "labels": {label: [seen for seen in stretches if seen] for label, stretches in lane.seen.items()},
            "values": {value: label for label, value in values.items()},
        }
        words = tuple(
            (values[label.name], label.description) for label in subject.labels if values[label.name]
        )
        kind = self._type(_TierType(subject.name or "marks", _INCLUDED if parent_tier else "", words))
        tier = SubElement(self.root, "TIER", ANNOTATOR=annotator, LINGUISTIC_TYPE_REF=kind, TIER_ID=name)
        if parent_tier:
            tier.set("PARENT_REF", parent_tier)
        answers = defaultdict(list)
        for mark, label in sorted(lane.marks, key=lambda pair: pair[0].interval):
            times = f'TIME_SLOT_REF1="{self._slot(mark.start_ms)}" TIME_SLOT_REF2="{self._slot(mark.end_ms)}"'
            parent = self._annotate(tier, "ALIGNABLE_ANNOTATION", times, values[label])
            scored = {} if mark.score is None else {"": str(mark.score)}
            for question, answer in {**scored, **mark.answers}.items():
                answers[question].append((parent, answer))
        for question, pairs in answers.items():
            self._add_answers(name, question, _choices(subject, question), pairs)
        return name

    def _add_answers(
        self, parent: str, question: str, choices: list[str], pairs: list[tuple[str, str]]
    ) -> None:
        name = _unused(f"{parent} / {question or 'score'}", self.tier_notes | self.questions)
        self.questions[name] = question
        kind = self._type(
            _TierType(
                question if choices else "answers", _ASSOCIATION, tuple((choice, "") for choice in choices)
            )
        )
        tier = SubElement(self.root, "TIER", LINGUISTIC_TYPE_REF=kind, PARENT_REF=parent, TIER_ID=name)
        for annotation_id, answer in pairs:
            self._annotate(tier, "REF_ANNOTATION", f'ANNOTATION_REF="{annotation_id}"', answer)

    def _type(self, kind: _TierType) -> str:
        type_id = next((key for key, known in self.types.items() if known == kind), None)
        self.types[type_id := type_id or _unused(kind.name, self.types)] = kind
        return type_id

    def _slot(self, time_ms: int) -> str:
        self.slots.append((time_ms, f"ts{len(self.slots) + 1}"))
        return self.slots[-1][1]

    def _annotate(self, tier: Element, tag: str, references: str, value: str) -> str:
        annotation_id = f"a{next(self.annotation_ids)}"
        self.lines[tier] += (
            "<ANNOTATION>",
            f'{INDENT}<{tag} {references} ANNOTATION_ID="{annotation_id}">',
            2 * INDENT + leaf("ANNOTATION_VALUE", value),
            f"{INDENT}</{tag}>",
            "</ANNOTATION>",
        )
        return annotation_id

    def _add_types(self) -> None:
        """Add these in the order that ELAN's schema demands: types, language, constraint, vocabularies."""
        for type_id, kind in self.types.items():
            is_aligned = kind.constraint != _ASSOCIATION
            attributes = {"LINGUISTIC_TYPE_ID": type_id, "TIME_ALIGNABLE": str(is_aligned).lower()}
            attributes |= {"CONSTRAINTS": kind.constraint} if kind.constraint else {}
            attributes |= {"CONTROLLED_VOCABULARY_REF": type_id} if kind.words else {}
            SubElement(self.root, "LINGUISTIC_TYPE", attributes)
        SubElement(self.root, "LANGUAGE", LANG_ID="und", LANG_LABEL="undetermined (und)")
        SubElement(self.root, "CONSTRAINT", DESCRIPTION="One answer about a mark", STEREOTYPE=_ASSOCIATION)
        SubElement(self.root, "CONSTRAINT", DESCRIPTION="Within a mark of the parent", STEREOTYPE=_INCLUDED)
        entry_ids = (f"entry{number}" for number in count(1))
        for type_id, kind in self.types.items():
            if not kind.words:
                continue
            vocabulary = SubElement(self.root, "CONTROLLED_VOCABULARY", CV_ID=type_id)
            for value, description in kind.words:
                entry = SubElement(vocabulary, "CV_ENTRY_ML", CVE_ID=next(entry_ids))
                SubElement(entry, "CVE_VALUE", DESCRIPTION=description, LANG_REF="und").text = value

    def finish(self, others_unseen: bool) -> bytes:
        notes = {
            "video": self.video,
            "duration_ms": self.duration_ms,
            "others_unseen": others_unseen,
            "tiers": self.tier_notes,
            "questions": self.questions,
        }
        SubElement(self.header, "PROPERTY", NAME=NOTES_PROPERTY).text = json.dumps(notes)
        last_id = next(self.annotation_ids) - 1
        SubElement(self.header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(last_id)
        self.lines[self.time_order] = [
            f'<TIME_SLOT TIME_SLOT_ID="{slot_id}" TIME_VALUE="{time_ms}" />'
            for time_ms, slot_id in sorted(self.slots)
        ]
        self._add_types()
        text = _NOT_IN_XML.sub("", "\n".join(lines_of(self.root, self.lines)))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _choices(subject: _Subject, question: str) -> list[str]:
    asked = (
        candidate
        for label in subject.labels
        for candidate in label.questions
        if question in (candidate["key"], candidate["text"])
    )
    return (
        list(dict.fromkeys(choice for candidate in asked for choice in candidate["choices"]))
        if question
        else []
    )
