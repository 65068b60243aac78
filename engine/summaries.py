"""Time budgets and transitions: what each person marked in each video, counting only time that they saw."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot, Durations, cast_ballot, with_all_durations
from engine.labels.groups import one_at_a_time
from engine.marks import Group, Mark, Role, VideoInfo, Viewing

MAX_ROWS = 2_000_000
BUDGET_COLUMNS = ("count", "total_s", "share", "mean_s", "latency_s")

HeaderAndRows = tuple[list[str], list[list[object]]]
"""A header and rows, as `write_table` takes them."""


class TimeBudget(NamedTuple):
    """One label's marks in one `window` of a video: the whole of it, or a time bin.

    A mark is counted, and its length is averaged, in the window where it begins. Its time is shared among
    the windows that it crosses. `latency_s` is the time seen before the first mark. Points take no time.
    `answers` are those by which the marks were split, if any.
    """

    video: str
    annotator: str
    label: str
    answers: tuple[str, ...]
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


class Spread(NamedTuple):
    """Of one figure over several videos. A single video has no standard `deviation`."""

    videos: int
    mean: float
    deviation: float | None

    @classmethod
    def of(cls, values: Collection[float]) -> "Spread | None":
        if not values:
            return None
        size, mean = len(values), fmean(values)
        return cls(size, mean, sqrt(sum((v - mean) ** 2 for v in values) / (size - 1)) if size > 1 else None)

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return (self.deviation or 0) / sqrt(self.videos)


def time_budgets(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    bin_ms: int | None = None,
    point_labels: Iterable[str] = (),
    by: Sequence[str] = (),
) -> list[TimeBudget]:
    """For every video, person and label that was seen, and for each answer given to the questions `by`.

    `point_labels` names any points that nobody has marked.
    """
    ballots = _ballots(viewings, durations)
    points = {label for (_, _, label), ballot in ballots.items() if ballot.points} | set(point_labels)
    points -= {label for (_, _, label), ballot in ballots.items() if ballot.marks}
    given: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for (_, _, label), ballot in ballots.items():
        given[label].update(_answers(event, by) for event in ballot.all_events)
    splits = {label: sorted(combinations) or [("",) * len(by)] for label, combinations in given.items()}
    for column, question in enumerate(by):
        if not any(answers[column] for combinations in splits.values() for answers in combinations):
            asked = sorted(
                {key for cast in ballots.values() for event in cast.all_events for key in event.answers}
            )
            raise InputError(
                f"No mark answers '{question}'. Their questions are: {', '.join(asked) or 'none'}."
            )
    bins = (cast.track.seen.total_ms // bin_ms + 1 if bin_ms else 1 for cast in ballots.values())
    if sum(count * len(splits[key[2]]) for key, count in zip(ballots, bins, strict=True)) > MAX_ROWS:
        raise InputError(f"That would give over {MAX_ROWS:,} rows. Take longer bins, or fewer labels.")

    budgets = []
    for key, ballot in ballots.items():
        events = defaultdict(list)
        for event in ballot.all_events:
            events[_answers(event, by)].append(event.interval)
        for answers in splits[key[2]]:
            rows = _measure(sorted(events[answers]), ballot.track.seen, bin_ms, is_point=key[2] in points)
            budgets += [TimeBudget(*key, answers, *row) for row in rows]
    return budgets


def _answers(event: Mark, questions: Sequence[str]) -> tuple[str, ...]:
    return tuple(event.answers.get(question, "") for question in questions)


def _ballots(viewings: Iterable[Viewing], durations: Durations | None) -> dict[tuple[str, str, str], Ballot]:
    """By video, person and label."""
    viewings = [viewing for viewing in viewings if viewing.role not in (Role.PRACTICE, Role.REJECTED)]
    durations, looks = with_all_durations(viewings, durations), defaultdict(list)
    for viewing in viewings:
        looks[viewing.video, viewing.annotator, viewing.label].append(viewing)
    return {key: cast_ballot(looks[key], durations[key[0]]) for key in sorted(looks)}


def _measure(
    events: Sequence[Interval], all_seen: Intervals, bin_ms: int | None, is_point: bool
) -> Iterator[tuple[Any, ...]]:
    """For each window, the last fields of a `TimeBudget`."""
    marked = Intervals(events)
    for window in _windows(all_seen, bin_ms):
        seen = all_seen & Intervals([window])
        inside = events[bisect_left(events, (window.start_ms,)) : bisect_left(events, (window.end_ms,))]
        latency_s = (seen & Intervals([(0, inside[0].start_ms)])).total_ms / 1000 if inside else None
        if is_point:
            yield window, len(inside), None, None, None, latency_s
            continue
        total_ms, lengths_ms = (marked & seen).total_ms, [mark.length_ms for mark in inside if mark.length_ms]
        mean_s = sum(lengths_ms) / len(lengths_ms) / 1000 if lengths_ms else None
        yield window, len(inside), total_ms / 1000, total_ms / seen.total_ms, mean_s, latency_s


def _windows(seen: Intervals, bin_ms: int | None) -> list[Interval]:
    """Those of which anything was seen. The last ends where the viewing did."""
    if not seen:
        return []
    end_ms = seen[-1].end_ms
    size_ms = bin_ms or end_ms
    numbers = {
        n for stretch in seen for n in range(stretch.start_ms // size_ms, (stretch.end_ms - 1) // size_ms + 1)
    }
    return [Interval(n * size_ms, min((n + 1) * size_ms, end_ms)) for n in sorted(numbers)]


def transitions(
    viewings: Iterable[Viewing], durations: Durations | None, groups: Sequence[Group]
) -> list[Transition]:
    """For every two labels of each group. Unmarked time may lie between two marks, but no unseen time."""
    ballots = _ballots(one_at_a_time(viewings, groups), durations)
    found = []
    for video, annotator in dict.fromkeys(key[:2] for key in ballots):
        for group in groups:
            by_person = {
                label: ballots[video, annotator, label]
                for label in group
                if (video, annotator, label) in ballots
            }
            seen = Intervals(stretch for ballot in by_person.values() for stretch in ballot.track.seen)
            marks = sorted(
                (mark.start_ms, label) for label, ballot in by_person.items() for mark in ballot.events
            )
            ends_ms = [stretch.end_ms for stretch in seen]
            steps = [
                (a, b)
                for (a_ms, a), (b_ms, b) in pairwise(marks)
                if b_ms <= ends_ms[bisect_right(ends_ms, a_ms)]
            ]
            counts, leaving = Counter(steps), Counter(before for before, _ in steps)
            found += [
                Transition(
                    video, annotator, a, b, counts[a, b], counts[a, b] / leaving[a] if leaving[a] else None
                )
                for a in by_person
                for b in by_person
            ]
    return found


def budget_table(
    budgets: Iterable[TimeBudget],
    videos: Mapping[str, VideoInfo],
    binned: bool = False,
    by: Sequence[str] = (),
) -> HeaderAndRows:
    fixed = [*(("bin_start_s", "bin_end_s") if binned else ()), *BUDGET_COLUMNS]
    questions = (f"answer_{question}" if question in fixed else question for question in by)
    rows = (
        [*budget[:3], *budget.answers, *(ms / 1000 for ms in budget.window if binned), *budget[5:]]
        for budget in budgets
    )
    return _with_video_columns(["video", "annotator", "label", *questions, *fixed], rows, videos)


def transition_table(found: Iterable[Transition], videos: Mapping[str, VideoInfo]) -> HeaderAndRows:
    return _with_video_columns(["video", "annotator", "from", "to", "count", "share"], found, videos)


def _with_video_columns(
    header: list[str], rows: Iterable[Sequence[object]], videos: Mapping[str, VideoInfo]
) -> HeaderAndRows:
    """Each row begins with its video's name."""
    described = {
        name: {
            key: text for key, text in (("recorder", video.recorder), ("scenario", video.scenario)) if text
        }
        | dict(video.columns)
        for name, video in videos.items()
    }
    columns = list(dict.fromkeys(column for columns in described.values() for column in columns))
    return [*header, *(f"video_{column}" if column in header else column for column in columns)], [
        [
            *(round(cell, 6) if isinstance(cell, float) else cell for cell in row),
            *(described.get(str(row[0]), {}).get(column, "") for column in columns),
        ]
        for row in rows
    ]
