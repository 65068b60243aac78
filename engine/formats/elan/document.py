"""Reads ELAN's `.eaf`."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from engine.formats.cameras import CameraFile, choose_camera, on_video_clocks
from engine.formats.elan.tiers import Tier, add_tiers, subject_of
from engine.formats.found import Found, checked_order, parse_role, seen_stretch
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.values import parse_number, quoted, tidy, to_ms
from engine.intervals import Interval
from engine.marks import Mark, Viewing
from engine.scheme import Kind, LabelSpec

# The header property that keeps what ELAN has no place for, such as the stretches that people saw.
NOTES_PROPERTY = "linger"
UNITS_MS = {"milliseconds": 1, "PAL-frames": 40, "NTSC-frames": 1001 / 30}


def parse(source: InputFile) -> Element | None:
    if not source.begins_with("<") or "<ANNOTATION_DOCUMENT" not in source.head:
        return None
    source.limit_tree("<")
    try:
        return fromstring(source.text.lstrip())
    except (ParseError, DefusedXmlException) as error:
        raise source.error("it is not XML as ELAN writes it. Save it again in ELAN.") from error


def notes_of(document: Element) -> dict[str, Any]:
    return json.loads(document.findtext(f"HEADER/PROPERTY[@NAME='{NOTES_PROPERTY}']") or "{}")


def aligned_tiers(document: Element) -> Iterator[tuple[Element, str]]:
    """The tiers with times of their own, each with its annotator or else its parent's."""
    symbolic = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in document.iterfind("LINGUISTIC_TYPE")
        if kind.get("CONSTRAINTS", "").startswith("Symbolic")
    }
    annotators = {tier.get("TIER_ID"): tier.get("ANNOTATOR", "") for tier in document.iterfind("TIER")}
    for tier in document.iterfind("TIER"):
        if tier.get("LINGUISTIC_TYPE_REF") not in symbolic:
            yield tier, tidy(tier.get("ANNOTATOR") or annotators.get(tier.get("PARENT_REF"), ""))


def vocabularies(document: Element) -> dict[str, dict[str, str]]:
    """By type of tier, the values of its controlled vocabulary with their descriptions."""
    by_id = {}
    for vocabulary in document.iterfind("CONTROLLED_VOCABULARY"):
        # Since version 2.8 an entry has a value for each language.
        values = [*vocabulary.iterfind("CV_ENTRY"), *vocabulary.iterfind("CV_ENTRY_ML/CVE_VALUE[1]")]
        by_id[vocabulary.get("CV_ID")] = {
            text: value.get("DESCRIPTION", "") for value in values if (text := tidy(value.text or ""))
        }
    return {
        kind.attrib["LINGUISTIC_TYPE_ID"]: by_id.get(kind.get("CONTROLLED_VOCABULARY_REF", ""), {})
        for kind in document.iterfind("LINGUISTIC_TYPE")
    }


def read(source: InputFile, options: ReadOptions) -> Found | None:
    if (document := parse(source)) is None:
        return None
    found, notes = Found(source.name), notes_of(document)
    recordings = _recordings(document)
    if "video" in notes:
        recordings[0] = recordings[0]._replace(video=tidy(notes["video"]))
    [recording] = choose_camera([[recording] for recording in recordings], options, found)
    if (duration_ms := notes.get("duration_ms")) and recording == recordings[0]:
        found.durations_ms[recording.video] = to_ms(duration_ms, 1)
    found.others_unseen = bool(notes.get("others_unseen"))
    others = []
    for tier in _tiers(document, recording, notes.get("questions", {}), found):
        if note := notes.get("tiers", {}).get(tier.name):
            _add_linger_tier(found, tier, note)
        else:
            others.append(tier)
    add_tiers(found, others)
    found.parent_tiers = _parent_tiers(document)
    if not found.marks:
        found.looked(Viewing(recording.video, ""))
    return found


def _parent_tiers(document: Element) -> dict[str, str]:
    """The parent of each time-aligned tier that has one. Both are named without their annotator."""
    tiers = list(aligned_tiers(document))
    names = {
        tier.get("TIER_ID"): subject_of(tidy(tier.attrib["TIER_ID"]), annotator) for tier, annotator in tiers
    }
    return {
        names[tier.get("TIER_ID")]: parent
        for tier, _ in tiers
        if (parent := names.get(tier.get("PARENT_REF")))
    }


def _recordings(document: Element) -> list[CameraFile]:
    """The videos or, without any, the sound. A time origin is the time in it at which ELAN's clock starts."""
    media = document.findall("HEADER/MEDIA_DESCRIPTOR")
    films = [item for item in media if not item.get("MIME_TYPE", "").startswith("audio")]
    return [
        CameraFile(
            tidy(
                unquote(item.get("MEDIA_URL") or item.get("RELATIVE_MEDIA_URL", "")).removeprefix("file://")
            ),
            -_whole_number(item.get("TIME_ORIGIN") or "0", "a video's time origin"),
        )
        for item in films or media
    ] or [CameraFile("")]


def _whole_number(text: str, what: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ValueError(
            f"{what} is {quoted(text)}, but ELAN's times are whole milliseconds. "
            "Round them in the program that wrote the file."
        ) from None


def _slots_ms(document: Element) -> dict[str, int | None]:
    header = document.find("HEADER")
    unit_ms = UNITS_MS.get("" if header is None else header.get("TIME_UNITS", ""), 1)
    slots = {
        slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE")
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
    }
    return {
        slot: to_ms(_whole_number(value, f"the time slot {quoted(slot)}"), unit_ms) if value else None
        for slot, value in slots.items()
    }


def _tiers(
    document: Element, recording: CameraFile, questions: dict[str, str], found: Found
) -> Iterator[Tier]:
    """The time-aligned tiers, with the values of their symbolic children as answers."""
    slots_ms, words = _slots_ms(document), vocabularies(document)
    children = defaultdict(list)
    for child in document.iterfind("TIER"):
        for annotation in child.iterfind("ANNOTATION/REF_ANNOTATION"):
            children[annotation.attrib["ANNOTATION_REF"]].append((child.attrib["TIER_ID"], annotation))
    for element, annotator in aligned_tiers(document):
        vocabulary = words.get(element.get("LINGUISTIC_TYPE_REF", ""), {})
        tier = Tier(tidy(element.attrib["TIER_ID"]), recording.video, annotator, vocabulary=vocabulary)
        for annotation in element.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
            start_ms, end_ms = (slots_ms[annotation.attrib[f"TIME_SLOT_REF{n}"]] for n in (1, 2))
            if start_ms is None or end_ms is None:
                found.warn(f"the tier {quoted(tier.name)} has annotations without times, which are left out.")
                continue
            answers = {
                tidy(questions[child] if child in questions else subject_of(child, annotator)): text
                for child, text in _values_below(annotation, children).items()
            }
            parts = on_video_clocks(
                checked_order(Mark(start_ms, end_ms, answers=answers)), [recording], found
            )
            tier.annotations += [(_value(annotation), mark) for _, mark in parts]
        yield tier


def _value(annotation: Element) -> str:
    return tidy(annotation.findtext("ANNOTATION_VALUE") or "")


def _values_below(root: Element, children: dict[str, list[tuple[str, Element]]]) -> dict[str, str]:
    """By tier, the values of the symbolic annotations below this one, however deep."""
    values = defaultdict(list)
    family = children.pop(root.attrib["ANNOTATION_ID"], [])
    for tier, annotation in family:  # grows as grandchildren turn up
        family += children.pop(annotation.attrib["ANNOTATION_ID"], [])
        if value := _value(annotation):
            values[tier].append(value)
    return {tier: " ".join(parts) for tier, parts in values.items()}


def _add_linger_tier(found: Found, tier: Tier, note: dict[str, Any]) -> None:
    """Read a tier that Linger wrote, perhaps edited since. Its note has the stretches seen for each label."""
    person = Viewing(tier.video, tier.annotator, role=parse_role(note["role"]))
    group, kind = tidy(note.get("group", "")), Kind.POINT if note.get("points") else Kind.STATE
    noted = note["labels"] if "labels" in note else {note["label"]: note["seen_ms"]}  # as in version 0.1.0
    stretches = {
        tidy(label): sorted(filter(None, (seen_stretch(to_ms(a, 1), to_ms(b, 1)) for a, b in seen_ms)))
        for label, seen_ms in noted.items()
    }
    labels = {tidy(value): tidy(label) for value, label in note.get("values", {}).items()}
    for label, its_stretches in stretches.items():
        for stretch in its_stretches or [None]:  # type: ignore[list-item]
            found.looked(replace(person, seen=stretch, label=label))
    for label in filter(None, dict.fromkeys([*labels.values(), *stretches])):
        found.definitions.setdefault(label, LabelSpec(label, kind, group))
    lone_label = next(iter(stretches)) if len(stretches) == 1 else group
    any_stretches = next(iter(stretches.values()), [])
    for value, mark in tier.annotations:
        label = labels.get(value, value or lone_label)
        mark = mark._replace(end_ms=mark.start_ms) if kind == Kind.POINT else mark
        answers = dict(mark.answers)
        score = parse_number(answers.pop("", ""))  # the scores' tier is noted as the question without a name
        seen = _stretch_around(mark, stretches.get(label, any_stretches))
        found.add(replace(person, seen=seen, label=label), mark._replace(score=score, answers=answers))


def _stretch_around(mark: Mark, stretches: list[Interval]) -> Interval | None:
    """The seen stretch that holds the mark. A mark that was later drawn outside them all gets its own."""
    if not stretches:
        return None
    span = Interval(mark.start_ms, max(mark.end_ms, mark.start_ms + 1))
    seen = stretches[max(0, bisect_right(stretches, (span.end_ms,)) - 1)]
    return seen if seen.overlap_ms(span) else span
