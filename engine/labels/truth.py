"""What counts as the truth: corrections over the consensus over references, each only where it looked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.labels.ballots import Durations, by_video, cast_ballot, with_all_durations
from engine.labels.consensus import MIN_LENGTH_MS, consensus
from engine.marks import Mark, Role, Track, Viewing


def truth_by_video(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    *,
    rule: str = "weighted",
    min_length_ms: int = MIN_LENGTH_MS,
) -> dict[str, Track]:
    """The truth in a set of labels. A video's only annotator is taken as is.

    Recorders count only in labels that hold nothing else.
    """
    viewings = _with_voters(list(viewings))
    durations = with_all_durations(viewings, durations)
    crowd = by_video(viewings)
    lone = {video: own for video, own in crowd.items() if len({viewing.annotator for viewing in own}) == 1}
    merged = consensus(viewings, durations, rule=rule, min_length_ms=min_length_ms)

    def tracks(grouped: dict[str, list[Viewing]]) -> dict[str, Track]:
        return {video: cast_ballot(own, durations[video]).track for video, own in grouped.items()}

    layers = (
        tracks(by_video(viewings, Role.REFERENCE)),
        {video: result.track for video, result in merged.items() if video not in lone} | tracks(lone),
        tracks(by_video(viewings, Role.CORRECTED)),
    )
    videos = sorted({video for layer in layers for video in layer})
    return {video: stack([layer[video] for layer in layers if video in layer]) for video in videos}


def stack(layers: Sequence[Track]) -> Track:
    """Each layer overrules those before it, wherever it looked."""
    result, *above = layers
    for layer in above:
        result = Track((result.marked - layer.seen) | layer.marked, result.seen | layer.seen)
    return result


def stack_marks(layers: Sequence[tuple[Track, Iterable[Mark]]]) -> list[Mark]:
    """The intervals of `stack`, each with the score and answers of the mark that fills most of it."""
    marked, overruled = stack([track for track, _ in layers]).marked, Intervals()
    best: dict[Interval, tuple[int, Mark]] = {}
    for track, marks in reversed(layers):
        for mark in marks:
            for piece in Intervals([mark.interval]) - overruled:
                for interval in marked.overlapping(piece):
                    if interval not in best or interval.overlap_ms(piece) > best[interval][0]:
                        best[interval] = interval.overlap_ms(piece), mark
        overruled |= track.seen
    return [Mark(*interval, *best[interval][1][2:]) for interval in marked]


def _with_voters(viewings: list[Viewing]) -> list[Viewing]:
    roles = {viewing.role for viewing in viewings}
    if not roles or roles & {Role.CROWD, Role.CORRECTED, Role.REFERENCE}:
        return viewings
    if Role.RECORDER in roles:
        return [replace(viewing, role=Role.CROWD) for viewing in viewings if viewing.role == Role.RECORDER]
    raise InputError("These labels hold only practice or rejected work, which never counts. Check `role`.")
