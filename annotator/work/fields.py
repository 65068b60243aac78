"""Reading values safely from untrusted JSON."""

from typing import Any, TypeVar

from engine.errors import InputError
from engine.intervals import Interval

MAX_NUMBER = 2**31 - 1

T = TypeVar("T")


def field(source: object, name: str, kind: type[T], default: T | None = None) -> T:
    value = source.get(name) if isinstance(source, dict) else None
    if value is None and default is not None:
        return default
    if type(value) is not kind:
        raise InputError(f"“{name}” is missing, or is not of type {kind.__name__}.")
    return value


def text(source: object, name: str, most: int) -> str:
    value = field(source, name, str)
    if len(value) > most:
        raise InputError(f"“{name}” may have at most {most} characters.")
    # Databases cannot store a lone surrogate or a NUL.
    return value.encode(errors="replace").decode().replace("\0", "")


def number(source: object, name: str, default: int | None = None) -> int:
    value = field(source, name, int, default)
    if not 0 <= value <= MAX_NUMBER:
        raise InputError(f"“{name}” is out of range.")
    return value


def items(source: object, name: str, most: int) -> list[Any]:
    found = field(source, name, list)
    if len(found) > most:
        raise InputError(f"“{name}” may hold at most {most:,} items.")
    return found


def interval(source: object) -> Interval:
    return Interval(number(source, "start_ms"), number(source, "end_ms"))


def intervals(source: object, name: str, most: int) -> list[Interval]:
    return [interval(each) for each in items(source, name, most)]
