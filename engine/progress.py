"""How slow functions tell their caller how far they are."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[float], None]
"""Called with the share done, from 0 to 1."""

Bars = Callable[[str], AbstractContextManager[Progress]]
"""Shows a bar with that title, for one step of the work."""


def silent(share: float) -> None:
    """The default of every `progress` parameter."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """A `Progress` for one step, which moves the overall progress from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


def counted(items: Collection[Item], progress: Progress) -> Iterator[Item]:
    """Yield the items, and report before each the share that is done."""
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item
