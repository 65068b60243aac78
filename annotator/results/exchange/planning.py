"""What an import would add to a study, and what stands in its way. Nothing here writes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

from django.db.models import Count, Max

from annotator.results.exchange.reading import Reading
from annotator.results.truth.models import Correction
from annotator.studies.models import Chunk, Study, Video
from annotator.work.models import Annotator, Assignment, Purpose, Reference
from annotator.work.spans import to_answered_spans, to_spans
from engine.formats.corpus import END_TOLERANCE_MS, cut_to_seen, excess_ms
from engine.formats.values import listed, name_key, quoted
from engine.intervals import Interval, Intervals
from engine.labels.ballots import Ballot, by_video, cast_ballot
from engine.marks import Mark, Role, Viewing

MAX_NAME_LENGTH = 200
MOST_SHOWN = 20

_PSEUDONYM = re.compile(r"(annotator|recorder)-\d{3,9}")


class Plan:
    """Unsaved rows for everything in a reading. It may be carried out only if it has no `problems`."""

    def __init__(self, study: Study, reading: Reading, skip_unknown_videos: bool) -> None:
        self.study = study
        self.videos = {video.name: video for video in study.videos.defer("thumbnails")}
        self.problems = [reading.problem] if reading.problem else []
        self.warnings, self.labels = list(reading.warnings), reading.labels
        self.viewings = self._fitting(reading.viewings, skip_unknown_videos)
        theirs = [
            viewing for viewing in self.viewings if viewing.role not in (Role.CORRECTED, Role.REFERENCE)
        ]
        self.people = self._people(theirs)
        self.assignments = [self._assignment(viewing) for viewing in theirs]
        self.corrections = self._corrections()
        self.references = self._references()
        self._refuse_repeats()
        if any(mark.score is not None for viewing in theirs for mark in viewing.marks):
            self.warnings.append(
                "These intervals have scores, as a model's or a consensus's do. "
                "They would count as a person's marks, without the scores."
            )
        if not self.viewings and not self.problems:
            self.problems.append("There is nothing to import.")

    def _fitting(self, viewings: list[Viewing], skip_unknown_videos: bool) -> list[Viewing]:
        """The viewings whose video is here and long enough."""
        names = dict.fromkeys(viewing.video for viewing in viewings)
        if unknown := listed(name for name in names if name not in self.videos):
            if skip_unknown_videos:
                self.warnings.append(f"Left out, as the study has no such video: {unknown}.")
            else:
                self.problems.append(
                    f"The study has no video {unknown}. Upload it, name the right one with the video option, "
                    "or choose to leave such videos out."
                )
        durations_ms = {name: video.duration_ms for name, video in self.videos.items()}
        if waiting := listed(name for name in names if durations_ms.get(name) == 0):
            self.problems.append(f"The video {waiting} is not ready yet. Wait until it is, and read again.")
        fitting, outside = [], {}
        for viewing in viewings:
            if not (duration_ms := durations_ms.get(viewing.video)):
                continue
            if (outside_ms := excess_ms(viewing, duration_ms)) <= END_TOLERANCE_MS:
                fitting.append(viewing)
            else:
                outside[viewing.video] = (
                    f"The labels of {quoted(viewing.annotator)} reach {outside_ms / 1000} s outside the "
                    f"stretch seen of {quoted(viewing.video)}, which lasts {duration_ms / 1000} s. "
                    "Check that the times are in seconds, and that it is the right video."
                )
        self.problems += outside.values()
        return cut_to_seen(fitting, durations_ms)

    def _people(self, viewings: list[Viewing]) -> dict[str, Annotator]:
        """By the files' name. That name may say who a new person is, so it is kept behind a pseudonym."""
        roles = defaultdict(set)
        for viewing in viewings:
            roles[viewing.annotator].add(viewing.role)
        present = list(self.study.annotators.all())
        known = {name_key(person.identity): person for person in present if person.identity}
        known |= {name_key(person.name): person for person in present}
        taken = {*known, *map(name_key, roles)}
        pseudonyms = {role: _pseudonyms(role, taken) for role in ("annotator", "recorder")}
        people = {}
        for name, own_roles in roles.items():
            is_recorder = Role.RECORDER in own_roles
            person = known.get(name_key(name))
            if person is None:
                role = Annotator.Role.RECORDER if is_recorder else Annotator.Role.CROWD
                person = Annotator(study=self.study, name=name, role=role)
                if not _PSEUDONYM.fullmatch(name):
                    person.identity, person.name = (
                        name,
                        next(pseudonyms["recorder" if is_recorder else "annotator"]),
                    )
            people[name] = person
            if (Role.CROWD if person.role == Annotator.Role.RECORDER else Role.RECORDER) in own_roles:
                self.problems.append(f"{quoted(name)} would be both recorder and crowd. Use two names.")
            if len(name) > MAX_NAME_LENGTH:
                self.problems.append(
                    f"The name {quoted(name)} has over {MAX_NAME_LENGTH} letters. Shorten it."
                )
        return people

    def _assignment(self, viewing: Viewing) -> Assignment:
        video = self.videos[viewing.video]
        start_ms, end_ms = viewing.seen or (0, video.duration_ms)
        return Assignment(
            annotator=self.people[viewing.annotator],
            video=video,
            start_ms=start_ms,
            end_ms=end_ms,
            fps=video.fps,
            labels=[key := self.study.scheme.keys[0]],
            marks=[span | {"label": key} for span in to_answered_spans(viewing.marks)],
            state=Assignment.State.SUBMITTED,
            purpose=Purpose.PRACTICE if viewing.role == Role.PRACTICE else Purpose.LABEL,
            review=Assignment.Review.REJECTED
            if viewing.role == Role.REJECTED
            else Assignment.Review.APPROVED,
        )

    def _refuse_repeats(self) -> None:
        """An import never replaces what someone has marked, and nobody's work may count twice."""
        known = [person for person in self.people.values() if person.pk]
        submitted = Assignment.objects.filter(annotator__in=known, state=Assignment.State.SUBMITTED)
        stored = submitted.values_list("annotator_id", "video_id", "review", "start_ms", "end_ms")
        stretches = defaultdict(list)
        for annotator_id, video_id, review, *seen in stored:
            stretches[annotator_id, video_id, review == Assignment.Review.REJECTED].append(Interval(*seen))
        names = {id(person): name for name, person in self.people.items()}
        repeats: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for new in self.assignments:
            before = stretches.get(
                (new.annotator.pk, new.video_id, new.review == Assignment.Review.REJECTED), []
            )
            # Neighbouring chunks overlap a little.
            if before and 2 * (Intervals(before) & Intervals([new.seen])).total_ms > new.seen.length_ms:
                repeats[names[id(new.annotator)]][new.video.name] = None
        self.problems += [
            f"{quoted(name)} has already labelled {listed(videos, most=3)} in this study. "
            "Undo the earlier import or, if this is someone else, use another name."
            for name, videos in repeats.items()
        ]

    def _own_layer(self, role: Role) -> Iterator[tuple[Video, Ballot]]:
        for name, viewings in by_video(self.viewings, role).items():
            if len({viewing.annotator for viewing in viewings}) > 1:
                self.problems.append(f"{quoted(name)} has {role} labels by several people. Keep one's.")
            yield self.videos[name], cast_ballot(viewings, self.videos[name].duration_ms)

    def _corrections(self) -> list[Correction]:
        corrections = [
            Correction(video=video, stretches=to_spans(ballot.track.seen), marks=_united_marks(ballot))
            for video, ballot in self._own_layer(Role.CORRECTED)
        ]
        stored = Correction.objects.filter(video__in=[correction.video for correction in corrections])
        if names := listed(own.video.name for own in stored.select_related("video") if own.stretches):
            self.problems.append(
                f"You have already corrected {names}. Delete the rows whose role is corrected."
            )
        return corrections

    def _references(self) -> list[Reference]:
        """The app keeps references by chunk, so a file's must cover whole chunks."""
        references = []
        for video, ballot in self._own_layer(Role.REFERENCE):
            known = ballot.track.seen | video.private
            chunks = [chunk for chunk in video.chunks.all() if not Intervals([chunk.interval]) - known]
            if ballot.track.seen - Intervals(chunk.interval for chunk in chunks):
                self.problems.append(f"The reference for {quoted(video.name)} must cover whole chunks.")
            references += [
                Reference(chunk=chunk, marks=to_spans(ballot.track.marked & Intervals([chunk.interval])))
                for chunk in chunks
            ]
        taken = Chunk.objects.filter(pk__in=[own.chunk_id for own in references], reference__isnull=False)
        if names := listed(dict.fromkeys(taken.values_list("video__name", flat=True))):
            self.problems.append(f"{names} already has a reference. Delete the rows whose role is reference.")
        return references

    def preview(self) -> dict[str, Any]:
        intervals, marked_ms, videos = Counter[str](), Counter[str](), defaultdict(set)
        roles = defaultdict(set)
        for viewing in self.viewings:
            intervals[viewing.annotator] += len(viewing.marks)
            marked_ms[viewing.annotator] += sum(mark.interval.length_ms for mark in viewing.marks)
            videos[viewing.annotator].add(viewing.video)
            roles[viewing.annotator].add(viewing.role.value)
        people = [
            {
                "name": name,
                "pseudonym": self.people[name].name if name in self.people else "",
                "new": name in self.people and self.people[name].pk is None,
                "roles": sorted(roles[name]),
                "videos": len(videos[name]),
                "intervals": intervals[name],
                "marked_ms": marked_ms[name],
            }
            for name in list(videos)[:MOST_SHOWN]
        ]
        marks = ((viewing, mark) for viewing in self.viewings for mark in to_answered_spans(viewing.marks))
        return {
            "problems": _shortened(self.problems),
            "warnings": _shortened(self.warnings),
            "label": self.viewings[0].label if self.viewings else "",
            "labels": self.labels,
            "videos": len(set().union(*videos.values())),
            "annotators": len(videos),
            "intervals": intervals.total(),
            "marked_ms": marked_ms.total(),
            "people": people,
            "first_marks": [
                {"video": viewing.video, "annotator": viewing.annotator, **mark}
                for _, (viewing, mark) in zip(range(5), marks, strict=False)
            ],
        }


def planning_basis(study: Study) -> list[Any]:
    """What a plan rests on: while this stays the same, so does the plan. Annotators may work on meanwhile."""
    tally = {"count": Count("pk"), "last": Max("pk")}
    return [
        study.annotators.aggregate(**tally),
        Assignment.objects.filter(video__study=study, chunk=None).aggregate(**tally),
        Reference.objects.filter(chunk__video__study=study).aggregate(**tally),
        dict(Correction.objects.filter(video__study=study).values_list("pk", "version")),
        list(study.videos.values_list("pk", "duration_ms", "private_stretches")),
    ]


def _united_marks(ballot: Ballot) -> list[dict[str, Any]]:
    """A correction's intervals may not overlap."""
    answers = {mark.start_ms: mark.answers for mark in ballot.marks}
    return to_answered_spans(
        [Mark(*span, answers=answers.get(span.start_ms, {})) for span in ballot.track.marked]
    )


def _pseudonyms(word: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{word}-{number:03}") not in taken)


def _shortened(messages: list[str]) -> list[str]:
    more = len(messages) - MOST_SHOWN
    return messages[:MOST_SHOWN] + ([f"There are {more:,} more."] if more > 0 else [])
