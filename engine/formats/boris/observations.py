"""BORIS's observations, as both projects and exports hold them. Each is a sitting at some videos."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from engine.formats.cameras import CameraFile, CameraFiles, choose_camera, on_video_clocks
from engine.formats.found import Found, checked_order, parse_role
from engine.formats.names import match_names, without_video
from engine.formats.options import ReadOptions
from engine.formats.table import header_key
from engine.formats.values import listed, name_key, quoted, tidy
from engine.intervals import Interval
from engine.marks import Mark, Viewing

CODER_VARIABLES = [
    f"{word}{ending}"
    for word in ("coder", "annotator", "observer", "rater", "scorer")
    for ending in ("", " id", " name")
]
NO_ANSWER = ("", "No focal subject", "None", "NA")


@dataclass
class Observation:
    """One observation, with its independent `variables`.

    `events` and `seen` are on BORIS's clock, which starts at the time offset and runs on through all of a
    player's files.
    """

    id: str
    cameras: list[CameraFiles] = field(default_factory=list)
    variables: Mapping[str, str] = field(default_factory=dict)
    seen: Interval | None = None
    events: list[tuple[str, Mark]] = field(default_factory=list)
    _open: defaultdict[tuple[str, str], list[Mark]] = field(default_factory=lambda: defaultdict(list))

    def variable(self, names: Sequence[str]) -> str:
        return next((tidy(text) for name, text in self.variables.items() if header_key(name) in names), "")

    def is_open(self, behavior: str, event: Mark) -> bool:
        return any(_modifiers(start) == _modifiers(event) for start in self._begun(behavior, event))

    def start(self, behavior: str, event: Mark) -> None:
        self._begun(behavior, event).append(event)

    def stop(self, behavior: str, event: Mark) -> bool:
        """End the open state with the same subject and modifiers. Returns false if none was open."""
        if not (begun := self._begun(behavior, event)):
            return False
        start = next(
            (start for start in reversed(begun) if _modifiers(start) == _modifiers(event)), begun[-1]
        )
        begun.remove(start)
        last_word = {"comment stop": event.answers["comment"]} if "comment" in event.answers else {}
        mark = Mark(start.start_ms, event.start_ms, answers={**start.answers, **last_word})
        self.events.append((behavior, checked_order(mark)))
        return True

    @property
    def never_stopped(self) -> list[str]:
        return [behavior for (behavior, _), begun in self._open.items() if begun]

    def _begun(self, behavior: str, event: Mark) -> list[Mark]:
        return self._open[name_key(behavior), name_key(event.answers.get("subject", ""))]


def _modifiers(event: Mark) -> dict[str, str]:
    return {question: name_key(text) for question, text in event.answers.items() if question != "comment"}


def modifier_question(number: int) -> str:
    """A name for a set of modifiers, counted from 0. Exports do not name them."""
    return f"modifiers {number + 1}" if number else "modifiers"


def answers_of(subject: str, modifiers: Iterable[tuple[str, str]], comments: Sequence[str]) -> dict[str, str]:
    """An event's answers. BORIS's subject is whoever was watched, so it is one of them."""
    pairs = [("subject", subject), *modifiers, *zip(("comment", "comment stop"), comments, strict=False)]
    return {question: tidy(text) for question, text in pairs if tidy(text) not in NO_ANSWER}


def chained(videos: Sequence[str], durations_ms: Sequence[int | None], start_ms: int) -> CameraFiles | None:
    """Files that play one after another, or None if a duration that this needs is unknown."""
    if not all(durations_ms[:-1]):
        return None
    starts_ms = accumulate(filter(None, durations_ms[:-1]), initial=start_ms)
    return [CameraFile(*fields) for fields in zip(videos, starts_ms, durations_ms, strict=True)]


def as_one_recording(
    observation: Observation, videos: Sequence[str], start_ms: int, found: Found
) -> CameraFiles:
    found.warn(
        f"the observation {quoted(observation.id)} plays {listed(videos)} in a row, whose "
        "lengths the file does not give. They are read as one video, named after the observation.",
        "To have times within each, export from BORIS 8 or later, or give the project file.",
    )
    return [CameraFile(observation.id, start_ms)]


def add_observations(found: Found, observations: Sequence[Observation], options: ReadOptions) -> None:
    cameras = [choose_camera(observation.cameras, options, found) for observation in observations]
    coders = _coders(observations, cameras, found)
    for observation, camera, coder in zip(observations, cameras, coders, strict=True):
        found.durations_ms |= {
            recording.video: recording.duration_ms for recording in camera if recording.duration_ms
        }
        looks = _looks(observation, camera, coder, found)
        marks = defaultdict(list)
        for behavior, event in sorted(observation.events, key=lambda pair: pair[1].start_ms):
            for video, mark in on_video_clocks(event, camera, found):
                marks[video, behavior].append(mark)
        for (video, behavior), behavior_marks in marks.items():
            if video in looks:
                found.marks[replace(looks[video], label=behavior)] += behavior_marks
        for look in looks.values():
            found.looked(look)
        if behaviors := observation.never_stopped:
            found.warn(
                f"in the observation {quoted(observation.id)}, {listed(behaviors)} starts and never stops. "
                "That last start is left out. Check the states in BORIS."
            )


def _looks(observation: Observation, camera: CameraFiles, coder: str, found: Found) -> dict[str, Viewing]:
    role = parse_role(observation.variable(["linger role"]))
    if observation.seen is None:
        return {recording.video: Viewing(recording.video, coder, role=role) for recording in camera}
    parts = on_video_clocks(Mark(*observation.seen), camera, found)
    return {video: Viewing(video, coder, (), part.interval, role) for video, part in parts}


def _coders(observations: Sequence[Observation], cameras: Sequence[CameraFiles], found: Found) -> list[str]:
    """Each observation's coder.

    Its id is used as a coder's name only where one video has several observations.
    """
    named = [observation.variable(CODER_VARIABLES) for observation in observations]
    same = match_names(camera[0].video for camera in cameras)
    videos = [same[camera[0].video] for camera in cameras]
    counts = Counter(video for video, name in zip(videos, named, strict=True) if not name)
    if max(counts.values(), default=0) < 2:
        return named
    short = [
        without_video(observation.id, video) for observation, video in zip(observations, videos, strict=True)
    ]
    if len(set(zip(short, videos, strict=True))) < len(videos):
        short = [observation.id for observation in observations]
    coders = [name or short_name for name, short_name in zip(named, short, strict=True)]
    found.warn(
        "several observations are of one video, so they are taken to be by the coders "
        f"{listed(dict.fromkeys(coders), most=5)}. To name them, add an independent variable 'coder'."
    )
    return coders
