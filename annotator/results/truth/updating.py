"""The jobs that keep consensus, places, agreement and profiles up to date."""

import time
from dataclasses import asdict

from django.db.models import Q

from annotator.jobs.attempt import Attempt
from annotator.results.truth.jobs import request_study_update
from annotator.results.truth.merging import Merged, count_votes, merge_afresh
from annotator.results.truth.models import Analysis, Profile, VideoConsensus
from annotator.results.truth.places import labelled_chunks
from annotator.results.truth.profiles import draw_up_profiles
from annotator.results.truth.queries import open_questions
from annotator.results.truth.viewings import reference_viewings, submissions
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Chunk, Study, Video
from annotator.work.models import Annotator
from annotator.work.places import recount_chunks
from engine.labels.agreement import Agreement, measure, recorder_tracks
from engine.labels.ballots import by_video, cast_ballot
from engine.labels.reliability import Reliability
from engine.labels.support import free_text_questions
from engine.marks import Role

MIN_DELAY_S = 3
DELAY_PER_SECOND_TAKEN = 4
"""So while submissions keep arriving, a study's updates use about a quarter of one core at most."""


def update_video(attempt: Attempt, video_id: int) -> None:
    """Decode one video again, with the reliabilities that are stored."""
    # The count is read before anything that it vouches for.
    analysis = Analysis.objects.defer("figures").filter(study__videos=video_id).first()
    video = Video.objects.select_related("study").filter(pk=video_id).first()
    if not analysis or not video:
        return
    own = submissions([video])
    reliability = Reliability.from_json(analysis.reliability) if analysis.reliability else Reliability()
    merged = Merged(video.study, video, own, count_votes(video, own), reliability)
    _store(attempt, merged, analysis.changes, analysis.fitted_from)
    with attempt.commit():
        request_study_update(video.study_id, max(MIN_DELAY_S, DELAY_PER_SECOND_TAKEN * analysis.took_s))


def update_study(attempt: Attempt, study: int) -> None:
    """Fit the reliabilities anew, and work out everything that depends on them."""
    began_s = time.process_time()
    analysis = Analysis.objects.filter(pk=study)
    changes = analysis.values_list("changes", flat=True).first()
    row = Study.objects.filter(pk=study).first()
    if changes is None or not row:
        return
    videos, reliability = merge_afresh(row)
    with attempt.commit():
        analysis.update(reliability=asdict(reliability), fitted_from=changes)
    for done, merged in enumerate(videos):
        attempt.progress(0.1 + 0.7 * done / len(videos))
        _store(attempt, merged, changes, changes)

    figures = _agreement(row, videos).as_dict() if any(merged.votes.ballots for merged in videos) else None
    profiles = draw_up_profiles(row, {pk: own for merged in videos for pk, own in merged.standings.items()})
    with attempt.commit():
        still_here = set(Annotator.objects.filter(study=row).values_list("pk", flat=True))
        Profile.objects.filter(annotator__study=row).delete()
        Profile.objects.bulk_create(profile for profile in profiles if profile.pk in still_here)
        analysis.update(figures=figures, finished_from=changes, took_s=time.process_time() - began_s)


def _store(attempt: Attempt, merged: Merged, changes: int, fitted_from: int) -> None:
    video = merged.video
    if any(own.chunk_id is None and own.role == Role.CROWD for own in merged.submissions):
        with commit_in_turn(attempt, video.study_id):  # the chunks, or what is private, may have changed
            recount_chunks(video.chunks.all())
    wanted, short = merged.places(list(labelled_chunks(video.chunks.all())))
    fields = {
        "intervals": [agreed._asdict() for agreed in merged.consensus.intervals],
        "seen": list(merged.consensus.track.seen),
        "people": len(merged.votes.ballots),
        "agreement": merged.agreement,
        "standings": merged.standings,
    }
    not_newer = Q(made_from__lt=changes) | Q(made_from=changes, fitted_from__lte=fitted_from)
    with commit_in_turn(attempt, video.study_id):
        if not Video.objects.filter(pk=video.pk).exists():
            return
        VideoConsensus.objects.bulk_create([VideoConsensus(video=video)], ignore_conflicts=True)
        row = VideoConsensus.objects.filter(not_newer, video=video)
        if row.update(made_from=changes, fitted_from=fitted_from, provisional=short, **fields):
            for people in set(wanted.values()):
                chunks = Chunk.objects.filter(
                    pk__in=[chunk.pk for chunk in wanted if wanted[chunk] == people]
                )
                chunks.exclude(wanted=people).update(wanted=people)


def _agreement(study: Study, videos: list[Merged]) -> Agreement:
    viewings = [viewing for merged in videos for own in merged.submissions for viewing in own.viewings]
    durations = {merged.video.name: merged.video.duration_ms for merged in videos}
    references = by_video(reference_viewings(merged.video for merged in videos), Role.REFERENCE)
    asked = {question["key"] for question in study.questions}
    return measure(
        {merged.video.name: merged.consensus for merged in videos if merged.votes.ballots},
        recorder_tracks(viewings, durations),
        {name: cast_ballot(own, durations[name]).track for name, own in references.items()},
        {merged.video.name: merged.video.scenario for merged in videos},
        open_questions(study) | (free_text_questions(viewings) - asked),
    )
