"""What reading has to tell its user. A command and a page each have their own name for an option."""

from collections.abc import Callable
from string import Formatter
from typing import NamedTuple

from engine.errors import InputError


def as_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


class Notice(NamedTuple):
    """`finding` may quote a file. `remedy` never does, and names options in braces, as in `{fps}`."""

    finding: str
    remedy: str = ""
    file: str = ""

    @property
    def options(self) -> list[str]:
        return [option for _, option, _, _ in Formatter().parse(self.remedy) if option]

    def worded(self, name_option: Callable[[str], str] = as_flag) -> str:
        remedy = self.remedy.format_map({option: name_option(option) for option in self.options})
        return f"{self.finding} {remedy}".strip()


class FileError(InputError):
    """A notice that stops the reading. As text, it is worded for the command line."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.worded())
        self.notice = notice
