"""Uploaded files, read as the commands read them, with the warnings that they would print."""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypedDict

from annotator.studies.models import Study
from engine.errors import InputError
from engine.formats.corpus import read_sets, viewings_of
from engine.formats.source import MB, Source
from engine.formats.values import name_key
from engine.marks import Mark, Viewing

# An import is read while its request waits, and stored in one transaction.
MAX_IMPORT_BYTES = 30 * MB
MAX_IMPORT_MARKS = 300_000
MOST_LABELS_OFFERED = 500


class Options(TypedDict, total=False):
    label: str
    video: str
    annotator: str
    fps: float | None
    skip_unknown_videos: bool


@dataclass(frozen=True)
class Reading:
    viewings: list[Viewing] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problem: str = ""
    labels: list[str] = field(default_factory=list)  # to choose from, which may settle the problem


def read_uploads(study: Study, files: Sequence[Source], options: Options) -> Reading:
    try:
        with _warnings() as warnings:
            _limit_size(files)
            [found] = read_sets(
                [files],
                study.videos.values_list("name", flat=True),
                label=options.get("label") or None,
                video=options.get("video"),
                annotator=options.get("annotator"),
                fps=options.get("fps"),
            )
        if sum(len(marks) or 1 for file in found for marks in file.marks.values()) > MAX_IMPORT_MARKS:
            raise InputError(f"One import holds at most {MAX_IMPORT_MARKS:,} intervals. Split the files up.")
    except InputError as error:
        return Reading(problem=_for_the_page(str(error)), labels=_labels_in(files, options))
    keys = {name_key(own[part]): own["key"] for own in study.questions for part in ("text", "key")}
    viewings = [_storable(viewing, keys) for viewing in viewings_of(found)]
    return Reading(viewings, list(map(_for_the_page, warnings)))


def _labels_in(files: Sequence[Source], options: Options) -> list[str]:
    try:
        _limit_size(files)
        [found] = read_sets(
            [files],
            [],
            label=None,
            video=options.get("video"),
            annotator=options.get("annotator"),
            fps=options.get("fps"),
            all_labels=True,
        )
    except InputError:
        return []
    labels = {_storable_text(viewing.label) for file in found for viewing in file.marks}
    return sorted(labels - {""})[:MOST_LABELS_OFFERED]


def _limit_size(files: Sequence[Source]) -> None:
    if sum(file.unpacked_bytes for file in files) > MAX_IMPORT_BYTES:
        raise InputError(
            f"One import holds at most {MAX_IMPORT_BYTES // MB} MB, unpacked. Split the files up."
        )


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """What the readers log in this thread. Other threads serve other people's uploads."""
    thread, messages = threading.get_ident(), list[str]()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                messages.append(record.getMessage())

    logger, collector = logging.getLogger("engine.formats"), Collector()
    logger.addHandler(collector)
    try:
        yield messages
    finally:
        logger.removeHandler(collector)


def _for_the_page(message: str) -> str:
    for option in ("label", "video", "annotator", "fps"):
        message = message.replace(f"--{option} NAME", f"--{option}").replace(
            f"--{option}", f"the {option} option"
        )
    return _storable_text(message)


def _storable(viewing: Viewing, question_keys: Mapping[str, str]) -> Viewing:
    """A column that is named like one of the study's questions answers that question."""

    def answers(mark: Mark) -> dict[str, str]:
        return {
            question_keys.get(name_key(question)) or _storable_text(question): _storable_text(answer)
            for question, answer in mark.answers.items()
        }

    marks = tuple(mark._replace(answers=answers(mark)) for mark in viewing.marks)
    annotator, label = _storable_text(viewing.annotator), _storable_text(viewing.label)
    return replace(viewing, annotator=annotator, label=label, marks=marks)


def _storable_text(text: str) -> str:
    """PostgreSQL takes neither NUL nor half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()
