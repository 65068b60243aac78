"""Uploaded files, read as the commands read them, with the warnings that they would print."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict

from annotator.studies.models import Study
from engine.errors import InputError
from engine.formats.names import KnownVideos
from engine.formats.notices import FileError, Notice
from engine.formats.options import Options as FileOptions
from engine.formats.reading import read_sets
from engine.formats.source import MB, Source
from engine.formats.values import listed, name_key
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
    chosen = FileOptions(
        label=options.get("label") or None,
        video=options.get("video"),
        annotator=options.get("annotator"),
        fps=options.get("fps"),
        videos=KnownVideos(dict(study.videos.values_list("name", "duration_ms"))),
    )
    try:
        _limit_size(files)
        read = read_sets([files], chosen)
        if sum(len(marks) or 1 for file in read.files for marks in file.marks.values()) > MAX_IMPORT_MARKS:
            raise InputError(f"One import holds at most {MAX_IMPORT_MARKS:,} intervals. Split the files up.")
    except FileError as error:
        return Reading(problem=_for_the_page(error.notice))
    except InputError as error:
        return Reading(problem=_storable_text(str(error)))
    if len(labels := sorted(map(_storable_text, read.label_names))) > 1:
        problem = f"There are {len(labels)} labels. Pick one with the label option: {listed(labels)}."
        return Reading(problem=problem, labels=labels[:MOST_LABELS_OFFERED])
    keys = {name_key(own[part]): own["key"] for own in study.questions for part in ("text", "key")}
    viewings = [_storable(viewing, keys) for viewing in read.viewings()]
    return Reading(viewings, list(map(_for_the_page, read.warnings)))


def _limit_size(files: Sequence[Source]) -> None:
    if sum(file.unpacked_bytes for file in files) > MAX_IMPORT_BYTES:
        raise InputError(
            f"One import holds at most {MAX_IMPORT_BYTES // MB} MB, unpacked. Split the files up."
        )


def _for_the_page(notice: Notice) -> str:
    return _storable_text(notice.worded("the {} option".format))


def _storable(viewing: Viewing, question_keys: Mapping[str, str]) -> Viewing:
    """A column that is named like one of the study's questions answers that question."""

    def answers(mark: Mark) -> dict[str, str]:
        return {
            question_keys.get(name_key(question)) or _storable_text(question): _storable_text(answer)
            for question, answer in mark.answers.items()
        }

    marks = tuple(mark._replace(answers=answers(mark)) for mark in viewing.marks)
    annotator, label = _storable_text(viewing.annotator), _storable_text(viewing.label)
    return replace(viewing, annotator=annotator, label=label, marks=marks, points=())


def _storable_text(text: str) -> str:
    """PostgreSQL takes neither NUL nor half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()
