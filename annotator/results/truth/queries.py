"""The truth of videos, for pages, models and exports."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotator.results.truth.merging import merge_afresh
from annotator.results.truth.models import Analysis, VideoConsensus
from annotator.results.truth.viewings import corrected_viewings, reference_viewings
from annotator.studies.models import Study, Video
from engine.intervals import Intervals
from engine.labels.ballots import Ballot, by_video, cast_ballot
from engine.labels.support import Agreed
from engine.labels.truth import stack, stack_marks
from engine.marks import Mark, Role, Track


@dataclass(frozen=True)
class Truth:
    """A video's consensus, with the researcher's correction and references where there are any."""

    consensus: Track
    agreed: list[Agreed]
    correction: Ballot | None
    reference: Ballot | None

    @cached_property
    def track(self) -> Track:
        """What models and exports use."""
        return stack([track for track, _ in self._layers(())])

    def marks(self, free_text: Collection[str] = ()) -> list[Mark]:
        """The intervals of `track`, with answers. The score is the support, or 1 for the researcher's."""
        return stack_marks(self._layers(own.as_mark(free_text) for own in self.agreed))

    def _layers(self, merged: Iterable[Mark]) -> list[tuple[Track, Iterable[Mark]]]:
        def own(ballot: Ballot | None) -> list[tuple[Track, Iterable[Mark]]]:
            return [(ballot.track, [mark._replace(score=1.0) for mark in ballot.marks])] if ballot else []

        return [*own(self.reference), (self.consensus, merged), *own(self.correction)]


def stored_truth(videos: Iterable[Video]) -> dict[int, Truth]:
    """By video id, for those of which anything is known, in three queries. It may lag behind by a moment."""
    videos = list(videos)
    rows = VideoConsensus.objects.filter(video__in=videos).values_list("pk", "seen", "intervals")
    return _with_own_layers(
        videos, {pk: (Intervals(seen), [Agreed(**own) for own in intervals]) for pk, seen, intervals in rows}
    )


def current_truth(study: Study) -> dict[int, Truth]:
    """As `stored_truth`, but equal to a fresh computation: if an update is due, it does the work itself."""
    if is_current(study):
        return stored_truth(study.videos.all())
    videos, _ = merge_afresh(study)
    fresh = {own.video.pk: (own.consensus.track.seen, own.consensus.intervals) for own in videos}
    return _with_own_layers([own.video for own in videos], fresh)


def is_current(study: Study) -> bool:
    """Whether all that is stored takes in every mark."""
    analysis = Analysis.objects.only("changes", "finished_from").filter(study=study).first()
    return analysis is None or analysis.current


def stored_agreement(study: Study) -> dict[str, Any] | None:
    """`Agreement.as_dict`, once anyone has labelled anything."""
    return Analysis.objects.filter(study=study).values_list("figures", flat=True).first()


def open_questions(study: Study) -> set[str]:
    """The keys of the questions that are answered in free text."""
    return {question["key"] for question in study.questions if not question["choices"]}


def _with_own_layers(
    videos: list[Video], merged: Mapping[int, tuple[Intervals, list[Agreed]]]
) -> dict[int, Truth]:
    corrections = by_video(corrected_viewings(videos), Role.CORRECTED)
    references = by_video(reference_viewings(videos), Role.REFERENCE)
    found = {}
    for video in videos:
        seen, agreed = merged.get(video.pk, (Intervals(), []))
        # Time that became private a moment ago is still in the stored row.
        if (private := video.private) & seen:
            seen, agreed = seen - private, [piece for own in agreed for piece in _outside(own, private)]
        correction, reference = (
            cast_ballot(layer[video.name], video.duration_ms) if video.name in layer else None
            for layer in (corrections, references)
        )
        if seen or correction or reference:
            consensus = Track(Intervals(interval[:2] for interval in agreed), seen)
            found[video.pk] = Truth(consensus, agreed, correction, reference)
    return found


def _outside(agreed: Agreed, private: Intervals) -> list[Agreed]:
    """What is left of an interval. If it is cut, it loses its answers, as a person's mark does."""
    whole = Intervals([agreed[:2]])
    if not whole & private:
        return [agreed]
    return [agreed._replace(start_ms=start, end_ms=end, answers={}) for start, end in whole - private]
