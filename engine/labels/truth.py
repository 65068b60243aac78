"""What counts as the truth. Corrections overrule the consensus, which overrules references, which overrule
checks. Each does so only where it looked."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.intervals import Intervals
from engine.labels.ballots import (
    Durations,
    alike,
    by_label,
    by_video,
    cast_ballot,
    join_marks,
    with_all_durations,
)
from engine.labels.groups import one_at_a_time
from engine.labels.merging import Consensus, merge
from engine.labels.rule import DEFAULT_RULE, Rule
from engine.labels.support import ConsensusMark, free_text_questions
from engine.marks import CHECKING_ROLES, Group, Mark, Point, Role, Track, Viewing


@dataclass(frozen=True)
class Truth:
    """The accepted marks of one label in one video. Marks touch where their answers change."""

    seen: Intervals
    marks: tuple[Mark, ...] = ()
    points: tuple[Point, ...] = ()

    @classmethod
    def of(
        cls,
        agreed: Iterable[ConsensusMark],
        seen: Intervals,
        free_text: Collection[str] = (),
        with_spread: bool = False,
    ) -> "Truth":
        """A consensus as the truth, with its support as the score."""
        marks = [mark.as_mark(free_text, with_spread) for mark in agreed]
        points = (Point(*mark[1:]) for mark in marks if mark.start_ms == mark.end_ms)
        return cls(seen, tuple(mark for mark in marks if mark.start_ms < mark.end_ms), tuple(points))

    @property
    def track(self) -> Track:
        marked = Intervals(mark[:2] for mark in self.marks)
        return Track(marked, self.seen, tuple(point.time_ms for point in self.points))

    def viewings(self, video: str, label: str, annotator: str, duration_ms: int | None) -> list[Viewing]:
        """The truth as viewings, one for each stretch that was seen."""
        whole = Viewing(video, annotator, self.marks, label=label, points=self.points)
        if duration_ms and self.seen == Intervals([(0, duration_ms)]):
            return [whole]
        return [whole.within(stretch) for stretch in self.seen]

    def within(self, stretches: Intervals) -> "Truth":
        inside = self.outside(self.seen - stretches)
        return replace(inside, seen=self.seen & stretches)

    def outside(self, time: Intervals) -> "Truth":
        """Without the marks and points in `time`, which still counts as seen."""
        if not time:
            return self
        marks = (Mark(*piece, *mark[2:]) for mark in self.marks for piece in Intervals([mark[:2]]) - time)
        points = (point for point in self.points if not time.holds(point.time_ms))
        return Truth(self.seen, tuple(marks), tuple(points))

    def under(self, above: "Truth") -> "Truth":
        """This truth, replaced by `above` wherever `above` looked."""
        below = self.outside(above.seen)
        marks = sorted(below.marks + above.marks, key=lambda mark: mark[:2])
        points = sorted(below.points + above.points, key=lambda point: point.time_ms)
        return Truth(self.seen | above.seen, join_marks(marks, alike), tuple(points))


def find_truth(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    rule: Rule = DEFAULT_RULE,
    free_text: Collection[str] | None = None,
) -> dict[str, dict[str, Truth]]:
    """The truth by video and label. Pages, exports, scores and training all take it from here.

    A video's only annotator is taken as is, so a consensus that was worked out before can be passed as one.
    Recorders count only in labels that hold nothing else. `free_text` names the open questions.
    """
    viewings = one_at_a_time(_with_voters(list(viewings)), rule.groups)
    durations = with_all_durations(viewings, durations)
    free_text = free_text_questions(viewings) if free_text is None else free_text
    layers = (
        *(_as_given(viewings, durations, role, rule.groups) for role in CHECKING_ROLES),
        _as_given(viewings, durations, Role.REFERENCE, rule.groups),
        _of_crowd(viewings, durations, rule, free_text),
        _as_given(viewings, durations, Role.CORRECTED, rule.groups),
    )
    truth: dict[str, dict[str, Truth]] = defaultdict(dict)
    for layer in layers:
        for video, above in layer.items():
            truth[video] = overruled(truth[video], above, rule.groups)
    return {video: dict(sorted(labels.items())) for video, labels in sorted(truth.items())}


def overruled(
    below: Mapping[str, Truth], above: Mapping[str, Truth], groups: Iterable[Group]
) -> dict[str, Truth]:
    """One video's labels, with `above` laid over them. Its marks also displace the rest of their group."""
    laid = dict(below)
    for group in groups if below else ():
        taken = Intervals(mark[:2] for label in group if label in above for mark in above[label].marks)
        laid |= {label: laid[label].outside(taken) for label in group if label in laid}
    return laid | {
        label: laid[label].under(truth) if label in laid else truth for label, truth in above.items()
    }


def true_tracks(
    viewings: Iterable[Viewing], durations: Durations | None = None, rule: Rule = DEFAULT_RULE
) -> dict[str, dict[str, Track]]:
    """`find_truth` without scores and answers."""
    return {
        video: {label: truth.track for label, truth in labels.items()}
        for video, labels in find_truth(viewings, durations, rule, free_text=()).items()
    }


def consensus_viewings(
    viewings: Sequence[Viewing], durations: Durations, rule: Rule, known: Durations
) -> list[Viewing]:
    """The consensus as viewings, with its spreads. `known` holds the durations not guessed."""
    free_text = free_text_questions(viewings)
    # Where everyone saw only a part, the end of the last part need not be the end of the video.
    whole = {*known, *(viewing.video for viewing in viewings if not viewing.seen)}
    return [
        viewing
        for video, results in merge(viewings, durations, rule).items()
        for label, result in results.items()
        for viewing in Truth.of(result.agreed, result.track.seen, free_text, with_spread=True).viewings(
            video, label, "consensus", result.votes.duration_ms if video in whole else None
        )
    ]


def _of_crowd(
    viewings: list[Viewing], durations: Durations, rule: Rule, free_text: Collection[str]
) -> dict[str, dict[str, Truth]]:
    def settled(result: Consensus) -> Truth:
        if len(result.votes.ballots) > 1 or rule.min_length_ms:
            return Truth.of(result.agreed, result.track.seen, free_text)
        [ballot] = result.votes.ballots
        alone = Truth(ballot.track.seen, join_marks(ballot.events, alike), ballot.points)
        return alone if result.allotted is None else alone.outside(ballot.track.marked - result.allotted)

    return {
        video: {label: settled(result) for label, result in results.items()}
        for video, results in merge(viewings, durations, rule).items()
    }


def _as_given(
    viewings: list[Viewing], durations: Durations, role: Role, groups: Sequence[Group]
) -> dict[str, dict[str, Truth]]:
    """The researcher's own marks, which have a score of 1."""
    layer: dict[str, dict[str, Truth]] = defaultdict(dict)
    for video, of_video in by_video(viewings, role).items():
        for label, label_viewings in by_label(of_video).items():
            ballot = cast_ballot(label_viewings, durations[video])
            marks = join_marks((mark._replace(score=1.0) for mark in ballot.events), alike)
            points = tuple(point._replace(score=1.0) for point in ballot.points)
            layer[video][label] = Truth(ballot.track.seen, marks, points)
        # Several people's marks are now one answer, in which a group's labels must not overlap either.
        joined = (Viewing(video, role, truth.marks, label=label) for label, truth in layer[video].items())
        for viewing in one_at_a_time(joined, groups):
            layer[video][viewing.label] = replace(layer[video][viewing.label], marks=viewing.marks)
    return layer


def _with_voters(viewings: list[Viewing]) -> list[Viewing]:
    roles = {viewing.role for viewing in viewings}
    if not roles or roles & {Role.CROWD, Role.CORRECTED, Role.REFERENCE}:
        return viewings
    if Role.RECORDER in roles:
        return [
            replace(viewing, role=Role.CROWD) if viewing.role == Role.RECORDER else viewing
            for viewing in viewings
        ]
    if not roles.isdisjoint(CHECKING_ROLES):
        return viewings
    raise InputError("These labels hold only practice or rejected work, which never counts. Check `role`.")
