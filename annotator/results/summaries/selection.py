"""The marks that a summary was asked for, and the engine's figures on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from annotator.results.checking.final import FINAL, each_final
from annotator.results.truth import disputes, merging, queries
from annotator.results.truth.viewings import submitted_viewings
from annotator.studies.models import Label, Study, Video
from annotator.studies.videos.columns import Filter
from annotator.web.api import validated
from annotator.web.errors import GoneError
from engine import summaries
from engine.marks import Group

TRUTH = "consensus"
"""What files call the truth's annotator."""

ReadTruth = Callable[[Sequence[Video]], queries.Results]


class SummaryQuerySerializer(serializers.Serializer[Any]):
    label = serializers.CharField(  # type: ignore[assignment]
        required=False, help_text="Only the label with this key or name; for transitions, its group"
    )
    annotator = serializers.CharField(required=False, help_text="This pseudonym's marks, and not the truth")
    each = serializers.BooleanField(default=False, help_text="Each person's own marks, and not the truth")
    final = serializers.BooleanField(
        default=False, help_text="The final layer: the truth, and the chosen model wherever nobody has looked"
    )
    bin = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=86_400, help_text="Seconds in a time bin"
    )
    where = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Only the videos with COLUMN=VALUE",
    )


@dataclass(frozen=True)
class Selection:
    """What to summarise: the truth or, if asked, each person's marks. Its figures use label names."""

    study: Study
    filter: Filter
    labels: list[Label]
    annotator: str
    each: bool
    final: bool
    bin_ms: int | None

    @classmethod
    def of(cls, study: Study, query: QueryDict) -> "Selection":
        asked = validated(SummaryQuerySerializer, query)
        annotator = asked.get("annotator", "")
        if annotator and not study.annotators.filter(name=annotator).exists():
            raise GoneError("This study has no annotator with that pseudonym.")
        return cls(
            study,
            Filter(study, merging.prepared_videos(study), query),
            [study.scheme.pick(asked["label"])] if asked.get("label") else list(study.scheme),
            annotator,
            asked["each"],
            asked["final"] and not (annotator or asked["each"]),
            1000 * asked["bin"] if asked.get("bin") else None,
        )

    @cached_property
    def groups(self) -> dict[str, Group]:
        """The exclusive groups to which a chosen label belongs."""
        wanted = {label.group for label in self.labels}
        groups = self.study.scheme.groups
        return {name: tuple(label.name for label in groups[name]) for name in groups if name in wanted}

    @property
    def binned_rows(self) -> int:
        """About how many rows the time bins give, for one person."""
        bins = (-(-video.duration_ms // self.bin_ms) for video in self.filter.videos if self.bin_ms)
        return sum(bins) * len(self.labels)

    def events(self, videos: Sequence[Video], read_truth: ReadTruth) -> summaries.AllEvents:
        """The events of the chosen labels, and of the other labels of their groups."""
        if self.annotator or self.each:
            return self._of_people(videos)
        # The truth and the final layer are one answer already, so they need no joining.
        names, truths = self._names_read, read_truth(videos)
        if self.final:
            found = {
                (video.name, FINAL, names[key]): summaries.Events.of(final.truth)
                for video, key, final in each_final(videos, truths)
                if key in names and final.truth.seen
            }
        else:
            found = {
                (result.video.name, TRUTH, names[key]): summaries.Events(result.track, result.times_ms)
                for results in truths.values()
                for key, result in results.items()
                if key in names and result.seen
            }
        return {key: found[key] for key in sorted(found)}

    def budgets(self, all_events: summaries.AllEvents, bin_ms: int | None) -> list[summaries.TimeBudget]:
        names = {label.name for label in self.labels}
        chosen = {key: events for key, events in all_events.items() if key[2] in names}
        return summaries.time_budgets(chosen, bin_ms, (label.name for label in self.labels if label.is_point))

    def transitions(self, all_events: summaries.AllEvents) -> list[summaries.Transitions]:
        return summaries.transitions(all_events, list(self.groups.values()))

    @cached_property
    def _names_read(self) -> dict[str, str]:
        """By key, the names of the chosen labels and of the others in their groups."""
        wanted = {label.name for label in self.labels}.union(*self.groups.values())
        return {label.key: label.name for label in self.study.scheme if label.name in wanted}

    def _of_people(self, videos: Sequence[Video]) -> summaries.AllEvents:
        work = disputes.work_of(self.study, [self.annotator] if self.annotator else ())
        found, names = submitted_viewings(videos, work), self._names_read
        named = (replace(viewing, label=names[viewing.label]) for viewing in found if viewing.label in names)
        return summaries.events_of(named, merging.durations_of(videos), list(self.groups.values()))
