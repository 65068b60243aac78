"""Linger's own table of labels: `video,annotator,start,end` and optional columns."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from operator import itemgetter
from pathlib import PurePath
from statistics import median

from engine.formats.bundle import Bundle, marks_and_points
from engine.formats.found import Found, checked_order, parse_role, seen_stretch
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.safe_csv import table_bytes, unguard
from engine.formats.table import Table, clean, find_table, header_key
from engine.formats.values import folded, parse_number, seconds
from engine.formats.videos import VIDEO_HEADERS
from engine.intervals import Interval
from engine.marks import Mark, Role, Viewing


def _spellings(words: str, *patterns: str) -> list[str]:
    return [pattern.format(word) for word in words.split() for pattern in ("{}", *patterns)]


_TIME_PATTERNS = ("{} time", "{}time", "time {}", "t {}", "{} timestamp")
_FRAME_PATTERNS = ("{} frame", "{} frames", "frame {}", "{} frame index", "{} frame number", "{} in frames")
LABEL_HEADERS = ["label", "behavior", "behaviour"]
HEADERS = {
    "video": VIDEO_HEADERS,
    "annotator": _spellings(
        "annotator coder rater worker observer labeler labeller user person", "{} id", "{}id", "{} name"
    ),
    "start": _spellings("start begin onset from", *_TIME_PATTERNS)
    + _spellings("start begin onset", *_FRAME_PATTERNS),
    "end": _spellings("end stop offset finish to", *_TIME_PATTERNS)
    + _spellings("end stop offset", *_FRAME_PATTERNS),
    "length": _spellings("duration length", "{} frames"),
    "label": LABEL_HEADERS,
    "score": ["score"],
    "seen_start": ["seen start"],
    "seen_end": ["seen end"],
    "role": ["role"],
    "other_labels": ["other labels"],
}
UNSEEN = "unseen"
# Whole numbers may be milliseconds. We warn if marks typically last five minutes, and refuse the file if
# they also reach into a third hour, or if they end ten times later than the video does.
DOUBTFUL_S, IMPLAUSIBLE_S, FAR_PAST_THE_END = 300, 10_000, 10
_VIEWING_COLUMNS = ("video", "annotator", "seen_start", "seen_end", "role", "label")
_RESERVED = {key for keys in HEADERS.values() for key in keys}
# Marks a question whose own name would be taken for one of the columns above.
_QUESTION_PREFIX = "answer:"


def read(source: InputFile, options: ReadOptions) -> Found | None:
    table = find_table(source, HEADERS, ["start", "end"]) or find_table(source, HEADERS, ["start", "length"])
    if table is None:
        return None
    if "end" in table.columns:
        table.columns.pop("length", None)
    table.time_unit, table.fps = options.time_unit, options.fps
    table.asks_for_unit = table.unit("start") is None
    found = Found(source.name)
    read_mark = mark_reader(table, questions(table))
    viewing_cells = itemgetter(*map(table.position, _VIEWING_COLUMNS))
    marks_by_cells: dict[tuple[str, ...], list[Mark]] = {}
    read_viewing = _viewing_reader(table)
    with table.reading() as rows:
        for cells in rows:
            marks = marks_by_cells.get(key := viewing_cells(cells))
            if marks is None:
                marks = marks_by_cells[key] = found.marks[read_viewing(*key)]
                found.others_unseen |= folded(table.text(cells, "other_labels")) == UNSEEN
            if mark := read_mark(cells):
                marks.append(checked_order(mark))
    if table.unit("start") == "frames":
        found.warn("its frames are taken to count from 0, and a mark to end where its end frame begins.")
    elif table.unit("start") is None:
        _doubt_seconds(table, found, options)
    return found


def _doubt_seconds(table: Table, found: Found, options: ReadOptions) -> None:
    """Warn or refuse if the times look like milliseconds or frames, and the header names no unit."""
    marks = [mark for marks in found.marks.values() for mark in marks]
    latest_s = max(map(itemgetter(1), marks), default=0) // 1000
    if latest_s < DOUBTFUL_S or any(mark.start_ms % 1000 or mark.end_ms % 1000 for mark in marks):
        return
    ratios = []
    for key, key_marks in filter(itemgetter(1), found.marks.items()):
        duration_ms = options.videos.duration_ms(options.video or key.video or PurePath(found.name).stem)
        ratios.append(max(map(itemgetter(1), key_marks)) / duration_ms if duration_ms else None)
    overshoot = max(filter(None, ratios), default=0)
    typical_s = median(mark.interval.length_ms for mark in marks) / 1000 or latest_s / len(marks)
    if overshoot < FAR_PAST_THE_END and (all(ratios) or typical_s < DOUBTFUL_S):
        return
    with table.reading() as rows:
        if any(sign in cells[table.position("start")] for cells in rows for sign in ".:"):
            return
    finding = f"its times are whole numbers up to {latest_s:,}, which may be seconds, milliseconds or frames."
    if overshoot >= FAR_PAST_THE_END or latest_s >= IMPLAUSIBLE_S:
        raise table.source.error(finding, remedy="Say which with {time_unit}.")
    found.warn(f"{finding} They are read as seconds.", "If they are not, give {time_unit}.")


def questions(table: Table) -> dict[str, int]:
    return {name.removeprefix(_QUESTION_PREFIX): position for name, position in table.other_columns().items()}


def mark_reader(table: Table, questions: Mapping[str, int]) -> Callable[[list[str]], Mark | None]:
    """A function from a row to its mark. It runs millions of times, so all look-ups are made here."""
    by_length = "end" not in table.columns
    last = "length" if by_length else "end"
    start_at, end_at, score_at = table.position("start"), table.position(last), table.position("score")
    parse_start, parse_end = table.clock("start"), table.clock(last)
    answer_cells = itemgetter(*questions.values(), -1, -1)  # two extra items make it always return a tuple

    @lru_cache(maxsize=65_536)
    def answers(texts: tuple[str, ...]) -> Mapping[str, str]:
        pairs = zip(questions, map(str.strip, texts), strict=False)
        return {question: unguard(text) for question, text in pairs if text}

    def read_mark(cells: list[str]) -> Mark | None:
        start_ms, end_ms, score = parse_start(cells[start_at]), parse_end(cells[end_at]), cells[score_at]
        if start_ms is None and end_ms is None:
            return None
        if start_ms is None or end_ms is None:
            raise ValueError(
                f"the {'start' if start_ms is None else last} is missing. Fill it in, "
                "or leave both times empty to say that nothing was marked."
            )
        if by_length:
            end_ms += start_ms
        return Mark(start_ms, end_ms, parse_number(score) if score else None, answers(answer_cells(cells)))

    return read_mark


def _viewing_reader(table: Table) -> Callable[..., Viewing]:
    """A function from a row's `_VIEWING_COLUMNS` to its viewing."""
    parse_start, parse_end = table.clock("seen_start"), table.clock("seen_end")
    named: dict[str, bool] = {}

    @cache
    def name(column: str, cell: str) -> str:
        """The cell's name. A column must be filled in every row or in none, as a gap is a mistake."""
        if named.setdefault(column, bool(text := clean(cell))) != bool(text):
            raise ValueError(f"some rows name the {column} and some do not. Fill it in, or delete the row.")
        return text

    @cache
    def context(start: str, end: str, role: str, label: str) -> tuple[Interval | None, Role, str]:
        return seen_stretch(parse_start(start), parse_end(end)), parse_role(role), clean(label)

    return lambda video, annotator, *cells: Viewing(
        name("video", video), name("annotator", annotator), (), *context(*cells)
    )


def write(bundle: Bundle) -> bytes:
    return table_bytes(*as_table(bundle))


def as_table(bundle: Bundle) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows. Optional columns appear only if they hold something."""
    viewings = bundle.viewings
    marks = [mark for viewing in viewings for mark in marks_and_points(viewing)]
    answered = dict.fromkeys(question for mark in marks for question in mark.answers)
    asked = [question for question in dict.fromkeys([*bundle.questions, *answered]) if question in answered]
    any_seen = any(viewing.seen for viewing in viewings)
    used = {
        **dict.fromkeys(("video", "annotator", "start", "end"), True),
        "label": any(viewing.label for viewing in viewings),
        "score": any(mark.score is not None for mark in marks),
        "seen_start": any_seen,
        "seen_end": any_seen,
        "role": any(viewing.role != Role.CROWD for viewing in viewings),
        "other_labels": bundle.others_unseen,
    }
    pick = itemgetter(*(position for position, wanted in enumerate(used.values()) if wanted))

    def rows() -> Iterator[list[object]]:
        for viewing in viewings:
            who = viewing.video, viewing.annotator
            context = *map(seconds, viewing.seen or (None, None)), viewing.role.value, UNSEEN
            if not marks_and_points(viewing):
                yield [*pick((*who, None, None, viewing.label, None, *context)), *[None] * len(asked)]
            for start_ms, end_ms, score, answers in marks_and_points(viewing):
                cells = (*who, start_ms / 1000, end_ms / 1000, viewing.label, score, *context)
                yield [*pick(cells), *map(answers.get, asked)]

    return [*pick(tuple(used)), *map(_question_header, asked)], rows()


def _question_header(question: str) -> str:
    clashes = header_key(question) in _RESERVED or question.startswith(_QUESTION_PREFIX)
    return _QUESTION_PREFIX + question if clashes else question
