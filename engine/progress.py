"""How slow functions tell their caller how far they are."""

from collections.abc import Callable
from contextlib import AbstractContextManager

Progress = Callable[[float], None]
"""Called with the share done, from 0 to 1."""

Bars = Callable[[str], AbstractContextManager[Progress]]
"""Shows a bar with that title, for one step of the work."""


def silent(share: float) -> None:
    """The default of every `progress` parameter."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """A `Progress` for one step, which moves the overall progress from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))
