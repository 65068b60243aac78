"""Reads ELAN's `.eaf`."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from engine.formats.found import Found, parse_role, seen_stretch
from engine.formats.options import Options
from engine.formats.source import Source
from engine.formats.tiers import Tier, add_tiers
from engine.formats.values import parse_number, tidy, to_ms
from engine.intervals import Interval
from engine.marks import Mark, Viewing

# The header property that keeps what ELAN has no place for, such as the stretches that people saw.
NOTES_PROPERTY = "linger"


def read(source: Source, options: Options) -> Found | None:
    if not source.begins_with("<") or "<ANNOTATION_DOCUMENT" not in source.head:
        return None
    source.limit_tree("<")
    try:
        document = fromstring(source.text.lstrip())
    except (ParseError, DefusedXmlException) as error:
        raise source.error(f"it is not XML as ELAN writes it ({error}). Save it again in ELAN.") from error
    notes = json.loads(document.findtext(f"HEADER/PROPERTY[@NAME='{NOTES_PROPERTY}']") or "{}")
    video, origin_ms = _media(document)
    video = tidy(notes.get("video", video))
    found = Found(source.name)
    if duration_ms := notes.get("duration_ms"):
        found.durations_ms[video] = to_ms(duration_ms, 1)
    found.others_unseen = bool(notes.get("others_unseen"))
    others = []
    for tier in _tiers(document, video, origin_ms, notes.get("questions", {}), found):
        if note := notes.get("tiers", {}).get(tier.name):
            _add_own_tier(found, tier, note)
        else:
            others.append(tier)
    add_tiers(found, others)
    if not found.marks:
        found.looked(Viewing(video, ""))
    return found


def _media(document: Element) -> tuple[str, int]:
    """The video, and the time in it at which ELAN's clock starts."""
    media = document.findall("HEADER/MEDIA_DESCRIPTOR")
    if not media:
        return "", 0
    video = next((item for item in media if item.get("MIME_TYPE", "").startswith("video")), media[0])
    url = video.get("MEDIA_URL") or video.get("RELATIVE_MEDIA_URL", "")
    return unquote(url).removeprefix("file://"), int(video.get("TIME_ORIGIN") or 0)


def _tiers(
    document: Element, video: str, origin_ms: int, questions: dict[str, str], found: Found
) -> Iterator[Tier]:
    """The time-aligned tiers, with the values of their symbolic children as answers."""
    slots_ms = {
        slot.attrib["TIME_SLOT_ID"]: to_ms(int(value) + origin_ms, 1)
        if (value := slot.get("TIME_VALUE"))
        else None
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
    }
    answers = _answers(document, questions)
    symbolic = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in document.iterfind("LINGUISTIC_TYPE")
        if kind.get("CONSTRAINTS", "").startswith("Symbolic")
    }
    annotators = {tier.get("TIER_ID"): tier.get("ANNOTATOR", "") for tier in document.iterfind("TIER")}
    for element in document.iterfind("TIER"):
        if element.get("LINGUISTIC_TYPE_REF") in symbolic:
            continue
        annotator = element.get("ANNOTATOR") or annotators.get(element.get("PARENT_REF"), "")
        tier = Tier(tidy(element.attrib["TIER_ID"]), video, tidy(annotator))
        for annotation in element.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
            start_ms, end_ms = (slots_ms[annotation.attrib[f"TIME_SLOT_REF{n}"]] for n in (1, 2))
            if start_ms is None or end_ms is None:
                found.warn(f"the tier {tier.name!r} has an annotation without times, which is left out.")
                continue
            mark = Mark(start_ms, end_ms, answers=answers.get(annotation.attrib["ANNOTATION_ID"], {}))
            tier.annotations.append((_value(annotation), mark))
        yield tier


def _value(annotation: Element) -> str:
    return tidy(annotation.findtext("ANNOTATION_VALUE") or "")


def _answers(document: Element, questions: dict[str, str]) -> dict[str, dict[str, str]]:
    """By time-aligned annotation, the values of the symbolic ones below it, however deep."""
    children = defaultdict(list)
    for tier in document.iterfind("TIER"):
        question = questions.get(tier.attrib["TIER_ID"], tier.attrib["TIER_ID"])
        for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            children[annotation.attrib["ANNOTATION_REF"]].append((tidy(question), annotation))
    answers = {}
    for root in document.iterfind("TIER/ANNOTATION/ALIGNABLE_ANNOTATION"):
        values = defaultdict(list)
        family = children.pop(root.attrib["ANNOTATION_ID"], [])
        for question, annotation in family:  # grows as grandchildren turn up
            family += children.pop(annotation.attrib["ANNOTATION_ID"], [])
            if value := _value(annotation):
                values[question].append(value)
        answers[root.attrib["ANNOTATION_ID"]] = {
            question: " ".join(parts) for question, parts in values.items()
        }
    return answers


def _add_own_tier(found: Found, tier: Tier, note: dict[str, Any]) -> None:
    """A tier that Linger wrote. A mark that was since drawn outside the stretches seen is its own stretch."""
    role, label = parse_role(note["role"]), tidy(note["label"])
    stretches = sorted(filter(None, (seen_stretch(to_ms(a, 1), to_ms(b, 1)) for a, b in note["seen_ms"])))
    for stretch in stretches or [None]:  # type: ignore[list-item]
        found.looked(Viewing(tier.video, tier.annotator, (), stretch, role, label))
    for value, mark in tier.annotations:
        seen = None
        if stretches:
            span = Interval(mark.start_ms, max(mark.end_ms, mark.start_ms + 1))
            seen = stretches[max(0, bisect_right(stretches, (span.end_ms,)) - 1)]
            seen = seen if seen.overlap_ms(span) else span
        answers = dict(mark.answers)
        score = parse_number(answers.pop("", ""))  # the scores' tier is noted as the question without a name
        viewing = Viewing(tier.video, tier.annotator, (), seen, role, value)
        found.add(viewing, mark._replace(score=score, answers=answers))
