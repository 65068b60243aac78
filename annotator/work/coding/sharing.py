"""Sharing videos out evenly among coders. A random part of each condition goes to two of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from random import Random, SystemRandom
from typing import NamedTuple

from django.db import transaction

from annotator.studies.locking import lock_study
from annotator.studies.models import Chunk, Study, Video
from annotator.studies.videos.columns import detail_names
from annotator.work.coding import duties
from annotator.work.coding.duties import Piece
from annotator.work.counting import shown_suggestions
from annotator.work.models import Annotator, CodingPlan
from engine.errors import InputError
from engine.intervals import Intervals

Holders = dict[Piece, list[int]]
"""The ids of the coders who have each piece. One that is still to be shared out has none."""


class Shared(NamedTuple):
    pieces: int  # that nobody had before
    doubled: int  # that got a second coder


def holders_of(study: Study, videos: Sequence[Video], unit: str) -> Holders:
    """The coders who hold each piece.

    A video that was begun in chunks stays in chunks. A video with coders' imported marks is left out.
    """
    done_elsewhere = set(duties.other_work(study).values_list("video", flat=True))
    chunks, given = defaultdict(list), defaultdict[tuple[int, int | None], list[int]](list)
    for chunk in Chunk.objects.filter(video__study=study):
        chunks[chunk.video_id].append(chunk)
    rows = duties.duties_of(study).filter(coder__excluded=False)
    for video_id, chunk_id, coder_id in rows.values_list("video", "chunk", "coder"):
        given[video_id, chunk_id].append(coder_id)
    holders: Holders = {}
    for video in videos:
        if video.state != Video.State.READY or video.pk in done_elsewhere:
            continue
        whole = given[video.pk, None]
        parts = {Piece(video, chunk): whole + given[video.pk, chunk.pk] for chunk in chunks[video.pk]}
        is_in_parts = any(part_holders != whole for part_holders in parts.values()) or (
            unit == CodingPlan.Unit.CHUNK and not whole
        )
        holders |= parts if is_in_parts else {Piece(video): whole}
    return {piece: people for piece, people in holders.items() if _visible_ms(piece)}


def _visible_ms(piece: Piece) -> int:
    return (Intervals([piece.stretch]) - piece.video.private).total_ms


@transaction.atomic
def share_out(
    study: Study,
    coders: Sequence[Annotator],
    videos: Sequence[Video],
    rng: Random | None = None,
    **terms: object,
) -> Shared:
    """Share out the pieces that nobody has, and move none. `terms` are saved in the study's `CodingPlan`."""
    lock_study(study.pk)
    duties.change_plan(study, **terms)
    plan, rng = CodingPlan.of(study), rng or SystemRandom()
    if plan.condition not in ("", *detail_names(study)):
        raise InputError(f"The videos have no column “{plan.condition}”. Add it on the Videos page.")
    if not coders:
        raise InputError("There is nobody to share the videos among. Add a coder first.")
    holders = holders_of(study, videos, plan.unit)
    doubled = set(_draw_doubles(holders, plan, rng))
    given = list(_deal(holders, doubled, coders, plan.condition, shown_suggestions(study), rng))
    rng.shuffle(given)  # otherwise the order would reveal conditions and double coding
    duties.store(study, given)
    if doubled:
        duties.change_plan(study, drawn=True)
    return Shared(sum(not people for people in holders.values()), len(doubled))


def _draw_doubles(holders: Holders, plan: CodingPlan, rng: Random) -> Iterator[Piece]:
    """Draw pieces for a second coder until each condition has its share.

    If new pieces are too few, draw from earlier ones.
    """
    by_condition = defaultdict(list)
    for piece in holders:
        by_condition[piece.video.detail(plan.condition)].append(piece)
    for pieces in by_condition.values():
        singles = [piece for piece in pieces if len(holders[piece]) < 2]
        lacking = ceil(plan.double_percent * len(pieces) / 100) - (len(pieces) - len(singles))
        rng.shuffle(singles)
        yield from sorted(singles, key=lambda piece: len(holders[piece]))[: max(0, lacking)]


def _deal(
    holders: Holders,
    doubled: set[Piece],
    coders: Sequence[Annotator],
    condition: str,
    influenced: set[tuple[int, int]],
    rng: Random,
) -> Iterator[tuple[Annotator, Piece]]:
    """Give each piece to the coder with the least time so far, counted overall and within its condition."""
    in_all, in_condition = Counter[int](), Counter[tuple[int, str]]()

    def count(coder_id: int, piece: Piece) -> None:
        in_all[coder_id] += _visible_ms(piece)
        in_condition[coder_id, piece.video.detail(condition)] += _visible_ms(piece)

    for piece, people in holders.items():
        for coder_id in people:
            count(coder_id, piece)
    # Pairs and long pieces go first, which leaves the short ones to even things out.
    shuffled = rng.sample(list(holders), len(holders))
    for piece in sorted(
        shuffled, key=lambda p: (p not in doubled, p.video.detail(condition), -_visible_ms(p))
    ):
        value, lacking = piece.video.detail(condition), 1 + (piece in doubled) - len(holders[piece])
        free = [coder for coder in rng.sample(coders, len(coders)) if coder.pk not in holders[piece]]
        if len(free) < lacking:
            raise InputError("Double-coding needs a second coder. Add one, or set the share to 0%.")
        free = [coder for coder in free if (coder.pk, piece.video.pk) not in influenced]
        if len(free) < lacking:
            raise InputError(
                f"Too few coders are left for {piece.video.name}, as the others have seen the model’s "
                "suggestions in it. Add a coder, or leave this video out with a filter."
            )
        free.sort(key=lambda coder: in_all[coder.pk] + in_condition[coder.pk, value])
        for coder in free[: max(0, lacking)]:
            count(coder.pk, piece)
            yield coder, piece
