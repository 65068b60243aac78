"""What an import would add to a study, and what stands in its way. Nothing here writes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from django.db.models import Count, Max

from annotator.results.exchange.label_mapping import LabelMapping
from annotator.results.exchange.options import ImportOptions
from annotator.results.exchange.reading import ImportContents, storable
from annotator.results.truth.models import Correction
from annotator.studies.models import Study, Video
from annotator.studies.videos.library import tidy_name
from annotator.work.counting import submitted
from annotator.work.fields import MAX_NUMBER
from annotator.work.marks import Origin, StoredMark, read_marks
from annotator.work.models import Annotator, Assignment, Purpose, Reference
from engine.formats.bundle import look_of
from engine.formats.loading import END_TOLERANCE_MS, cut_to_seen, excess_ms
from engine.formats.values import listed, name_key, quoted
from engine.intervals import Interval, Intervals
from engine.marks import CHECKING_ROLES, Role, Viewing, last_times_ms

MAX_NAME_LENGTH = 200
AWAITED = Video.State.AWAITED

_PSEUDONYM = re.compile(r"(annotator|recorder)-\d{3,9}")


@dataclass(frozen=True)
class Look:
    """One person's look at one stretch. Its `viewings` have the files' labels, and `keys` the study's."""

    video: Video
    annotator: str
    role: Role
    seen: Interval
    keys: list[str]
    viewings: list[Viewing]
    is_whole: bool  # the files name no stretch

    @property
    def is_work(self) -> bool:
        """Whether this is an annotator's work, and not a correction, a reference or a check."""
        return self.role not in (Role.CORRECTED, Role.REFERENCE, *CHECKING_ROLES)


class ImportPlan:
    """What an import would store. It may be carried out only if it has no `problems`."""

    def __init__(self, study: Study, contents: ImportContents, options: ImportOptions) -> None:
        self.study, self.contents, self.options = study, contents, options
        self.videos = {video.name: video for video in study.videos.all()}
        self.problems, self.warnings = list(contents.problems), list(contents.warnings)
        self.unknown_videos = sorted(
            {storable(viewing.video) for viewing in contents.viewings} - self.videos.keys()
        )
        viewings = self._on_study_videos(contents.viewings)
        self.awaited = self._lengthen_awaited(viewings)
        viewings = self._fitting(viewings)
        self.label_mapping = LabelMapping(study.read_scheme(), contents, viewings, options)
        self.problems += self.label_mapping.problems
        self.warnings += self.label_mapping.warnings
        self.looks = self._looks(viewings)
        self.work = [look for look in self.looks if look.is_work]
        if early := {
            look.video.name for look in self.looks if not look.is_work and look.video.name in self.awaited
        }:
            self.problems.append(f"Corrections and references need their video. Add {listed(sorted(early))}.")
            self.looks = self.work
        self.people = self._people()
        self._refuse_repeats()
        theirs = (viewing for look in self.work for viewing in look.viewings)
        if any(mark.score is not None for viewing in theirs for mark in viewing.marks):
            self.warnings.append(
                "These intervals have scores, as a model's or a consensus's do. "
                "They would count as a person's marks, without the scores."
            )
        if not self.looks and not self.problems:
            self.problems.append("There is nothing to import.")

    def _on_study_videos(self, viewings: list[Viewing]) -> list[Viewing]:
        chosen = self.options.get("video_names", {})
        names = {name: chosen.get(name, name) for name in self.unknown_videos}
        if self._awaits_videos():
            new = (name for name, target in names.items() if name == target == tidy_name(name))
            self.videos |= {name: Video(study=self.study, name=name, state=AWAITED) for name in new}
        lacking = [name for name, target in names.items() if target and target not in self.videos]
        if lacking and not self.options.get("skip_unknown_videos"):
            self.problems.append(
                f"The study has no video {listed(lacking)}. Say which one is meant, import its marks "
                "before the video itself, or leave them out."
            )
        elif left_out := [name for name, target in names.items() if target not in self.videos]:
            self.warnings.append(f"Left out, as the study has no such video: {listed(left_out)}.")
        renamed = (
            replace(viewing, video=names[storable(viewing.video)])
            if viewing.video not in self.videos and storable(viewing.video) in names
            else viewing
            for viewing in viewings
        )
        return [viewing for viewing in renamed if viewing.video in self.videos]

    def _awaits_videos(self) -> bool:
        """Whether unknown names become videos that await their files.

        In a study with videos, they are more likely typos.
        """
        has_none = all(video.state == AWAITED for video in self.videos.values())
        wanted = has_none or self.options.get("await_unknown_videos", False)
        return wanted and not self.options.get("skip_unknown_videos")

    def _lengthen_awaited(self, viewings: list[Viewing]) -> dict[str, Video]:
        """Set the length of each video that has no file yet, to the longest that any source gives."""
        awaited, stated_ms = {}, self.contents.durations_ms
        for name, last_ms in last_times_ms(viewings).items():
            if (video := self.videos[name]).state == AWAITED:
                video.duration_ms = min(
                    MAX_NUMBER, max(video.duration_ms, stated_ms.get(name, 0), last_ms, 1)
                )
                awaited[name] = video
        if awaited:
            self.warnings.append(
                f"The video {listed(awaited, most=3)} has not been added yet. Its marks count at once, and "
                "attach to a video of that name when you add one."
            )
        if guessed := [name for name, video in awaited.items() if not video.pk and name not in stated_ms]:
            self.warnings.append(
                f"Until then {listed(guessed, most=3)} is taken to end with its last mark, which can move "
                "kappa and shares. A table with a column “duration”, on the Videos page, settles that."
            )
        return awaited

    def _fitting(self, viewings: list[Viewing]) -> list[Viewing]:
        """The viewings whose video is ready and long enough."""
        durations_ms = {viewing.video: self.videos[viewing.video].duration_ms for viewing in viewings}
        if waiting := listed(name for name, duration_ms in durations_ms.items() if not duration_ms):
            self.problems.append(f"The video {waiting} is not ready yet. Update the preview when it is.")
        fitting, outside = [], {}
        for viewing in viewings:
            if not (duration_ms := durations_ms[viewing.video]):
                continue
            if (outside_ms := excess_ms(viewing, duration_ms)) <= END_TOLERANCE_MS:
                fitting.append(viewing)
            else:
                outside[viewing.video] = (
                    f"The marks of {quoted(viewing.annotator)} reach {outside_ms / 1000} s outside the "
                    f"stretch seen of {quoted(viewing.video)}, which lasts {duration_ms / 1000} s. "
                    "Check the unit of the times, and that it is the right video."
                )
        self.problems += outside.values()
        return cut_to_seen(fitting, durations_ms)

    def _looks(self, viewings: list[Viewing]) -> list[Look]:
        targets, grouped = self.label_mapping.targets, defaultdict(list)
        for viewing in viewings:
            grouped[look_of(viewing)].append(viewing)
        looks = []
        for (name, annotator, seen, role), of_look in grouped.items():
            video, wanted = self.videos[name], [viewing for viewing in of_look if viewing.label in targets]
            keys = [
                *dict.fromkeys(targets[viewing.label].key for viewing in wanted),
                *self.label_mapping.also_seen,
            ]
            if keys:
                stretch = seen or video.interval
                looks.append(Look(video, storable(annotator), role, stretch, keys, wanted, not seen))
        return looks

    def _people(self) -> dict[str, Annotator]:
        """The annotators, by their name in the files.

        A new person gets a pseudonym, and that name becomes their identity.
        """
        roles = defaultdict(set)
        for look in self.work:
            roles[look.annotator].add(look.role)
        present = list(self.study.annotators.order_by("pk"))
        known = {name_key(person.identity): person for person in present if person.identity}
        known |= {name_key(person.name): person for person in present}
        taken = {*known, *map(name_key, roles)}
        pseudonyms = {role: _pseudonyms(role, taken) for role in ("annotator", "recorder")}
        people = {}
        for name, their_roles in roles.items():
            is_recorder = Role.RECORDER in their_roles
            person = known.get(name_key(name))
            if person is None:
                role = Annotator.Role.RECORDER if is_recorder else Annotator.Role.CROWD
                person = Annotator(study=self.study, name=name, role=role)
                if not _PSEUDONYM.fullmatch(name):
                    person.identity = name
                    person.name = next(pseudonyms["recorder" if is_recorder else "annotator"])
            people[name] = person
            if (Role.CROWD if person.role == Annotator.Role.RECORDER else Role.RECORDER) in their_roles:
                self.problems.append(f"{quoted(name)} would be both recorder and crowd. Use two names.")
            if len(name) > MAX_NAME_LENGTH:
                self.problems.append(
                    f"The name {quoted(name)} has over {MAX_NAME_LENGTH} letters. Shorten it."
                )
        return people

    def _refuse_repeats(self) -> None:
        """An import never replaces what someone has marked, and nobody's work may count twice."""
        known = [person for person in self.people.values() if person.pk]
        stored = submitted(Assignment.objects.filter(annotator__in=known))
        stretches = defaultdict(list)
        for person_id, video_id, review, keys, *seen in stored.values_list(
            "annotator_id", "video_id", "review", "labels", "start_ms", "end_ms"
        ):
            for key in keys:
                stretches[person_id, video_id, review == Assignment.Review.REJECTED, key].append(
                    Interval(*seen)
                )
        repeats: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for look in self.work if stretches else ():
            for key in look.keys:
                before = stretches[
                    self.people[look.annotator].pk, look.video.pk, look.role == Role.REJECTED, key
                ]
                # Neighbouring chunks overlap a little.
                if before and 2 * (Intervals(before) & Intervals([look.seen])).total_ms > look.seen.length_ms:
                    repeats[look.annotator][look.video.name] = None
        self.problems += [
            f"{quoted(name)} has already marked {listed(videos, most=3)} in this study. "
            "Undo the earlier import or, if this is someone else, use another name."
            for name, videos in repeats.items()
        ]

    def marks_of(self, look: Look) -> list[StoredMark]:
        marks = (mark for viewing in look.viewings for mark in self.label_mapping.stored_marks(viewing))
        return read_marks(marks, self.label_mapping.specs, look.seen, Origin.FILE)

    def assignment(self, look: Look) -> Assignment:
        is_rejected = look.role == Role.REJECTED
        return Assignment(
            annotator=self.people[look.annotator],
            video=look.video,
            start_ms=look.seen.start_ms,
            end_ms=look.seen.end_ms,
            ends_with_video=look.is_whole,
            fps=look.video.fps,
            labels=look.keys,
            marks=self.marks_of(look),
            state=Assignment.State.SUBMITTED,
            purpose=Purpose.PRACTICE if look.role == Role.PRACTICE else Purpose.LABEL,
            review=Assignment.Review.REJECTED if is_rejected else Assignment.Review.APPROVED,
        )


def planning_basis(study: Study) -> list[Any]:
    """A summary of the data that a plan depends on.

    While it is unchanged the plan is valid, even as annotators work.
    """
    tally = {"count": Count("pk"), "last": Max("pk")}
    return [
        study.annotators.aggregate(**tally),
        Assignment.objects.filter(video__study=study, chunk=None).aggregate(**tally),
        Reference.objects.filter(chunk__video__study=study).aggregate(**tally),
        dict(Correction.objects.filter(video__study=study).values_list("pk", "version")),
        list(study.videos.values_list("pk", "name", "state", "duration_ms", "private_stretches")),
        [(label.spec, label.retired) for label in study.read_scheme()],
    ]


def _pseudonyms(word: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{word}-{number:03}") not in taken)
