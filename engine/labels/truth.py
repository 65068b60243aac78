"""What counts as the truth in a set of labels."""

from collections.abc import Iterable
from dataclasses import replace

from engine.errors import InputError
from engine.labels.ballots import Durations, by_video, cast_ballot, with_all_durations
from engine.labels.consensus import consensus
from engine.marks import Role, Track, Viewing


def corrected(track: Track | None, correction: Track) -> Track:
    """`track`, overruled wherever the correction looked."""
    if track is None:
        return correction
    return Track((track.marked - correction.seen) | correction.marked, track.seen | correction.seen)


def truth_by_video(viewings: Iterable[Viewing], durations: Durations | None = None) -> dict[str, Track]:
    """The corrected layer where there is one, else the crowd's consensus, else the one annotator as is.

    Labels with neither crowd nor corrections are read as their references, or else their recorders.
    """
    viewings = list(viewings)
    durations = with_all_durations(viewings, durations)
    voters = _voters(viewings)
    alone = {
        video: cast_ballot(own, durations[video]).track
        for video, own in by_video(voters).items()
        if len({viewing.annotator for viewing in own}) == 1
    }
    merged = consensus((viewing for viewing in voters if viewing.video not in alone), durations)
    tracks = alone | {video: result.track for video, result in merged.items()}
    for video, own in by_video(viewings, Role.CORRECTED).items():
        tracks[video] = corrected(tracks.get(video), cast_ballot(own, durations[video]).track)
    return dict(sorted(tracks.items()))


def _voters(viewings: list[Viewing]) -> list[Viewing]:
    roles = {viewing.role for viewing in viewings}
    if not roles or roles & {Role.CROWD, Role.CORRECTED}:
        return viewings
    for role in (Role.REFERENCE, Role.RECORDER):
        if role in roles:
            return [replace(viewing, role=Role.CROWD) for viewing in viewings if viewing.role == role]
    raise InputError("These labels hold only practice or rejected work, which never counts. Check `role`.")
