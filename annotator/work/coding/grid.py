"""The owner's table of who has what: a row for each video or chunk, and a column for each coder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotator.studies.models import Chunk, Study, Video
from annotator.work.coding.duties import Piece, duties_of, other_work, with_states
from annotator.work.models import Annotator, Duty


class Cell(NamedTuple):
    coder: Annotator
    duty: Duty | None
    note: str  # why it cannot be given to them


class GridRow(NamedTuple):
    piece: Piece
    cells: list[Cell]


def grid_rows(
    study: Study, videos: Sequence[Video], coders: Sequence[Annotator], in_chunks: bool
) -> Iterator[GridRow]:
    """A video's chunks are listed if `in_chunks`, or if any has been given."""
    duties = with_states(duties_of(study).filter(video__in=videos))
    given = {(duty.coder_id, duty.video_id, duty.chunk_id): duty for duty in duties}
    has_part = {(coder_id, video_id) for coder_id, video_id, chunk_id in given if chunk_id}
    imported = set(other_work(study).filter(video__in=videos).values_list("annotator", "video"))
    chunks = defaultdict(list)
    divided = videos if in_chunks else {video_id for _, video_id in has_part}
    for chunk in Chunk.objects.filter(video__in=divided):
        chunks[chunk.video_id].append(chunk)

    def cell(coder: Annotator, piece: Piece) -> Cell:
        pair = coder.pk, piece.video.pk
        notes = {
            "Marked already": pair in imported,
            "In chunks": not piece.chunk and pair in has_part,
            "With the video": piece.chunk and (*pair, None) in given,
            "Excluded": coder.excluded,
        }
        duty = given.get((*pair, piece.chunk.pk if piece.chunk else None))
        return Cell(coder, duty, next((note for note, holds in notes.items() if holds), ""))

    for video in videos:
        for piece in (Piece(video, chunk) for chunk in [None, *chunks[video.pk]]):
            yield GridRow(piece, [cell(coder, piece) for coder in coders])
