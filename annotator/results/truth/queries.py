"""The truth of videos and the study's agreement, for pages, models and exports."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import orjson
from django.db.models import F, Sum

from annotator.results.truth import merging
from annotator.results.truth.merging import StoredConsensus
from annotator.results.truth.models import Analysis, VideoConsensus
from annotator.results.truth.viewings import (
    rule_of,
    submitted_viewings,
    unvoted_viewings,
    voting_viewings,
)
from annotator.storage.json_text import as_text
from annotator.studies.models import Label, Study, Video
from annotator.work.counting import voting
from annotator.work.marks import StoredMark
from annotator.work.models import Assignment
from annotator.work.privacy import public_marks
from engine.interval_rows import IntervalRows
from engine.intervals import NO_TIME, Interval, Intervals
from engine.labels.labelling import Labelling
from engine.labels.reliability import Reliability
from engine.labels.support import ConsensusMark
from engine.labels.truth import find_truth, labelling_of
from engine.marks import CHECKING_ROLES, Mark, Role, Track, Viewing

QUICK_FIT_MS = 200 * 3_600_000
"""A study with no more work than this, in people times labels times video, is fitted in about a second."""
FAIR_SAMPLE_MS = 60_000


@dataclass(frozen=True)
class LabelResult:
    """What is known of one label in one video: the crowd's consensus, and what the researcher made of it."""

    video: Video
    label: Label
    stored: Sequence[Any]  # the `ConsensusMark`s as lists, which is all that a count or a strip needs
    seen_by_crowd: Intervals
    agreement: float | None = None  # the mean F1 of each person against the others,
    compared_ms: int = 0  # over the time that two or more saw
    # The time that corrections, references and checks each cover.
    layers: Mapping[Role, Intervals] = field(default_factory=dict)
    overruled: Labelling | None = None

    def decided_by(self, role: Role) -> Intervals:
        """The time in which checks of this role are the truth, because nothing overrules them there."""
        others = (part for other, time in self.layers.items() if other not in CHECKING_ROLES for part in time)
        return self.layers.get(role, NO_TIME) - self.seen_by_crowd - Intervals(others)

    @cached_property
    def agreed(self) -> list[ConsensusMark]:
        return list(map(ConsensusMark._make, self.stored))

    @cached_property
    def consensus(self) -> Labelling:
        """The consensus without corrections."""
        return labelling_of(self.agreed, self.seen_by_crowd, self.label.free_text)

    @property
    def truth(self) -> Labelling:
        """What models, exports, timelines and highlights use."""
        return self.overruled or self.consensus

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self.truth.marks

    @property
    def events(self) -> list[Mark]:
        return self.truth.events

    @property
    def seen(self) -> Intervals:
        return self.overruled.seen if self.overruled else self.seen_by_crowd

    @cached_property
    def times_ms(self) -> list[tuple[int, int]]:
        """The start and end of each of the `events`, without the cost of merging their answers."""
        return list(map(itemgetter(0, 1), self.events if self.overruled else self.stored))

    @cached_property
    def track(self) -> Track:
        """Only the truth's times, which is quicker than `truth` because it skips the answers."""
        if self.overruled or self.label.is_point:
            return self.truth.track
        return Track(Intervals(self.times_ms), self.seen)

    @property
    def speaks_for_video(self) -> bool:
        """Whether enough of the video is known to give it a share or a score.

        One corrected mark is not enough.
        """
        public_ms = self.video.duration_ms - self.video.private.total_ms
        return self.seen.total_ms >= min(FAIR_SAMPLE_MS, public_ms / 2)


def stored_marks(key: str, labelling: Labelling) -> list[StoredMark]:
    """A labelling as marks for an editor."""
    return [
        StoredMark(label=key, start_ms=start_ms, end_ms=end_ms, answers=dict(answers))
        for start_ms, end_ms, _, answers in labelling.events
    ]


Results = dict[int, dict[str, LabelResult]]
"""By video id and label key, in the scheme's order. What nobody has looked for is absent."""


def stored_truth(videos: Iterable[Video]) -> Results:
    """The stored truth of some videos of one study, in four queries.

    It may lag a moment behind the newest work.
    """
    return {video.pk: results for video, results in each_stored_truth(videos) if results}


def each_stored_truth(videos: Iterable[Video]) -> Iterator[tuple[Video, dict[str, LabelResult]]]:
    """As `stored_truth`, but a video at a time. Holding all of a study's marks would double the cost."""
    videos = list(videos)
    rows = VideoConsensus.objects.filter(video__in=videos)
    texts = dict(rows.values_list("pk", as_text("labels")))
    return _results(videos, lambda video: orjson.loads(texts.get(video.pk, "{}")))


def current_truth(videos: Iterable[Video]) -> Results:
    """As `stored_truth`, but with every mark in it: videos that wait for their update are merged here.

    Only a small study has its people's weights fitted again for this. A large one uses those fitted last.
    """
    videos = list(videos)
    analysis = videos and Analysis.objects.defer("figures").filter(study=videos[0].study_id).first()
    if not analysis or analysis.current:
        return stored_truth(videos)
    study = videos[0].study
    rows = VideoConsensus.objects.filter(video__in=videos)
    if _is_quick_to_fit(study):
        reliabilities, stored = merging.fit_study(study), {}
    else:
        fresh = rows.filter(made_from__gte=F("changed_at")).filter(made_from__gte=analysis.all_changed_at)
        reliabilities, stored = stored_reliabilities(analysis), dict(fresh.values_list("pk", "labels"))
    for batch in merging.batches(study, [video for video in videos if video.pk not in stored]):
        for video, results in merging.merge_videos(
            study, batch, voting_viewings(batch), reliabilities
        ).items():
            stored[video.pk] = {key: merging.as_stored(consensus) for key, consensus in results.items()}
    found = _results(videos, lambda video: stored.get(video.pk, {}))
    return {video.pk: results for video, results in found if results}


def others_consensus(assignment: Assignment) -> dict[str, Track]:
    """By label, what everyone else agrees on in the assignment's stretch, if anyone else has been there."""
    video, (start_ms, end_ms) = assignment.video, assignment.seen
    nearby = voting(Assignment.objects.filter(start_ms__lt=end_ms, end_ms__gt=start_ms))
    reliabilities = stored_reliabilities(Analysis.objects.defer("figures").filter(study=video.study).first())
    merged = merging.merge_videos(video.study, [video], submitted_viewings([video], nearby), reliabilities)
    stretch = IntervalRows.of([[assignment.seen]])
    tracks = {
        key: result.without([assignment.annotator.name], stretch).each[0]
        for key, result in merged[video].items()
    }
    return {key: track for key, track in tracks.items() if track.seen}


def is_current(study: Study) -> bool:
    """Whether the stored results include every mark."""
    analysis = Analysis.objects.only("changes", "finished_from").filter(study=study).first()
    return analysis is None or analysis.current


def stored_agreement(study: Study) -> dict[str, Any] | None:
    """As `linger agreement --json` gives it, and with each label's `key`. None until someone has voted."""
    figures = Analysis.objects.filter(study=study).values_list("figures", flat=True).first()
    if not figures:
        return None
    # They are stored by key, so that a new name shows at once.
    names, by_key = {label.key: label.name for label in study.scheme}, figures["labels"]
    return figures | {
        "labels": {name: by_key[key] | {"key": key} for key, name in names.items() if key in by_key},
        "groups": [
            group | {"labels": [names[key] for key in group["labels"]]}
            for group in figures["groups"]
            if names.keys() >= set(group["labels"])
        ],
    }


def stored_reliabilities(analysis: Analysis | None) -> dict[str, Reliability]:
    return (
        {key: Reliability.from_json(stored) for key, stored in analysis.reliabilities.items()}
        if analysis
        else {}
    )


def _is_quick_to_fit(study: Study) -> bool:
    work = voting(Assignment.objects.filter(annotator__study=study))
    seen_ms = work.aggregate(total=Sum(F("end_ms") - F("start_ms"), default=0))["total"]
    return seen_ms * len(study.scheme) <= QUICK_FIT_MS


def _results(
    videos: list[Video], stored_for: Callable[[Video], Mapping[str, StoredConsensus]]
) -> Iterator[tuple[Video, dict[str, LabelResult]]]:
    if not videos:
        return
    study, overruling = videos[0].study, defaultdict(list)
    for viewing in unvoted_viewings(videos):
        overruling[viewing.video].append(viewing)
    for video in videos:
        rows = stored_for(video)
        results = {
            label.key: _of_crowd(video, label, rows[label.key]) for label in study.scheme if label.key in rows
        }
        if video.name in overruling:
            results = _overrule(study, video, results, overruling[video.name])
        yield (
            video,
            {key: result for key, result in results.items() if result.overruled or result.seen_by_crowd},
        )


def _of_crowd(video: Video, label: Label, row: StoredConsensus) -> LabelResult:
    agreed, seen = row["agreed"], Intervals(row["seen"])
    if video.private_stretches and video.private & seen:  # it became private after the row was stored
        agreed = [piece for fields in agreed for piece in _public(ConsensusMark(*fields), video)]
        seen -= video.private
    return LabelResult(video, label, agreed, seen, row.get("agreement"), row.get("compared_ms", 0))


def _public(agreed: ConsensusMark, video: Video) -> Iterator[ConsensusMark]:
    """Cut private time out of a consensus mark. A mark that is cut loses its answers, as a person's would."""
    whole = StoredMark(label="", start_ms=agreed.start_ms, end_ms=agreed.end_ms, answers={})
    for piece in public_marks([whole], video):
        answers = agreed.answers if piece == whole else {}
        yield agreed._replace(start_ms=piece["start_ms"], end_ms=piece["end_ms"], answers=answers)


def _overrule(
    study: Study, video: Video, results: Mapping[str, LabelResult], overruling: list[Viewing]
) -> dict[str, LabelResult]:
    """Lay corrections, references and checks over the consensus, by the same engine code as training uses.

    The consensus is passed as a single voter, whom the engine leaves unchanged.
    """
    crowd = [
        viewing
        for key, result in results.items()
        for viewing in result.consensus.viewings(video.name, key, "consensus", video.duration_ms)
    ]
    truths = find_truth(crowd + overruling, {video.name: video.duration_ms}, rule_of(study), ())[video.name]
    seen: dict[str, dict[Role, list[Interval]]] = defaultdict(lambda: defaultdict(list))
    for viewing in overruling:
        seen[viewing.label][viewing.role].append(viewing.seen or Interval(0, video.duration_ms))
    return {
        label.key: replace(
            results.get(label.key) or LabelResult(video, label, [], Intervals()),
            layers={role: Intervals(stretches) for role, stretches in seen[label.key].items()},
            overruled=truths[label.key],
        )
        for label in study.scheme
        if label.key in truths
    }
