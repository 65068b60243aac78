"""Adjusting another tool's labels so that they keep the rules of a scheme."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from annotator.studies.design import rules
from engine.formats.values import tidy
from engine.scheme import Kind, LabelSpec, Question


def fit_to_rules(
    specs: Iterable[LabelSpec], others: Sequence[LabelSpec] = ()
) -> tuple[list[LabelSpec], list[str]]:
    """Change the labels as little as the rules require. Returns them, and a sentence about each change."""
    names, hotkeys = {other.name.casefold() for other in others}, {other.hotkey for other in others}
    labels, notes = list[LabelSpec](), list[str]()
    for spec in specs:
        name = wanted = _line(spec.name, rules.MAX_NAME_CHARACTERS) or "label"
        for number in count(2):
            if name.casefold() not in names:
                break
            name = f"{wanted[: rules.MAX_NAME_CHARACTERS - 4]} {number}"
        hotkey = spec.hotkey.lower() if rules.is_hotkey(spec.hotkey.lower()) else ""
        is_state = spec.kind == Kind.STATE
        label = LabelSpec(
            name=name,
            kind=spec.kind,
            group=_line(spec.group, rules.MAX_NAME_CHARACTERS) if is_state else "",
            colour=spec.colour.lower() if rules.COLOUR.fullmatch(spec.colour.lower()) else "",
            hotkey="" if hotkey in hotkeys else hotkey,
            description=spec.description.replace("\0", "").strip()[: rules.MAX_DESCRIPTION_CHARACTERS],
            shortest_ms=max(0, min(spec.shortest_ms, rules.MAX_SHORTEST_MS)) if is_state else 0,
            questions=_fitted_questions(spec.questions[: rules.MAX_QUESTIONS]),
        )
        names.add(name.casefold())
        hotkeys.add(label.hotkey)
        labels.append(label)
        notes += _changes(spec, label)
    for index, label in enumerate(labels):
        labels[index] = rules.with_colour_and_hotkey(label, [*others, *labels])
    return labels, notes


def fold_groups(specs: Sequence[LabelSpec]) -> tuple[list[LabelSpec], list[str]]:
    """While there are too many labels, turn the largest group into one label with a "Which?" question."""
    labels, notes = list(specs), []
    for group, size in Counter(spec.group for spec in specs if spec.group).most_common():
        if len(labels) <= rules.MAX_LABELS:
            break
        members = [spec for spec in labels if spec.group == group]
        which = Question(key="", text="Which?", choices=[spec.name for spec in members], optional=False)
        labels[labels.index(members[0])] = LabelSpec(group, questions=[which])
        labels = [spec for spec in labels if spec.group != group]
        notes.append(f"To fit {rules.MAX_LABELS} labels, the {size} of “{group}” are one label's choices.")
    return labels, notes


def _line(text: str, most: int) -> str:
    return " ".join(tidy(text).replace("\0", "").split())[:most].strip()


def _fitted_questions(questions: Sequence[Question]) -> list[Question]:
    fitting: list[Question] = []
    for question in questions:
        choices = list(dict.fromkeys(filter(None, map(str.strip, question["choices"]))))
        key, text = (
            rules.slug(question["key"], rules.MAX_COLUMN_CHARACTERS),
            _line(question["text"], rules.MAX_QUESTION_CHARACTERS),
        )
        if key in rules.COLUMNS or any(other["key"] == key for other in fitting):
            key = ""
        fitted = Question(key=key, text=text or "Which?", choices=choices, optional=question["optional"])
        fitted["optional"] |= len(choices) == 1
        fitting.append(fitted | {"choices": []} if rules.question_problem(fitted) else fitted)
    return rules.with_column_keys(fitting)


def _changes(before: LabelSpec, after: LabelSpec) -> Iterator[str]:
    if after.name != " ".join(tidy(before.name).split()):
        yield f"“{before.name[:200]}” is called “{after.name}”, as its name was too long or taken."
    if before.hotkey and not after.hotkey:
        yield f"“{after.name}” has another key, as {before.hotkey[:20]} is taken or is not a letter or digit."
    if len(before.questions) > len(after.questions):
        yield f"“{after.name}” keeps only its first {rules.MAX_QUESTIONS} questions."
    for old, new in zip(before.questions, after.questions, strict=False):
        if old["choices"] and not new["choices"]:
            yield f"“{new['text']}” of “{after.name}” is free text, as its choices are too many or too long."
