"""One video's submissions, merged, with all that follows from the result."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from annotator.results.truth.places import bounds
from annotator.results.truth.standing import Standing
from annotator.results.truth.viewings import Submission, submissions
from annotator.studies.models import Chunk, Study, Video
from engine.intervals import Intervals
from engine.labels.ballots import cast_ballot, cast_ballots
from engine.labels.consensus import Consensus, Rule
from engine.labels.reliability import Reliability, fit_reliability
from engine.labels.stopping import doubts, people_wanted
from engine.labels.votes import Votes
from engine.marks import Role


def count_votes(video: Video, submitted: list[Submission]) -> Votes:
    crowd = [viewing for own in submitted if own.role == Role.CROWD for viewing in own.viewings]
    return Votes.of(cast_ballots(crowd, video.duration_ms), max(1, video.duration_ms))


def rule_of(study: Study, reliability: Reliability) -> Rule:
    return Rule(reliability if study.consensus_rule == Study.Rule.WEIGHTED else None, study.min_interval_ms)


@dataclass(frozen=True)
class Merged:
    study: Study
    video: Video
    submissions: list[Submission]
    votes: Votes
    reliability: Reliability

    @cached_property
    def consensus(self) -> Consensus:
        return Consensus(self.votes, rule_of(self.study, self.reliability))

    @cached_property
    def agreement(self) -> float | None:
        others = self.consensus.of_others
        standings = (Standing.of(ballot.track, others[ballot.annotator]) for ballot in self.votes.ballots)
        f1s = [standing.f1 for standing in standings if standing]
        return fmean(f1s) if f1s else None

    @cached_property
    def standings(self) -> dict[int, Standing]:
        """For every submission, whether it votes or not."""
        seen_count = self.votes.count()[1]
        found = {}
        for submission in self.submissions:
            own = submission.viewings and cast_ballot(submission.viewings, self.video.duration_ms).track
            if not own or not own.seen:
                continue
            segments = self.votes.segments(own.seen[0].start_ms, own.seen[-1].end_ms)
            company = int(seen_count[segments].max(initial=0)) - (submission.role == Role.CROWD)
            if submission.role == Role.CROWD:
                others = self.consensus.of_others[submission.annotator]
            else:
                others = self.consensus.without(submission.annotator, own.seen)
            if standing := Standing.of(own, others, company):
                found[submission.pk] = standing
        return found

    def places(self, chunks: list[Chunk]) -> tuple[dict[Chunk, int], bool]:
        """The people wanted for each chunk, and whether any chunk is still short of them."""
        fewest, most = bounds(self.study)
        private = self.video.private
        wanted, short = {}, False
        for chunk, doubt in zip(
            chunks, doubts(self.votes, [c.interval for c in chunks], self.reliability), strict=True
        ):
            visible = Intervals([chunk.interval]) - private
            wanted[chunk] = people_wanted(chunk.submitted, doubt, fewest, most) if visible else 0
            short |= chunk.submitted < wanted[chunk]
        return wanted, short


def merge_afresh(study: Study) -> tuple[list[Merged], Reliability]:
    videos = sorted(study.videos.filter(duration_ms__gt=0), key=lambda video: video.name)
    by_id = defaultdict(list)
    for submission in submissions(videos):
        by_id[submission.video_id].append(submission)
    votes = {video: count_votes(video, by_id[video.pk]) for video in videos}
    reliability = fit_reliability([own for own in votes.values() if own.ballots])
    return [
        Merged(study, video, by_id[video.pk], own, reliability) for video, own in votes.items()
    ], reliability
