"""Warnings and errors about files. Commands, functions and pages each name an option in their own way."""

from collections.abc import Callable
from contextvars import ContextVar
from string import Formatter
from typing import NamedTuple

from engine.errors import InputError


def as_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


option_style: ContextVar[Callable[[str], str]] = ContextVar("option_style", default=as_flag)
"""How messages name an option. `import linger` sets it to its keywords while one of its functions runs."""


class Notice(NamedTuple):
    """`finding` may quote a file. `remedy` never does, and names options in braces, as in `{fps}`."""

    finding: str
    remedy: str = ""
    file: str = ""

    @property
    def options(self) -> list[str]:
        return [option for _, option, _, _ in Formatter().parse(self.remedy) if option]

    def worded(self, name_option: Callable[[str], str] | None = None) -> str:
        name_option = name_option or option_style.get()
        remedy = self.remedy.format_map({option: name_option(option) for option in self.options})
        return f"{self.finding} {remedy}".strip()


class FileError(InputError):
    """A notice that stops the reading. As text, it is worded in the present `option_style`."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.worded())
        self.notice = notice
