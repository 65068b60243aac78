"""A scheme's labels as plain values: what files describe, and what the editor is told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self, TypedDict


class Kind(StrEnum):
    STATE = "state"  # marked as intervals
    POINT = "point"  # marked as instants


class Question(TypedDict):
    """Asked about each mark. With no choices, it is answered in the person's own words."""

    key: str
    text: str
    choices: list[str]
    optional: bool


@dataclass(frozen=True)
class LabelSpec:
    """A kind of thing to mark. States that share a `group` never overlap."""

    name: str
    kind: Kind = Kind.STATE
    group: str = ""
    colour: str = ""  # as #rrggbb
    hotkey: str = ""
    description: str = ""
    shortest_ms: int = 0
    questions: Sequence[Question] = ()
    key: str = ""  # what a study's marks call it, whatever its name becomes

    @property
    def shortest_s(self) -> str:
        return f"{self.shortest_ms / 1000:g}"

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"kind": self.kind.value, "questions": list(self.questions)}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "kind": Kind(fields["kind"])})
