"""The jobs that keep consensus, seats, agreement and profiles up to date."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

from django.db.models import Max, Q

from annotator.jobs.attempt import Attempt
from annotator.results.truth import merging, profiles
from annotator.results.truth.jobs import request_study_update
from annotator.results.truth.models import Analysis, Profile, VideoConsensus
from annotator.results.truth.peers import compare_with_peers, mean_agreement
from annotator.results.truth.queries import stored_reliabilities
from annotator.results.truth.viewings import (
    reference_viewings,
    rule_of,
    submitted_viewings,
    viewings_by_assignment,
)
from annotator.results.truth.wanted import count_wanted, labelled_chunks
from annotator.storage.json_text import as_json
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Chunk, Study, Video
from annotator.work.counting import in_role, voting
from annotator.work.models import Annotator, Assignment
from annotator.work.seats import recount_chunks
from engine.agreement.figures import agreement_figures
from engine.labels.answers import QuestionsInFiles
from engine.labels.merging import Consensus
from engine.labels.truth import true_tracks
from engine.marks import Role, Viewing

MIN_DELAY_S = 3
DELAY_PER_SECOND_TAKEN = 4
"""So while submissions keep arriving, a study's updates use about a quarter of one core at most."""

Work = dict[int, list[Viewing]]
"""By assignment id."""


def update_video(attempt: Attempt, video_id: int) -> None:
    """Merge one video again, with the reliabilities that are stored."""
    # Read the change counter before the marks. If marks arrive in between, the result counts as outdated and
    # is made again.
    analysis = Analysis.objects.defer("figures").filter(study__videos=video_id).first()
    video = Video.objects.select_related("study").filter(pk=video_id).first()
    if not analysis or not video:
        return
    update = StudyUpdate(
        attempt, video.study, stored_reliabilities(analysis), analysis.changes, analysis.fitted_from
    )
    update.merge([video])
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
    reliabilities = merging.fit_study(row)
    with attempt.commit():
        analysis.update(
            reliabilities={key: asdict(reliability) for key, reliability in reliabilities.items()},
            fitted_from=changes,
        )
    update = StudyUpdate(attempt, row, reliabilities, changes, changes)
    figures = update.merge_all()
    people = profiles.draw_up_profiles(row, [*profiles.compare_voters(row, figures), *update.non_voters])
    with attempt.commit():
        still_here = set(Annotator.objects.filter(study=row).values_list("pk", flat=True))
        Profile.objects.filter(annotator__study=row).delete()
        Profile.objects.bulk_create(profile for profile in people if profile.pk in still_here)
        analysis.update(figures=figures, finished_from=changes, took_s=time.process_time() - began_s)


@dataclass
class StudyUpdate:
    """Merges videos and stores the results, collecting the study's figures as it goes."""

    attempt: Attempt
    study: Study
    reliabilities: merging.Reliabilities
    made_from: int
    fitted_from: int
    non_voters: list[profiles.PersonFigures] = field(default_factory=list)
    questions: QuestionsInFiles = field(default_factory=QuestionsInFiles)

    def merge_all(self) -> dict[str, Any] | None:
        """Merge every video. Returns the study's agreement figures, or None if nobody has voted."""
        videos, scheme = merging.prepared_videos(self.study), self.study.scheme
        choices = {question["key"] for label in scheme for question in label.questions if question["choices"]}
        figures = agreement_figures(
            self._in_batches(videos),
            rule_of(self.study),
            recorders=submitted_viewings(videos, in_role(Assignment.objects.all(), Role.RECORDER)),
            reference=true_tracks(reference_viewings(videos), merging.durations_of(videos)),
            scenarios={video.name: video.scenario for video in videos},
            free_text={key for label in scheme for key in label.free_text} - choices,
            coded_on=self._last_days(),
        )
        for key, label_figures in figures["labels"].items():
            for question in scheme[key].free_text | (self.questions.free_text - choices):
                label_figures["questions"].pop(question, None)
        return figures if figures["labels"] else None

    def merge(self, videos: Sequence[Video]) -> dict[Video, dict[str, Consensus]]:
        # Read the chunks before the marks. Otherwise work submitted in between could make a chunk want too
        # many people.
        imported = voting(Assignment.objects.filter(video__in=videos, chunk=None))
        with_imports = dict(imported.values_list("video__name", "video"))
        chunks = self._labelled_chunks(videos, with_imports.values())
        work: dict[str, Work] = defaultdict(dict)
        for pk, viewings in viewings_by_assignment(videos).items():
            if known := [viewing for viewing in viewings if self.study.scheme.get(viewing.label)]:
                work[known[0].video][pk] = known
        everything = [
            viewing
            for by_assignment in work.values()
            for viewings in by_assignment.values()
            for viewing in viewings
        ]
        merged = merging.merge_videos(self.study, videos, everything, self.reliabilities)
        self.questions.add(viewing for viewing in everything if viewing.video in with_imports)
        rows, wanted = {}, {}
        for video, results in merged.items():
            compared = compare_with_peers(work[video.name], results)
            rows[video.pk], wanted[video.pk] = self._describe(video, results, chunks[video.pk])
            rows[video.pk]["peer_comparisons"] = as_json(compared)
            self.non_voters += profiles.compare_non_voters(work[video.name], results, compared)
        self._store(rows, wanted)
        return merged

    def _last_days(self) -> dict[str, date]:
        """When each video's coding ended. Imported work, which has no snapshot, is of unknown date."""
        work = voting(Assignment.objects.filter(annotator__study=self.study, snapshot__isnull=False))
        ends = work.order_by().values_list("video__name").annotate(Max("submitted_at"))
        return {name: end.date() for name, end in ends if end}

    def _in_batches(self, videos: Sequence[Video]) -> Iterator[tuple[str, dict[str, Consensus]]]:
        done = 0
        for batch in merging.batches(self.study, videos):
            self.attempt.progress(0.2 + 0.7 * done / len(videos))
            done += len(batch)
            yield from ((video.name, results) for video, results in self.merge(batch).items() if results)

    def _labelled_chunks(
        self, videos: Sequence[Video], with_imports: Collection[int]
    ) -> Mapping[int, list[Chunk]]:
        """The videos' chunks. They are recounted, as new chunks or private time change what imports cover."""
        if with_imports:
            with commit_in_turn(self.attempt, self.study.pk):
                recount_chunks(Chunk.objects.filter(video__in=list(with_imports)))
        by_video = defaultdict(list)
        for chunk in labelled_chunks(Chunk.objects.filter(video__in=videos)):
            by_video[chunk.video_id].append(chunk)
        return by_video

    def _describe(
        self, video: Video, results: Mapping[str, Consensus], chunks: Sequence[Chunk]
    ) -> tuple[dict[str, Any], dict[int, int]]:
        """The row's fields that describe the consensus, and the people wanted for each chunk."""
        wanted, lacks_labels = count_wanted(self.study, video, chunks, results)
        labels = {key: merging.as_stored(consensus) for key, consensus in results.items()}
        for key, consensus in results.items():
            labels[key]["agreement"] = mean_agreement(consensus)
            labels[key]["compared_ms"] = consensus.votes.where(consensus.votes.count()[1] > 1).total_ms
        return {
            "labels": as_json(labels),
            "people": len({name for result in results.values() for name in result.votes.names}),
            "provisional": any(chunk.submitted < wanted[chunk.pk] for chunk in chunks),
            "lacks_labels": lacks_labels,
        }, wanted

    def _store(self, rows: Mapping[int, dict[str, Any]], wanted: Mapping[int, dict[int, int]]) -> None:
        made = {"made_from": self.made_from, "fitted_from": self.fitted_from}
        not_newer = Q(made_from__lt=self.made_from) | Q(
            made_from=self.made_from, fitted_from__lte=self.fitted_from
        )
        with commit_in_turn(self.attempt, self.study.pk):
            still_here = Video.objects.filter(pk__in=rows).values_list("pk", flat=True)
            VideoConsensus.objects.bulk_create(
                (VideoConsensus(pk=pk) for pk in still_here), ignore_conflicts=True
            )
            by_number = defaultdict(list)
            for video_id, fields in rows.items():
                if VideoConsensus.objects.filter(not_newer, pk=video_id).update(**made, **fields):
                    for chunk_id, people in wanted[video_id].items():
                        by_number[people].append(chunk_id)
            for people, ids in by_number.items():
                labelled_chunks(Chunk.objects.filter(pk__in=ids)).exclude(wanted=people).update(wanted=people)
