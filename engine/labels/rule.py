"""The choices that decide how marks are merged and compared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.marks import Group, Viewing
from engine.metrics import TOLERANCE_MS

MAX_TOLERANCE_S = 300


@dataclass(frozen=True)
class Rule:
    """`name` is `weighted` or `majority`. Onsets and points match if they lie within `tolerance_ms`."""

    name: str = "weighted"
    groups: tuple[Group, ...] = ()
    tolerance_ms: int = TOLERANCE_MS
    min_length_ms: int = 0

    def __post_init__(self) -> None:
        if self.name not in ("weighted", "majority"):
            raise InputError(f"The rule must be weighted or majority, and not {self.name!r}.")
        # Matching tries every two events within the tolerance.
        if not 0 <= self.tolerance_ms <= 1000 * MAX_TOLERANCE_S:
            raise InputError(f"The tolerance must be from 0 to {MAX_TOLERANCE_S} seconds.")


DEFAULT_RULE = Rule()


def parse_groups(texts: Sequence[str], viewings: Iterable[Viewing]) -> tuple[Group, ...]:
    """Each text is `all`, or names some of the viewings' labels with commas between them."""
    viewings = list(viewings)
    labels = sorted({viewing.label for viewing in viewings})
    points = {viewing.label for viewing in viewings if viewing.points}
    points -= {viewing.label for viewing in viewings if viewing.marks}
    groups = [
        tuple(label for label in labels if label not in points) if text == "all" else _named(text, labels)
        for text in texts
    ]
    members = [label for group in groups for label in group]
    for label in members:
        if label in points:
            raise InputError(f"'{label}' is a point, and only states can exclude each other.")
        if members.count(label) > 1:
            raise InputError(f"'{label}' is named twice as exclusive. A label can be in one group only.")
    return tuple(group for group in groups if len(group) > 1)


def _named(text: str, labels: Sequence[str]) -> Group:
    """A label's own name may hold commas, so the longest run of parts that names one is taken."""

    def key(name: str) -> tuple[str, ...]:
        return tuple(part.strip().casefold() for part in name.split(","))

    known = {key(label): label for label in labels}
    parts, group = key(text), []
    while parts:
        size = next((size for size in range(len(parts), 0, -1) if parts[:size] in known), 0)
        if size:
            group.append(known[parts[:size]])
        elif parts[0]:
            raise InputError(f"There is no label '{parts[0]}' to group. The labels are: {', '.join(labels)}.")
        parts = parts[size or 1 :]
    if len(group) < 2:
        raise InputError(f"An exclusive group needs two labels or more, with commas between them: '{text}'.")
    return tuple(group)
