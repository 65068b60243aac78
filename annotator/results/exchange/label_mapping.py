"""Which of the study's labels each label of an import stands for, and which must be added to the scheme."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from annotator.results.exchange.options import ImportOptions
from annotator.results.exchange.reading import ImportContents, storable
from annotator.studies.design import rules
from annotator.studies.design.fitting import fit_to_rules
from annotator.studies.design.revising import Wish, revise
from annotator.studies.models import Label, Scheme
from annotator.studies.models.study import ENGAGEMENT
from annotator.work.marks import StoredMark
from engine.errors import InputError
from engine.formats.bundle import marks_and_points
from engine.formats.label_choice import TEXT_QUESTION
from engine.formats.values import name_key, quoted
from engine.marks import MAX_CHOICES, Viewing
from engine.scheme import Kind, LabelSpec, Question

UNNAMED = "marked"


@dataclass
class _Use:
    """How the files use one label. `target` is a label's name, or "" to leave the marks out."""

    intervals: int = 0
    points: int = 0
    answers: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    target: str = ""
    is_undecided: bool = False
    text: str = ""  # an ELAN value, where its whole tier stands for one label

    def count(self, viewing: Viewing) -> None:
        self.intervals += len(viewing.marks)
        self.points += len(viewing.points)
        for mark in marks_and_points(viewing):
            for question, answer in mark.answers.items():
                if len(known := self.answers[question]) <= MAX_CHOICES:
                    known[answer] += 1


class LabelMapping:
    """Maps the files' labels to the study's. By default they are matched by name, and the rest are added."""

    def __init__(
        self, scheme: Scheme, contents: ImportContents, viewings: Sequence[Viewing], options: ImportOptions
    ) -> None:
        self.scheme, self.contents = scheme, contents
        self.problems: list[str] = []
        self.warnings: list[str] = []
        self.uses: defaultdict[str, _Use] = defaultdict(_Use)
        for viewing in viewings:
            self.uses[viewing.label].count(viewing)
        chosen = options.get("label_names", {})
        for name, use in self.uses.items():
            use.target = chosen[storable(name)] if storable(name) in chosen else self._namesake(name, use)
        self.new_specs: list[LabelSpec] = []
        self.targets = self._targets()
        self.replaces_preset = bool(self.new_specs) and self._preset_is_idle()
        self.also_seen = self._also_seen(options.get("all_labels_seen", False))
        self._answerers = {name: self._answerer(name) for name in self.targets}
        self._check_kinds()
        if self.replaces_preset:
            self.warnings.append(
                f"The new labels take the place of “{ENGAGEMENT.name}”, which nobody has used. "
                "Before anyone annotates, check the instructions in Settings."
            )

    def _namesake(self, name: str, use: _Use) -> str:
        tier, value = self.contents.tiers.get(name, ("", ""))
        if label := self.scheme.named(name) or self._in_group(tier, value):
            return label.name
        if tier and (label := self.scheme.named(tier)):
            use.text = value
            return label.name
        only = self.scheme.only
        if (
            only
            and len(self.uses) == 1
            and (use.points if only.is_point else use.intervals or not use.points)
        ):
            return only.name
        if not name and self.scheme and (use.intervals or use.points):
            self.problems.append("Some marks have no label. Say under Labels which label they are.")
            use.is_undecided = True
            return ""
        return storable(name) or (UNNAMED if use.intervals or use.points else "")

    def _in_group(self, tier: str, value: str) -> Label | None:
        label = self.scheme.named(value) if value else None
        return label if label and name_key(label.group) in (name_key(tier), "") else None

    def _targets(self) -> dict[str, Label]:
        """The study's label for each name in the files. New labels already have their future keys."""
        wanted = {name: use.target for name, use in self.uses.items() if use.target}
        missing: defaultdict[str, list[str]] = defaultdict(list)
        for name, target in wanted.items():
            if not self.scheme.named(target):
                missing[target.casefold()].append(name)
        added = self._new_labels([self._spec(wanted[names[0]], names) for names in missing.values()])
        new = dict(zip(missing, added, strict=False))
        found = {
            name: self.scheme.named(target) or new.get(target.casefold()) for name, target in wanted.items()
        }
        return {name: label for name, label in found.items() if label}

    def _new_labels(self, specs: list[LabelSpec]) -> list[Label]:
        if not specs:
            return []
        if (count := len(self.scheme.active) + len(specs)) > rules.MAX_LABELS:
            self.problems.append(
                f"The scheme would have {count:,} labels, and can have {rules.MAX_LABELS}. "
                "Under Labels, leave some out or let several stand for one."
            )
            return []
        self.new_specs, notes = fit_to_rules(specs, [label.spec for label in self.scheme])
        self.warnings += notes
        try:
            wishes = [*map(Wish.of, self.scheme), *map(Wish, self.new_specs)]
            return revise(self.scheme, wishes).labels[len(self.scheme) :]
        except InputError as error:
            self.problems.append(str(error))
            return []

    def _spec(self, name: str, sources: list[str]) -> LabelSpec:
        spec = self.contents.definitions.get(sources[0]) or LabelSpec(name)
        # Marks in videos that are left out show the kind too.
        if marked := [
            viewing
            for viewing in self.contents.viewings
            if viewing.label in sources and (viewing.marks or viewing.points)
        ]:
            spec = replace(spec, kind=Kind.STATE if any(viewing.marks for viewing in marked) else Kind.POINT)
        questions = spec.questions or [
            Question(key=question, text=question, choices=_choices(answers), optional=True)
            for question, answers in self.uses[sources[0]].answers.items()
        ]
        return replace(spec, name=name, group=storable(spec.group), questions=list(map(_storable, questions)))

    def _preset_is_idle(self) -> bool:
        """Whether the preset label is unused.

        If it stayed beside the imported labels, every chunk would be handed out for it.
        """
        only = self.scheme.only
        if not only or only.used or only in self.targets.values() or only.examples.exists():
            return False
        return (only.name, only.description, only.questions) == (
            ENGAGEMENT.name,
            ENGAGEMENT.description,
            list(ENGAGEMENT.questions),
        )

    def _also_seen(self, all_labels: bool) -> list[str]:
        """The keys of labels that people looked for, though the files have no row for them."""
        if all_labels or (list(self.uses) == [""] and not self.targets):
            labels = [] if self.replaces_preset else self.scheme.active
        else:
            defined = (
                () if self.contents.others_unseen else self.contents.definitions.keys() - self.uses.keys()
            )
            labels = [label for name in defined if (label := self._defined(name))]
        used = {label.key for label in self.targets.values()}
        return sorted({label.key for label in labels} - used)

    def _defined(self, name: str) -> Label | None:
        return self.scheme.named(name) or self._in_group(*self.contents.tiers.get(name, ("", "")))

    def _check_kinds(self) -> None:
        for name, label in self.targets.items():
            use = self.uses[name]
            fitting, others = (use.points, use.intervals) if label.is_point else (use.intervals, use.points)
            theirs = "intervals" if label.is_point else "points"
            if others and (label.is_point or not fitting):
                self.problems.append(
                    f"{quoted(name or UNNAMED)} has {theirs}, but “{label.name}” is a {label.kind}. "
                    "Under Labels, choose another label for it."
                )
            elif others:
                self.warnings.append(
                    f"“{label.name}” is a state, so its marks of no length ({others:,}) are left out."
                )

    def _answerer(self, name: str) -> Callable[[tuple[tuple[str, str], ...]], dict[str, str]]:
        """A function that turns a mark's columns into answers, matching them to questions by name."""
        label, text = self.targets[name], self.uses[name].text
        asked = [*label.former_questions, *label.questions]
        keys = {_likeness(question[part]): question["key"] for part in ("text", "key") for question in asked}

        @lru_cache(maxsize=4096)
        def answers(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
            pairs = ((TEXT_QUESTION, text), *pairs) if text else pairs
            return {
                keys.get(_likeness(question)) or storable(question): storable(answer)
                for question, answer in pairs
            }

        return answers

    def stored_marks(self, viewing: Viewing) -> list[StoredMark]:
        label, answers = self.targets[viewing.label], self._answerers[viewing.label]
        return [
            StoredMark(
                label=label.key, start_ms=start_ms, end_ms=end_ms, answers=answers(tuple(given.items()))
            )
            for start_ms, end_ms, _, given in marks_and_points(viewing)
            if (start_ms == end_ms) == label.is_point
        ]

    @cached_property
    def specs(self) -> list[LabelSpec]:
        return [label.spec for label in self.targets.values()]

    def summary(self) -> list[dict[str, Any]]:
        return [
            {
                "name": storable(name),
                "intervals": use.intervals,
                "points": use.points,
                "label": self.targets[name].name if name in self.targets else use.target,
                "own_name": "" if self.scheme.named(name or UNNAMED) else storable(name) or UNNAMED,
                "undecided": use.is_undecided,
                "new": bool(use.target) and not self.scheme.named(use.target),
            }
            for name, use in sorted(self.uses.items())
            if name or use.intervals or use.points
        ]


def _likeness(question: str) -> str:
    return rules.slug(question, rules.MAX_QUESTION_CHARACTERS) or name_key(question)


def _choices(answers: Counter[str]) -> list[str]:
    """The answers that recur. A one-off answer is somebody's own words, which must not become a choice."""
    are_choices = 1 < len(answers) <= MAX_CHOICES and min(answers.values()) > 1
    return sorted(answers) if are_choices else []


def _storable(question: Question) -> Question:
    return question | {
        "text": storable(question["text"]),
        "choices": list(map(storable, question["choices"])),
    }
