"""Working out a scheme's new rows from the stored labels and the requested ones. Nothing here writes."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, replace

from annotator.studies.design import rules
from annotator.studies.models import Label, Scheme
from engine.errors import InputError
from engine.scheme import LabelSpec, Question


@dataclass(frozen=True)
class Wish:
    """One label as the user wants it. It refers to a stored label by key or, without a key, by name."""

    spec: LabelSpec
    retired: bool = False
    merge_into: str = ""  # another label's key
    reworded: Collection[str] = ()  # the keys of questions that have new words for the same meaning

    @classmethod
    def of(cls, label: Label) -> "Wish":
        return cls(label.spec, label.retired)

    def as_new(self) -> "Wish":
        return replace(self, spec=replace(self.spec, key=""))


@dataclass(frozen=True)
class Revision:
    labels: list[Label]  # one for each wish, and then those that were left out but may have marks
    deleted: list[Label]
    merges: list[tuple[Label, Label]]  # each source with its target


def revise(scheme: Scheme, wishes: Sequence[Wish]) -> Revision:
    """The scheme as wished. Raises InputError if it would break a rule, or change what a mark means."""
    present = _match(scheme, wishes)
    left_out = [label for label in scheme if label not in present]
    deleted = [label for label in left_out if not label.used]
    keys = {row.key for row in scheme.rows}
    specs = [wish.spec for wish in wishes if not wish.retired and not wish.merge_into]
    labels = []
    for wish, before in zip(wishes, present, strict=True):
        label = _revised(before or Label(study_id=scheme.study_id), wish, specs)
        specs.append(label.spec)
        # Until a label has marks its key follows its name, so a preset renamed to "cooking" loses "engaged".
        if not before or (not before.used and before.name != label.name):
            label.key = rules.label_key(label.name, keys - {label.key})
            keys.add(label.key)
        labels.append(label)
    labels += [_revised(label, Wish(label.spec, retired=True), specs) for label in left_out if label.used]
    spellings: dict[str, str] = {}
    for position, label in enumerate(labels):
        label.position, label.group = position, spellings.setdefault(label.group.casefold(), label.group)
    merges = _merges(wishes, present, labels)
    staying = [label for label in labels if not any(label is source for source, _ in merges)]
    rules.require_valid(
        [label.spec for label in staying if not label.retired],
        [label.spec for label in staying if label.retired],
    )
    return Revision(labels, deleted, merges)


def _match(scheme: Scheme, wishes: Sequence[Wish]) -> list[Label | None]:
    keys = [wish.spec.key for wish in wishes if wish.spec.key]
    if wrong := [key for key in keys if not scheme.get(key) or keys.count(key) > 1]:
        raise InputError(f"“{wrong[0]}” must be the key of one label of this study. A new label has no key.")
    unclaimed = {label.name.casefold(): label for label in scheme if label.key not in keys}
    return [scheme.get(wish.spec.key) or unclaimed.pop(wish.spec.name.casefold(), None) for wish in wishes]


def _revised(before: Label, wish: Wish, others: Sequence[LabelSpec]) -> Label:
    spec = replace(wish.spec, key=before.key, colour=wish.spec.colour or before.colour)
    if not wish.spec.key:  # it was sent as new, so a blank hotkey leaves the choice to us
        spec = replace(spec, hotkey=spec.hotkey or before.hotkey)
    if before.used and spec.kind != before.kind:
        raise InputError(f"“{before.name}” is in use as a {before.kind}. Retire it, and add a new label.")
    if not before.pk:
        spec = rules.with_colour_and_hotkey(spec, others)
    label = copy(before)
    for name, value in spec.as_json().items():
        setattr(label, name, value)
    earlier = [*before.questions, *before.former_questions]
    answered = earlier if before.used else []
    label.questions = rules.with_column_keys(
        (_with_column(each, earlier, wish) for each in spec.questions), answered
    )
    asked = {question["key"] for question in label.questions}
    label.former_questions = [question for question in answered if question["key"] not in asked]
    label.retired = wish.retired
    return label


def _with_column(question: Question, earlier: Sequence[Question], wish: Wish) -> Question:
    """Choose the question's column.

    A question whose text was replaced gets a new one, so that answers do not mix.
    """
    same = [each["key"] for each in earlier if _words(each) == _words(question)]
    key = question["key"]
    is_anothers = key not in same and any(each["key"] == key for each in earlier)
    if not key or (is_anothers and key not in wish.reworded):
        key = next(iter(same), "")
    return question | {"key": key}


def _words(question: Question) -> str:
    return " ".join(question["text"].casefold().split()).rstrip("?.: ")


def _merges(
    wishes: Sequence[Wish], present: Sequence[Label | None], labels: Sequence[Label]
) -> list[tuple[Label, Label]]:
    rows = list(zip(wishes, present, labels, strict=False))
    targets = {before.key: label for wish, before, label in rows if before and not wish.merge_into}
    merges = []
    for wish, before, source in rows:
        if not wish.merge_into:
            continue
        if not before or not (target := targets.get(wish.merge_into)):
            raise InputError(f"“{source.name}” can be merged only into a saved label that stays.")
        if source.kind != target.kind:
            raise InputError(f"“{source.name}” is a {source.kind}, and “{target.name}” is not.")
        known = {question["key"] for question in [*target.questions, *target.former_questions]}
        brought = [*source.questions, *source.former_questions] if source.used else []
        target.former_questions += [question for question in brought if question["key"] not in known]
        target.used |= source.used
        source.merged_into, source.retired = target, True
        merges.append((source, target))
    return merges
