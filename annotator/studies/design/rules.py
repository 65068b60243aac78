"""What a scheme may hold, whether it comes from Settings, the API or a file."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count

from django.utils.text import slugify

from engine.errors import InputError
from engine.scheme import Kind, LabelSpec, Question

MAX_LABELS = 100
MAX_NAME_CHARACTERS = 60
MAX_DESCRIPTION_CHARACTERS = 1000
MAX_SHORTEST_MS = 60_000
MAX_QUESTIONS = 10
MAX_QUESTION_CHARACTERS = 200
MAX_COLUMN_CHARACTERS = 40
MAX_CHOICES = 50
MAX_CHOICE_CHARACTERS = 60
# A question's key is a column in tables of marks, beside these.
COLUMNS = {"video", "annotator", "start", "end", "label", "score", "seen_start", "seen_end", "role"}
COLOUR = re.compile("#[0-9a-f]{6}")
# Okabe and Ito's colours, which stay distinct under common colour blindness, and then some of Paul Tol's.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#882255", "#999933", "#44aa99", "#aa4499", "#ee3377"),
)


def slug(text: str, most: int) -> str:
    return slugify(text, allow_unicode=True).replace("-", "_")[:most]


def free_key(wish: str, taken: Collection[str]) -> str:
    return next(key for n in count(1) if (key := f"{wish}_{n}" if n > 1 else wish) not in taken)


def label_key(name: str, taken: Collection[str]) -> str:
    return free_key(slug(name, MAX_NAME_CHARACTERS) or "label", taken)


def is_hotkey(text: str) -> bool:
    """Whether this is one letter or digit. The editor keeps all other keys for its own commands."""
    return len(text) == 1 and text.isalnum() and text == text.lower()


def with_colour_and_hotkey(spec: LabelSpec, others: Sequence[LabelSpec]) -> LabelSpec:
    """The label, with an unused colour and hotkey if it has none."""
    uses, hotkeys = Counter(other.colour for other in others), {other.hotkey for other in others}
    letters = [*spec.name.lower(), *"abcdefghijklmnopqrstuvwxyz1234567890"]
    free = next((letter for letter in letters if is_hotkey(letter) and letter not in hotkeys), "")
    return replace(spec, colour=spec.colour or min(PALETTE, key=uses.__getitem__), hotkey=spec.hotkey or free)


def with_column_keys(questions: Iterable[Question], former: Iterable[Question] = ()) -> list[Question]:
    """Give a column key to each question that lacks one. It differs from those of all `former` ones too."""
    questions = list(questions)
    taken = COLUMNS | {question["key"] for question in [*questions, *former]}
    for index, question in enumerate(questions):
        if not question["key"]:
            key = free_key(slug(question["text"], MAX_COLUMN_CHARACTERS - 4) or "answer", taken)
            questions[index] = question | {"key": key}
            taken.add(key)
    return questions


def require_valid(active: Sequence[LabelSpec], retired: Sequence[LabelSpec] = ()) -> None:
    if len(active) > MAX_LABELS:
        raise InputError(f"A scheme can have {MAX_LABELS} labels, and this one would have {len(active)}.")
    names: dict[str, LabelSpec] = {}
    for spec in [*retired, *active]:
        if not spec.name:
            raise InputError("Each label needs a name.")
        if problem := _problem(spec):
            raise InputError(f"“{spec.name[:MAX_NAME_CHARACTERS]}”: {problem}")
        if (twin := names.setdefault(spec.name.casefold(), spec)) is not spec:
            which = "A retired label is also" if twin in retired else "Two labels are"
            raise InputError(f"{which} called “{spec.name}”. Rename one of them.")
    hotkeys: dict[str, LabelSpec] = {}
    for spec in active:
        if spec.hotkey and (twin := hotkeys.setdefault(spec.hotkey, spec)) is not spec:
            raise InputError(f"“{twin.name}” and “{spec.name}” both have the key {spec.hotkey}. Change one.")


def _problem(spec: LabelSpec) -> str | None:
    if max(len(spec.name), len(spec.group)) > MAX_NAME_CHARACTERS:
        return f"A label's name, and a group's, can have {MAX_NAME_CHARACTERS} characters."
    if len(spec.description) > MAX_DESCRIPTION_CHARACTERS:
        return f"A description can have {MAX_DESCRIPTION_CHARACTERS:,} characters."
    if spec.kind == Kind.POINT and (spec.group or spec.shortest_ms):
        return "A point has no length, so it has no shortest one and is in no exclusive group."
    if not 0 <= spec.shortest_ms <= MAX_SHORTEST_MS:
        return f"The shortest mark is from 0 to {MAX_SHORTEST_MS // 1000} seconds."
    if not COLOUR.fullmatch(spec.colour):
        return "Write a colour as in #0072b2."
    if spec.hotkey and not is_hotkey(spec.hotkey):
        return "A label's key is one letter or digit. The editor uses the other keys."
    if len(spec.questions) > MAX_QUESTIONS:
        return f"A label can have {MAX_QUESTIONS} questions."
    for key, uses in Counter(question["key"] for question in spec.questions).items():
        if uses > 1:
            return f"Two questions have the column “{key}”. Change one."
    return next(filter(None, map(question_problem, spec.questions)), None)


def question_problem(question: Question) -> str | None:
    text, choices, key = question["text"], question["choices"], question["key"]
    if not text:
        return "Choices need a question. Write one, or remove them."
    if len(text) > MAX_QUESTION_CHARACTERS:
        return f"A question can have {MAX_QUESTION_CHARACTERS} characters."
    if key in COLUMNS or len(key) > MAX_COLUMN_CHARACTERS:
        return f"Choose another name for the column of “{text}”."
    if len(choices) == 1 and not question["optional"]:
        return f"Give “{text}” two or more choices, each on a line of its own; or none, for free text."
    if len(choices) > MAX_CHOICES or any(len(choice) > MAX_CHOICE_CHARACTERS for choice in choices):
        return f"“{text}” can have {MAX_CHOICES} choices, of up to {MAX_CHOICE_CHARACTERS} characters."
    return None
