"""What a reader finds in one file, before names and labels are settled."""

from collections import defaultdict
from dataclasses import dataclass, field

from engine.formats.notices import Notice
from engine.formats.values import name_key, quoted
from engine.intervals import Interval
from engine.marks import Mark, Role, Viewing
from engine.scheme import LabelSpec


@dataclass
class Found:
    """The contents of one label file.

    `marks` is keyed by empty viewings, whose video or annotator is "" if the file names none. `subsets` says
    which part of a data set each video is in. `tiers` gives the ELAN tier and value behind each label. With
    `others_unseen`, a person who has no entry for a label did not look for it.
    """

    name: str
    marks: defaultdict[Viewing, list[Mark]] = field(default_factory=lambda: defaultdict(list))
    durations_ms: dict[str, int] = field(default_factory=dict)
    definitions: dict[str, LabelSpec] = field(default_factory=dict)
    tiers: dict[str, tuple[str, str]] = field(default_factory=dict)
    parent_tiers: dict[str, str] = field(default_factory=dict)  # of ELAN tiers that lie within another
    subsets: dict[str, str] = field(default_factory=dict)
    others_unseen: bool = False
    warnings: dict[Notice, None] = field(default_factory=dict)  # each once, in order

    def looked(self, viewing: Viewing) -> None:
        self.marks.setdefault(viewing, [])

    def add(self, viewing: Viewing, mark: Mark) -> None:
        self.marks[viewing].append(checked_order(mark))

    def warn(self, finding: str, remedy: str = "") -> None:
        self.warnings[Notice(f"{self.name}: {finding}", remedy, self.name)] = None


def checked_order(mark: Mark) -> Mark:
    if mark.end_ms < mark.start_ms:
        raise ValueError(
            f"an interval ends at {mark.end_ms / 1000} s, before its start at {mark.start_ms / 1000} s. "
            "Correct its times."
        )
    return mark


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
