"""Time budgets and transitions: what each person marked in each video, counting only time that they saw."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot, Durations, cast_ballot, with_all_durations
from engine.labels.groups import one_at_a_time
from engine.marks import Group, Role, VideoInfo, Viewing

MAX_ROWS = 2_000_000
BUDGET_COLUMNS = ("count", "total_s", "share", "mean_s", "latency_s")

Table = tuple[list[str], list[list[object]]]
"""A header and rows, as `write_table` takes them."""


class Budget(NamedTuple):
    """One label's marks in one `window` of a video: the whole of it, or a time bin.

    A mark is counted, and its length is averaged, in the window where it begins. Its time is shared among
    the windows that it crosses. `latency_s` is the time seen before the first mark. Points take no time.
    """

    video: str
    annotator: str
    label: str
    window: Interval
    marks: int
    total_s: float | None
    share: float | None
    mean_s: float | None
    latency_s: float | None


class Transition(NamedTuple):
    """How often a mark of `before` was next followed by one of `after`, and the share of its steps."""

    video: str
    annotator: str
    before: str
    after: str
    times: int
    share: float | None


def time_budgets(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    bin_ms: int | None = None,
    point_labels: Iterable[str] = (),
) -> list[Budget]:
    """For every video, person and label that was seen. `point_labels` names any that nobody has marked."""
    ballots = _ballots(viewings, durations)
    points = {label for (_, _, label), own in ballots.items() if own.points} | set(point_labels)
    points -= {label for (_, _, label), own in ballots.items() if own.marks}
    if bin_ms and sum(own.track.seen.total_ms for own in ballots.values()) > MAX_ROWS * bin_ms:
        raise InputError(f"Bins of {bin_ms / 1000:g} s would give over {MAX_ROWS:,} rows. Take longer ones.")
    return [budget for key, own in ballots.items() for budget in _budgets(key, own, bin_ms, key[2] in points)]


def _ballots(viewings: Iterable[Viewing], durations: Durations | None) -> dict[tuple[str, str, str], Ballot]:
    """By video, person and label."""
    viewings = [viewing for viewing in viewings if viewing.role not in (Role.PRACTICE, Role.REJECTED)]
    durations, looks = with_all_durations(viewings, durations), defaultdict(list)
    for viewing in viewings:
        looks[viewing.video, viewing.annotator, viewing.label].append(viewing)
    return {key: cast_ballot(looks[key], durations[key[0]]) for key in sorted(looks)}


def _budgets(
    key: tuple[str, str, str], ballot: Ballot, bin_ms: int | None, is_point: bool
) -> Iterator[Budget]:
    track = ballot.track
    events = sorted(
        [*(mark.interval for mark in ballot.events), *(Interval(ms, ms) for ms in track.points_ms)]
    )
    for window in _windows(track.seen, bin_ms):
        seen = track.seen & Intervals([window])
        own = events[bisect_left(events, (window.start_ms,)) : bisect_left(events, (window.end_ms,))]
        latency_s = (seen & Intervals([(0, own[0].start_ms)])).total_ms / 1000 if own else None
        if is_point:
            yield Budget(*key, window, len(own), None, None, None, latency_s)
            continue
        total_ms, lengths_ms = (track.marked & seen).total_ms, [own.length_ms for own in own if own.length_ms]
        mean_s = sum(lengths_ms) / len(lengths_ms) / 1000 if lengths_ms else None
        yield Budget(*key, window, len(own), total_ms / 1000, total_ms / seen.total_ms, mean_s, latency_s)


def _windows(seen: Intervals, bin_ms: int | None) -> list[Interval]:
    """Those of which anything was seen. The last ends where the viewing did."""
    if not seen:
        return []
    end_ms = seen[-1].end_ms
    size_ms = bin_ms or end_ms
    numbers = {n for own in seen for n in range(own.start_ms // size_ms, (own.end_ms - 1) // size_ms + 1)}
    return [Interval(n * size_ms, min((n + 1) * size_ms, end_ms)) for n in sorted(numbers)]


def transitions(
    viewings: Iterable[Viewing], durations: Durations | None, groups: Sequence[Group]
) -> list[Transition]:
    """For every two labels of each group. Unmarked time may lie between two marks, but no unseen time."""
    ballots = _ballots(one_at_a_time(viewings, groups), durations)
    found = []
    for video, annotator in dict.fromkeys(key[:2] for key in ballots):
        for group in groups:
            own = {
                label: ballots[video, annotator, label]
                for label in group
                if (video, annotator, label) in ballots
            }
            seen = Intervals(stretch for ballot in own.values() for stretch in ballot.track.seen)
            marks = sorted((mark.start_ms, label) for label, ballot in own.items() for mark in ballot.events)
            steps = [
                (a, b) for (a_ms, a), (b_ms, b) in pairwise(marks) if not Intervals([(a_ms, b_ms)]) - seen
            ]
            counts, leaving = Counter(steps), Counter(before for before, _ in steps)
            found += [
                Transition(
                    video, annotator, a, b, counts[a, b], counts[a, b] / leaving[a] if leaving[a] else None
                )
                for a in own
                for b in own
            ]
    return found


def budget_table(budgets: Iterable[Budget], videos: Mapping[str, VideoInfo], binned: bool = False) -> Table:
    header = [
        "video",
        "annotator",
        "label",
        *(("bin_start_s", "bin_end_s") if binned else ()),
        *BUDGET_COLUMNS,
    ]
    rows = ([*own[:3], *(ms / 1000 for ms in own.window if binned), *own[4:]] for own in budgets)
    return _with_video_columns(header, rows, videos)


def transition_table(found: Iterable[Transition], videos: Mapping[str, VideoInfo]) -> Table:
    return _with_video_columns(["video", "annotator", "from", "to", "count", "share"], found, videos)


def _with_video_columns(
    header: list[str], rows: Iterable[Sequence[object]], videos: Mapping[str, VideoInfo]
) -> Table:
    """Each row begins with its video's name."""
    described = {
        name: {key: text for key, text in (("recorder", own.recorder), ("scenario", own.scenario)) if text}
        | dict(own.columns)
        for name, own in videos.items()
    }
    columns = list(dict.fromkeys(column for own in described.values() for column in own))
    return [*header, *(f"video_{column}" if column in header else column for column in columns)], [
        [
            *(round(cell, 6) if isinstance(cell, float) else cell for cell in row),
            *(described.get(str(row[0]), {}).get(column, "") for column in columns),
        ]
        for row in rows
    ]
