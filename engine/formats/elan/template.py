"""The scheme that an ELAN template or document implies."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from engine.formats.elan.document import aligned_tiers, notes_of, parse, vocabularies
from engine.formats.elan.tiers import subject_of
from engine.formats.input_file import InputFile
from engine.formats.label_choice import TEXT_QUESTION
from engine.formats.values import name_key, tidy
from engine.marks import MAX_CHOICES
from engine.scheme import Kind, LabelSpec, Question


def read_scheme(source: InputFile) -> list[LabelSpec] | None:
    """A tier with a vocabulary is a group of labels, and any other is one label.

    The symbolic tiers below it are its questions.
    """
    if (document := parse(source)) is None:
        return None
    notes = notes_of(document)
    words = vocabularies(document)
    aligned = dict(aligned_tiers(document))
    children = defaultdict(list)
    for tier in document.iterfind("TIER"):
        if tier not in aligned:
            children[tier.get("PARENT_REF")].append(tier)
    labels: dict[tuple[str, str], LabelSpec] = {}
    for tier, annotator in aligned.items():
        questions = tuple(_questions(tier, annotator, children, words, notes.get("questions", {})))
        noted = notes.get("tiers", {}).get(tier.attrib["TIER_ID"])
        for label in _noted_labels(noted, questions) if noted else _labels(tier, annotator, words, questions):
            labels.setdefault((label.group, name_key(label.name)), label)
    counts = Counter(name for _, name in labels)
    return [
        replace(label, name=f"{group}: {label.name}") if group and counts[name] > 1 else label
        for (group, name), label in labels.items()
    ]


def _noted_labels(note: dict, questions: tuple[Question, ...]) -> list[LabelSpec]:
    kind = Kind.POINT if note.get("points") else Kind.STATE
    names = note["labels"] if "labels" in note else [note["label"]]
    return [LabelSpec(name, kind, note.get("group", ""), questions=questions) for name in names if name]


def _labels(
    tier: Element, annotator: str, words: dict[str, dict[str, str]], questions: tuple[Question, ...]
) -> list[LabelSpec]:
    name = subject_of(tidy(tier.attrib["TIER_ID"]), annotator)
    used = dict.fromkeys(
        filter(None, (tidy(value.text or "") for value in tier.iter("ANNOTATION_VALUE"))), ""
    )
    values = words.get(tier.get("LINGUISTIC_TYPE_REF", "")) or (used if len(used) <= MAX_CHOICES else {})
    if values:
        return [
            LabelSpec(value, group=name, description=text, questions=questions)
            for value, text in values.items()
        ]
    if name == "default" and not len(tier):
        return []
    text = Question(key=TEXT_QUESTION, text="Text", choices=[], optional=True)
    return [LabelSpec(name, questions=(text, *questions))]


def _questions(
    parent: Element,
    annotator: str,
    children: dict[str | None, list[Element]],
    words: dict[str, dict[str, str]],
    names: dict[str, str],
) -> Iterator[Question]:
    family = children.pop(parent.attrib["TIER_ID"], [])
    for tier in family:  # grows as grandchildren turn up
        family += children.pop(tier_id := tier.attrib["TIER_ID"], [])
        if text := names.get(tier_id, subject_of(tidy(tier_id), annotator)):
            choices = list(words.get(tier.get("LINGUISTIC_TYPE_REF", ""), ()))
            yield Question(key="", text=text, choices=choices, optional=True)
