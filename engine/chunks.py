"""Where a video is cut for annotators."""

from math import ceil

from engine.intervals import Interval

CHUNK_S = 180
OVERLAP_S = 20


def plan_chunks(duration_ms: int, chunk_s: int = CHUNK_S, overlap_s: int = OVERLAP_S) -> list[Interval]:
    """The fewest chunks of near-equal length, at most `chunk_s` long, that overlap by `overlap_s`.

    They start on whole seconds, where the proxy has its keyframes, so cutting one needs no encoding.
    """
    if not 0 <= overlap_s < chunk_s:
        raise ValueError("The overlap must be shorter than a chunk.")
    advance_s = ceil(duration_ms / 1000) - overlap_s
    count = max(1, ceil(advance_s / (chunk_s - overlap_s)))
    cuts_s = [index * advance_s // count for index in range(count + 1)]
    return [
        Interval(1000 * cuts_s[index], min(duration_ms, 1000 * (cuts_s[index + 1] + overlap_s)))
        for index in range(count)
    ]
