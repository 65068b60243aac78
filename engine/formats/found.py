"""What a reader finds in one file, before names and labels are settled."""

from collections import defaultdict
from dataclasses import dataclass, field

from engine.formats.source import Source
from engine.formats.values import name_key, quoted
from engine.intervals import Interval
from engine.marks import Mark, Role, Viewing


@dataclass
class Found:
    """`marks` is keyed by viewings without marks, whose video or annotator is "" if the file names none.

    `label_groups` holds further names that pick labels, such as an ELAN tier for all its values.
    """

    source: Source
    marks: defaultdict[Viewing, list[Mark]] = field(default_factory=lambda: defaultdict(list))
    durations_ms: dict[str, int] = field(default_factory=dict)
    label_groups: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    skipped: int = 0

    def looked(self, viewing: Viewing) -> None:
        self.marks.setdefault(viewing, [])

    def add(self, viewing: Viewing, mark: Mark) -> None:
        self.add_to(self.marks[viewing], mark)

    def add_to(self, marks: list[Mark], mark: Mark) -> None:
        if mark.start_ms < mark.end_ms:
            marks.append(mark)
        elif mark.start_ms == mark.end_ms:
            self.skipped += 1
        else:
            raise ValueError(
                f"an interval ends at {mark.end_ms / 1000} s, before its start at {mark.start_ms / 1000} s. "
                "Correct its times."
            )


def parse_role(text: str) -> Role:
    try:
        return Role(name_key(text.strip()) or Role.CROWD)
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a role. Use one of: {', '.join(Role)}.") from None


def seen_stretch(start_ms: int | None, end_ms: int | None) -> Interval | None:
    if start_ms is None and end_ms is None:
        return None
    if start_ms is None or end_ms is None or end_ms <= start_ms:
        raise ValueError("the stretch seen needs a start and a later end. Give both, or neither.")
    return Interval(start_ms, end_ms)
