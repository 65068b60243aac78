"""Numbers, times and names as people type them. Each parser raises ValueError with the remedy."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

MAX_TIME_MS = 1000 * 3_600_000
MAX_DATE_MS = 10**13
BLANKS = frozenset({"", "na", "n/a", "nan", "null", "none", "-", "–"})

_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,5}):([0-5]?\d(?:[.,]\d+)?)")
_COLON_BEFORE_MS = re.compile(r"^(\d+:\d\d:\d\d):(?=\d{3}$)")  # as Datavyu writes times
_TIME_CODE = re.compile(r"(\d{1,4}):([0-5]\d):([0-5]\d):(\d\d)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def quoted(text: object) -> str:
    """A value from a file, short and printable enough for a message."""
    text = str(text)
    return repr(text if len(text) <= 80 else f"{text[:77]}...")


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def tidy(name: str) -> str:
    """One form for names that look alike: macOS splits accents off, and web pages bring odd spaces."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip().strip("\0\u200b\ufeff")


def folded(name: str) -> str:
    """What is left of a name without its letter case and width."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def name_key(name: str) -> str:
    """Equal for two spellings of one name, such as `Ben` and `ben.`."""
    return folded(name).rstrip(".") or name


def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma, or None for a blank."""
    try:
        number = float(text)
    except ValueError:
        number = _spreadsheet_number(folded(text))
    if math.isfinite(number):
        return number
    if folded(text) in BLANKS:
        return None
    raise ValueError(f"{quoted(text)} is not a number. Correct it, or delete the row.")


def _spreadsheet_number(text: str) -> float:
    grouped = _GROUPED.fullmatch(text)
    if grouped and not _THOUSANDS_OR_DECIMALS.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


class TimeRangeError(ValueError):
    """A time that no video has."""


def to_ms(time: float, unit_ms: float = 1000, is_shifted: bool = False) -> int:
    """Convert a time. If it `is_shifted`, an offset is yet to be removed, so it may be negative or a date."""
    time_ms = time * unit_ms
    if 0 <= time_ms <= MAX_TIME_MS:
        return int(time_ms + 0.500001)  # a half rounds up even where binary fractions leave it just short
    if is_shifted and abs(time_ms) < MAX_DATE_MS:
        return round(time_ms)
    raise TimeRangeError(
        f"the time {time:g} is not between 0 and {MAX_TIME_MS // 3_600_000:,} hours. "
        "Count seconds from the start of the video."
    )


def parse_time(text: str, unit_ms: float = 1000, is_shifted: bool = False) -> int | None:
    """Milliseconds from a number of units or from `[h:]mm:ss[.fff]`, or None for a blank."""
    if ":" in text and (clock := _CLOCK.fullmatch(text := _COLON_BEFORE_MS.sub(r"\1.", text.strip()))):
        hours, minutes, seconds = clock.groups("0")
        return to_ms(3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", ".")))
    if unit_ms == 1 and "," in text and _THOUSANDS_OR_DECIMALS.fullmatch(text.strip()):
        # The commas must separate thousands, as no video is timed to the microsecond.
        text = text.replace(",", "")
    try:
        number = parse_number(text.removesuffix("s") if unit_ms == 1000 and text[1:] else text)
    except ValueError:
        raise ValueError(
            f"{quoted(text)} is not a time. Write seconds (83.5) or [h:]mm:ss (1:23.5), or delete the row."
        ) from None
    return None if number is None else to_ms(number, unit_ms, is_shifted)


def json_seconds(value: object) -> float:
    """A time in a JSON file, where some programs write numbers as text."""
    number = value if isinstance(value, int | float) else parse_number(str(value))
    if number is None:
        raise ValueError(f"{quoted(value)} is not a time. Correct it, or delete that mark.")
    return number


def ungrouped(text: str) -> str:
    """Remove the thousands separator from a number that is known to be whole, as in 1,500 or 1.500."""
    return re.sub("[.,]", "", text) if _THOUSANDS_OR_DECIMALS.fullmatch(text.strip()) else text


class NoFrameRateError(ValueError):
    """Frames are counted, and nothing says how many make a second."""


class Clock:
    """Parses one column of times. Nearly all are plain numbers, and there may be millions."""

    def __init__(
        self, unit_ms: float, fps: float | None = None, is_shifted: bool = False, is_whole: bool = False
    ) -> None:
        self.unit_ms, self.fps, self.is_shifted, self.is_whole = unit_ms, fps, is_shifted, is_whole
        self.met_comma = False

    def parse_whole(self, text: str) -> int | None:
        return self.parse(ungrouped(text))

    def parse(self, text: str) -> int | None:
        try:
            return to_ms(float(text), self.unit_ms)
        except ValueError:
            self.met_comma |= "," in text
        if code := _TIME_CODE.fullmatch(text.strip()):
            if not self.fps:
                raise NoFrameRateError(f"{quoted(text)} ends in a number of frames.")
            hours, minutes, seconds, frames = map(int, code.groups())
            return to_ms(3600 * hours + 60 * minutes + seconds + frames / self.fps)
        return parse_time(text, self.unit_ms, self.is_shifted) if text else None


def doubtful_number(texts: Collection[str]) -> str | None:
    """An ambiguous number such as 1,234 or 1.234, if the texts mix decimal points and decimal commas."""
    signs = Counter(max(".,", key=text.rfind) for text in texts if "." in text or "," in text)
    if len(signs) < 2:
        return None
    rare_sign = min(",.", key=signs.__getitem__)
    doubtful = (text for text in texts if _THOUSANDS_OR_DECIMALS.fullmatch(text.strip()))
    return max(doubtful, key=lambda text: rare_sign in text, default=None)


def seconds(time_ms: int | None) -> float | None:
    """Milliseconds as the seconds that files hold. Printed, the float has at most three decimals."""
    return None if time_ms is None else time_ms / 1000
