"""What private time hides of stored marks. Every mark leaves the database through `public_marks`.

The rows themselves stay whole, so the marks return if the time is made public again.
"""

from collections.abc import Iterable, Mapping, Sequence

from annotator.studies.models import Video
from annotator.work.marks import StoredMark, in_order
from engine.intervals import Interval, Intervals
from engine.scheme import LabelSpec

ID_STEM = 24  # characters of a mark's id that its pieces keep, leaving room for a suffix within 32


def public_marks(
    marks: Iterable[StoredMark], video: Video, rules: Iterable[LabelSpec] = ()
) -> list[StoredMark]:
    """The marks without private time. One that reaches into it loses its answers, which may describe it.

        private       ####
        stored     ##########  ##
        public     ###    ###  ##

    For an annotator's editor, pass its `rules`. Pieces that are too short for them are then left out.
    """
    if not video.private_stretches:
        return list(marks)
    private, shortest_ms = video.private, _shortest_ms(rules)
    return [piece for mark in marks for piece in _pieces(mark, private, shortest_ms)]


def keep_hidden(
    sent: Sequence[StoredMark], stored: Iterable[StoredMark], video: Video, rules: Iterable[LabelSpec] = ()
) -> list[StoredMark]:
    """What to store when an editor that was shown `public_marks(stored)` sends back `sent`.

    A mark that private time cut or hid is kept whole, unless its pieces were changed or it was drawn over.
    """
    private, shortest_ms, kept = video.private, _shortest_ms(rules), list(sent)
    for mark in stored if private else ():
        pieces = _pieces(mark, private, shortest_ms)
        if pieces == [mark]:
            continue
        there = [other for other in kept if other["label"] == mark["label"] and _meet(other, mark)]
        is_moved = "id" in mark and any(other.get("id") == mark["id"] for other in kept if other not in there)
        if sorted(map(_content, there)) == list(map(_content, pieces)) and not is_moved:
            kept = [other for other in kept if other not in there] + [mark]
    return in_order(kept)


def _pieces(mark: StoredMark, private: Intervals, shortest_ms: Mapping[str, int]) -> list[StoredMark]:
    if not private.overlapping(extent(mark)):
        return [mark]
    outside = (Intervals([extent(mark)]) - private).at_least(shortest_ms.get(mark["label"], 0))
    pieces = [mark | {"start_ms": start, "end_ms": end, "answers": {}} for start, end in outside]
    if "id" in mark:
        for number, piece in enumerate(pieces[1:], 2):
            piece["id"] = f"{mark['id'][:ID_STEM]}~{number}"
    return pieces


def extent(mark: StoredMark) -> Interval:
    """The time that a mark takes up. A point takes up its millisecond."""
    return Interval(mark["start_ms"], max(mark["end_ms"], mark["start_ms"] + 1))


def _shortest_ms(rules: Iterable[LabelSpec]) -> dict[str, int]:
    return {label.key: label.shortest_ms for label in rules}


def _meet(one: StoredMark, other: StoredMark) -> bool:
    return extent(one).overlap_ms(extent(other)) > 0


def _content(mark: StoredMark) -> tuple[int, int, bool]:
    return mark["start_ms"], mark["end_ms"], any(mark["answers"].values())
