"""Time budgets and transitions: what each person marked in each video, counting only time that they saw."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.labels.groups import one_at_a_time
from engine.labels.joining import join_each
from engine.labels.labelling import Labelling
from engine.marks import Durations, Group, Role, Track, VideoInfo, Viewing, with_all_durations

MAX_ROWS = 2_000_000
BUDGET_COLUMNS = ("count", "total_s", "share", "mean_s", "latency_s")


class Events(NamedTuple):
    """What one person marked of one label in one video. Events that touch are one interval of `track`.

    `times_ms` holds each event's start and end, which are equal for a point. `answers` holds each event's
    answers, and may be left out if the events are not to be split by them.
    """

    track: Track
    times_ms: Sequence[tuple[int, int]]
    answers: Sequence[Mapping[str, str]] = ()

    @classmethod
    def of(cls, labelling: Labelling) -> "Events":
        events = labelling.events
        return cls(labelling.track, [event[:2] for event in events], [event.answers for event in events])

    def split(self, questions: Sequence[str]) -> Mapping[tuple[str, ...], Sequence[tuple[int, int]]]:
        """The times, by the answers given to these questions."""
        if not questions:
            return {(): self.times_ms}
        found = defaultdict(list)
        for times_ms, answers in zip(self.times_ms, self.answers, strict=True):
            found[tuple(answers.get(question, "") for question in questions)].append(times_ms)
        return found


AllEvents = Mapping[tuple[str, str, str], Events]
"""By video, person and label."""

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


class Transitions(NamedTuple):
    """Among one person's marks of a group's `labels`: how many `times` each was next followed by each."""

    video: str
    annotator: str
    labels: Sequence[str]
    times: Counter[tuple[str, str]]

    def rows(self) -> Iterator[tuple[object, ...]]:
        """For every two labels: the count, and its share of all steps that leave the first."""
        for before in self.labels:
            counts = [self.times[before, after] for after in self.labels]
            leaving = sum(counts)
            for after, count in zip(self.labels, counts, strict=True):
                yield self.video, self.annotator, before, after, count, count / leaving if leaving else None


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


def events_of(
    viewings: Iterable[Viewing], durations: Durations | None = None, groups: Sequence[Group] = ()
) -> AllEvents:
    """What time budgets and transitions are made from. Practice and rejected work is left out."""
    viewings = [viewing for viewing in viewings if viewing.role not in (Role.PRACTICE, Role.REJECTED)]
    durations, looks = with_all_durations(viewings, durations), defaultdict(list)
    for viewing in one_at_a_time(viewings, groups):
        looks[viewing.video, viewing.annotator, viewing.label].append(viewing)
    return {
        key: Events.of(joined) for key, joined in join_each(dict(sorted(looks.items())), durations).items()
    }


def time_budgets(
    all_events: AllEvents, bin_ms: int | None = None, point_labels: Iterable[str] = (), by: Sequence[str] = ()
) -> list[TimeBudget]:
    """For every video, person and label that was seen, and for each answer given to the questions `by`.

    `point_labels` names any points that nobody has marked.
    """
    points = _point_labels(all_events, point_labels)
    times_ms = {key: events.split(by) for key, events in all_events.items()}
    given: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for (_, _, label), by_answers in times_ms.items():
        given[label].update(by_answers)
    splits = {label: sorted(combinations) or [("",) * len(by)] for label, combinations in given.items()}
    for column, question in enumerate(by):
        if not any(answers[column] for combinations in splits.values() for answers in combinations):
            asked = sorted({key for events in all_events.values() for each in events.answers for key in each})
            raise InputError(
                f"No mark answers '{question}'. Their questions are: {', '.join(asked) or 'none'}."
            )
    bins = (events.track.seen.total_ms // bin_ms + 1 if bin_ms else 1 for events in all_events.values())
    if sum(count * len(splits[key[2]]) for key, count in zip(all_events, bins, strict=True)) > MAX_ROWS:
        raise InputError(f"That would give over {MAX_ROWS:,} rows. Take longer bins, or fewer labels.")

    budgets = []
    for key, events in all_events.items():
        for answers in splits[key[2]]:
            chosen_ms = sorted(times_ms[key].get(answers, ()))
            track = Track(Intervals(chosen_ms), events.track.seen) if by else events.track
            rows = _measure(chosen_ms, track, bin_ms, is_point=key[2] in points)
            budgets += [TimeBudget(*key, answers, *row) for row in rows]
    return budgets


def _point_labels(all_events: AllEvents, named: Iterable[str]) -> set[str]:
    """The labels that are `named` or have events, unless one of their events has a length."""
    marked, lasting = set(named), set()
    for (_, _, label), events in all_events.items():
        if events.times_ms:
            marked.add(label)
        if any(start_ms < end_ms for start_ms, end_ms in events.times_ms):
            lasting.add(label)
    return marked - lasting


def _measure(
    events_ms: Sequence[tuple[int, int]], track: Track, bin_ms: int | None, is_point: bool
) -> Iterator[tuple[Any, ...]]:
    """For each window, the last fields of a `TimeBudget`."""
    for window in _windows(track.seen, bin_ms):
        seen = track.seen & Intervals([window]) if bin_ms else track.seen
        inside = events_ms[bisect_left(events_ms, window[:1]) : bisect_left(events_ms, window[1:])]
        latency_s = (seen & Intervals([(0, inside[0][0])])).total_ms / 1000 if inside else None
        if is_point:
            yield window, len(inside), None, None, None, latency_s
            continue
        total_ms = (track.marked & seen).total_ms
        lengths_ms = [end_ms - start_ms for start_ms, end_ms in inside if end_ms > start_ms]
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


def transitions(all_events: AllEvents, groups: Sequence[Group]) -> list[Transitions]:
    """For each video, person and group. Unmarked time may lie between two marks, but no unseen time."""
    found = []
    for video, annotator in dict.fromkeys(key[:2] for key in all_events):
        for group in groups:
            given = {
                label: all_events[video, annotator, label]
                for label in group
                if (video, annotator, label) in all_events
            }
            seen = Intervals(stretch for events in given.values() for stretch in events.track.seen)
            marks = sorted(
                [
                    (start, label)
                    for label, events in given.items()
                    for start, end in events.times_ms
                    if start < end
                ]
            )
            times = Counter[tuple[str, str]]()
            for stretch in seen:
                inside = marks[bisect_left(marks, stretch[:1]) : bisect_left(marks, stretch[1:])]
                times.update(pairwise(label for _, label in inside))
            found.append(Transitions(video, annotator, list(given), times))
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


def transition_table(found: Iterable[Transitions], videos: Mapping[str, VideoInfo]) -> HeaderAndRows:
    rows = (row for of_person in found for row in of_person.rows())
    return _with_video_columns(["video", "annotator", "from", "to", "count", "share"], rows, videos)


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
