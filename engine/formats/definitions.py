"""Labels as a file defines them, apart from any mark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """Without `choices`, the answer is free text."""

    text: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Definition:
    """Labels of one `group` never overlap. `colour` is `#rrggbb`. What the file does not say is empty."""

    name: str
    is_point: bool = False
    group: str = ""
    colour: str = ""
    hotkey: str = ""
    description: str = ""
    questions: tuple[Question, ...] = ()
