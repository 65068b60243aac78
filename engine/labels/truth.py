"""What counts as the truth. Corrections overrule the consensus, which overrules references, which overrule
checks. Each does so only where it looked."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from engine.errors import InputError
from engine.intervals import Intervals
from engine.labels.answers import free_text_questions
from engine.labels.groups import one_at_a_time
from engine.labels.joining import join_each
from engine.labels.labelling import Labelling, join_alike
from engine.labels.merging import Consensus, merge
from engine.labels.rule import DEFAULT_RULE, Rule
from engine.labels.support import ConsensusMark
from engine.marks import (
    CHECKING_ROLES,
    Durations,
    Group,
    Point,
    Role,
    Track,
    Viewing,
    by_label,
    by_video,
    with_all_durations,
)


def labelling_of(
    agreed: Iterable[ConsensusMark],
    seen: Intervals,
    free_text: Collection[str] = (),
    with_spread: bool = False,
) -> Labelling:
    """A consensus as plain marks, with its support as their score."""
    marks = [mark.as_mark(free_text, with_spread) for mark in agreed]
    points = (Point(*mark[1:]) for mark in marks if mark.start_ms == mark.end_ms)
    return Labelling(seen, tuple(mark for mark in marks if mark.start_ms < mark.end_ms), tuple(points))


def find_truth(
    viewings: Iterable[Viewing],
    durations: Durations | None = None,
    rule: Rule = DEFAULT_RULE,
    free_text: Collection[str] | None = None,
) -> dict[str, dict[str, Labelling]]:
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
    truth: dict[str, dict[str, Labelling]] = defaultdict(dict)
    for layer in layers:
        for video, above in layer.items():
            truth[video] = overruled(truth[video], above, rule.groups)
    return {video: dict(sorted(labels.items())) for video, labels in sorted(truth.items())}


def overruled(
    below: Mapping[str, Labelling], above: Mapping[str, Labelling], groups: Iterable[Group]
) -> dict[str, Labelling]:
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
        for viewing in labelling_of(result.agreed, result.track.seen, free_text, with_spread=True).viewings(
            video, label, "consensus", result.votes.duration_ms if video in whole else None
        )
    ]


def _of_crowd(
    viewings: list[Viewing], durations: Durations, rule: Rule, free_text: Collection[str]
) -> dict[str, dict[str, Labelling]]:
    def settled(result: Consensus) -> Labelling:
        if len(result.votes.names) > 1 or rule.min_length_ms:
            return labelling_of(result.agreed, result.track.seen, free_text)
        [given] = result.votes.labellings.values()
        alone = replace(given, marks=join_alike(given.marks))
        return alone if result.allotted is None else alone.outside(given.track.marked - result.allotted)

    return {
        video: {label: settled(result) for label, result in results.items()}
        for video, results in merge(viewings, durations, rule).items()
    }


def _as_given(
    viewings: list[Viewing], durations: Durations, role: Role, groups: Sequence[Group]
) -> dict[str, dict[str, Labelling]]:
    """The researcher's own marks, which have a score of 1."""
    layer: dict[str, dict[str, Labelling]] = defaultdict(dict)
    for video, of_video in by_video(viewings, role).items():
        for label, given in join_each(by_label(of_video), durations).items():
            marks = join_alike(mark._replace(score=1.0) for mark in given.marks)
            points = tuple(point._replace(score=1.0) for point in given.points)
            layer[video][label] = Labelling(given.seen, marks, points)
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
