"""The corrections, references and checks that an import brings. Like its plan, this writes nothing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from annotator.results.exchange.planning import ImportPlan, Look
from annotator.results.truth.models import Correction
from annotator.studies.models import Chunk, Video
from annotator.work.counting import answered
from annotator.work.marks import Origin, StoredMark, collide, in_order, read_marks
from annotator.work.models import Reference, SpotCheck
from annotator.work.spans import to_labelled_spans
from engine.errors import InputError
from engine.formats.values import listed, quoted
from engine.intervals import Interval, Intervals
from engine.marks import CHECKING_ROLES, Role


class _Layer(NamedTuple):
    video: Video
    seen: dict[str, Intervals]
    marks: list[StoredMark]


class ResearcherLayers:
    """The rows to store, as yet unsaved. Any problem with them is added to `plan.problems`."""

    def __init__(self, plan: ImportPlan) -> None:
        self.plan = plan
        self.corrections = self._corrections()
        self.references = self._references()
        self.checks = self._checks()

    def _layers(self, role: Role) -> Iterator[_Layer]:
        by_video: defaultdict[Video, list[Look]] = defaultdict(list)
        for look in self.plan.looks:
            if look.role == role:
                by_video[look.video].append(look)
        for video, looks in by_video.items():
            if len({look.annotator for look in looks}) > 1:
                self.plan.problems.append(
                    f"{quoted(video.name)} has {role} marks by several people. Keep one's."
                )
            keys = dict.fromkeys(key for look in looks for key in look.keys)
            seen = {key: Intervals(look.seen for look in looks if key in look.keys) for key in keys}
            marks = _united([mark for look in looks for mark in self.plan.marks_of(look)])
            try:
                read_marks(marks, self.plan.label_mapping.specs, video.interval, Origin.RESEARCHER)
            except InputError as error:
                self.plan.problems.append(f"In the {role} marks of {quoted(video.name)}: {error}")
            yield _Layer(video, seen, marks)

    def _corrections(self) -> list[Correction]:
        corrections = [
            Correction(
                video=video,
                stretches=to_labelled_spans(seen),
                marks=marks,
            )
            for video, seen, marks in self._layers(Role.CORRECTED)
        ]
        stored = Correction.objects.filter(video__in=[correction.video for correction in corrections])
        if names := listed(
            correction.video.name for correction in stored.select_related("video") if correction.stretches
        ):
            self.plan.problems.append(
                f"You have already corrected {names}. Delete the rows whose role is corrected."
            )
        return corrections

    def _checks(self) -> list[SpotCheck]:
        checks = [
            SpotCheck(
                video=video,
                role=role,
                version=1,
                labels=keys,
                marks=_within(marks, keys, stretch),
                **stretch._asdict(),
            )
            for role in CHECKING_ROLES
            for video, seen, marks in self._layers(role)
            for stretch, keys in _by_stretch(seen).items()
        ]
        stored = answered(SpotCheck.objects.filter(video__in={check.video for check in checks}))
        if names := listed(sorted(set(stored.values_list("video__name", flat=True)))):
            roles = ", ".join(CHECKING_ROLES)
            self.plan.problems.append(
                f"You have already checked {names}. Delete the rows with these roles: {roles}."
            )
        return checks

    def _references(self) -> list[Reference]:
        """The app keeps references by chunk, so a file's must cover whole chunks."""
        references = []
        for video, seen, marks in self._layers(Role.REFERENCE):
            left = dict(seen)
            for chunk in video.chunks.all():
                stretch = Intervals([chunk.interval])
                if keys := [key for key, time in seen.items() if not stretch - (time | video.private)]:
                    left |= {key: left[key] - stretch for key in keys}
                    references.append(
                        Reference(chunk=chunk, labels=keys, marks=_within(marks, keys, chunk.interval))
                    )
            if any(left.values()):
                self.plan.problems.append(f"The reference for {quoted(video.name)} must cover whole chunks.")
        taken = Chunk.objects.filter(
            pk__in=[reference.chunk_id for reference in references], reference__isnull=False
        )
        if names := listed(sorted(set(taken.values_list("video__name", flat=True)))):
            self.plan.problems.append(
                f"{names} already has a reference. Delete the rows whose role is reference."
            )
        return references


def _by_stretch(seen: dict[str, Intervals]) -> dict[Interval, list[str]]:
    keys = defaultdict(list)
    for key, time in seen.items():
        for stretch in time:
            keys[stretch].append(key)
    return keys


def _united(marks: list[StoredMark]) -> list[StoredMark]:
    """Join overlapping marks of one label. Where chunks overlap, a file has the same mark twice."""
    united: list[StoredMark] = []
    last: dict[str, StoredMark] = {}
    for mark in in_order(marks):
        earlier = last.get(mark["label"])
        if earlier and collide(earlier, mark):
            earlier["end_ms"] = max(earlier["end_ms"], mark["end_ms"])
        else:
            last[mark["label"]] = mark
            united.append(mark)
    return united


def _within(marks: list[StoredMark], keys: list[str], chunk: Interval) -> list[StoredMark]:
    return [
        mark
        | {"start_ms": max(mark["start_ms"], chunk.start_ms), "end_ms": min(mark["end_ms"], chunk.end_ms)}
        for mark in marks
        if mark["label"] in keys
        and mark["start_ms"] < chunk.end_ms
        and (mark["end_ms"] > chunk.start_ms or mark["start_ms"] == chunk.start_ms)
    ]
