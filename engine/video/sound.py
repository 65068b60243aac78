"""A recording's sound, laid on the clock of its pictures.

The soundtrack is a file of bare samples, 16-bit mono, in which sample n sounds `n / RATE` seconds after
the first picture. It may end early; what it lacks is silence.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, cast

import av
import numpy as np
from av.filter import Graph
from av.stream import Discard

from engine.files import written_whole
from engine.progress import Progress, part_of, silent
from engine.video.container import open_container, packets_of
from engine.video.recording import Files, survey_chapters
from engine.video.source import Survey
from engine.video.timing import Run, run_at

RATE = 48_000
SAMPLE = np.dtype("<i2")
MAX_TRACKS = 16
_DRIFT_S = 0.012  # sound that drifts further from its timestamps is realigned; this is under a frame


@dataclass
class Extracted:
    has_sound: bool = False
    warnings: list[str] = field(default_factory=list)


def extract_sound(
    files: Files, destination: Path, *, name: str | None = None, progress: Progress = silent
) -> Extracted:
    """Writes the soundtrack. All tracks are mixed, as each may be another person's microphone."""
    chapters, extracted = survey_chapters(files, name), Extracted()
    with written_whole(destination) as aside, aside.open("w+b") as mix:
        for number, (path, survey) in enumerate(chapters):
            part_progress = part_of(progress, number / len(chapters), (number + 1) / len(chapters))
            _add_chapter(path, survey, mix, extracted, part_progress)
    return extracted


def read_samples(soundtrack: BinaryIO, start: int, end: int) -> np.ndarray:
    samples = np.zeros(end - start, SAMPLE)
    soundtrack.seek(start * SAMPLE.itemsize)
    soundtrack.readinto(samples)  # type: ignore[attr-defined]
    return samples


def _write_samples(soundtrack: BinaryIO, start: int, samples: np.ndarray) -> None:
    soundtrack.seek(start * SAMPLE.itemsize)
    soundtrack.write(samples.astype(SAMPLE, copy=False).tobytes())


def _add_chapter(path: Path, survey: Survey, mix: BinaryIO, extracted: Extracted, progress: Progress) -> None:
    with open_container(path, survey.name) as container:
        count = len(container.streams.audio)
    if count > MAX_TRACKS:
        extracted.warnings.append(f"{survey.name} has {count} sound tracks. The first {MAX_TRACKS} are used.")
    tracks = [_Track(path, survey, number) for number in range(min(count, MAX_TRACKS))]
    for number, track in enumerate(tracks):
        part_progress = part_of(progress, number / len(tracks), (number + 1) / len(tracks))
        if number == 0:
            track.write(mix, part_progress)
            continue
        with TemporaryFile(dir=Path(mix.name).parent) as samples:
            track.write(samples, part_progress)
            _mix_in(samples, mix, round(survey.start_s * RATE), round(survey.end_s * RATE))
    heard = [track for track in tracks if track.is_heard]
    extracted.has_sound |= bool(heard)
    if any(track.is_damaged for track in heard):
        extracted.warnings.append(f"The sound of {survey.name} is damaged, and is silent in those places.")
    elif tracks and not heard:
        extracted.warnings.append(f"The sound of {survey.name} cannot be decoded. Export it with AAC sound.")


def _mix_in(track: BinaryIO, mix: BinaryIO, start: int, end: int) -> None:
    for first in range(start, end, RATE):
        last = min(end, first + RATE)
        both = read_samples(mix, first, last).astype(np.int32) + read_samples(track, first, last)
        _write_samples(mix, first, both.clip(-32768, 32767))


class _Track:
    """One sound track. Its frames are laid end to end for as long as their timestamps agree with that."""

    def __init__(self, path: Path, survey: Survey, number: int) -> None:
        self._path, self._survey, self._number = path, survey, number
        self.is_heard = self.is_damaged = False

    def write(self, soundtrack: BinaryIO, progress: Progress) -> None:
        try:
            self._lay(soundtrack, progress)
        except av.ArgumentError:  # such as over 64 channels; the pictures are still worth having
            self.is_damaged = True

    def _lay(self, soundtrack: BinaryIO, progress: Progress) -> None:
        survey, stretch = self._survey, None
        for frame, stamp_s, position in self._frames():
            if stamp_s is None:
                stamp_s = stretch.next_stamp_s if stretch else survey.start_s - survey.runs[0].offset_s
            run = run_at(survey.runs, stamp_s, position)
            if stretch is None or not stretch.goes_on_with(frame, stamp_s, run):
                if stretch:
                    stretch.add(None)
                stretch = _Stretch(soundtrack, frame, stamp_s, run)
                self.is_heard = True
            stretch.add(frame)
            share = (stamp_s + run.offset_s - survey.start_s) / (survey.end_s - survey.start_s)
            progress(min(1, max(0, share)))
        if stretch:
            stretch.add(None)

    def _frames(self) -> Iterator[tuple[av.AudioFrame, float | None, int]]:
        """The decoded frames, each with its time by the file's own clock and its byte position."""
        with open_container(self._path, self._survey.name) as container:
            stream, position = container.streams.audio[self._number], 0
            if stream.codec_context is None:
                return
            for other in container.streams:
                other.discard = Discard.default if other.index == stream.index else Discard.all
            tick_s = float(stream.time_base or 0)
            for packet in packets_of(container, stream, self._note_damage):
                position = packet.pos or position
                try:
                    frames = stream.codec_context.decode(packet)
                except av.FFmpegError:
                    self._note_damage()
                    continue
                for frame in frames:
                    yield frame, None if frame.pts is None else frame.pts * tick_s, position

    def _note_damage(self) -> None:
        self.is_damaged = True


def _to_mono(like: av.AudioFrame) -> Graph:
    """A filter that adds up all channels. FFmpeg's own mix fails on those that have no known speaker."""
    count, graph = like.layout.nb_channels, Graph()
    graph.threads = 1
    shares = "+".join(f"{1 if count == 1 else 0.5}*c{number}" for number in range(count))
    graph.link_nodes(
        graph.add(
            "abuffer",
            sample_rate=str(like.sample_rate),
            sample_fmt=like.format.name,
            channel_layout=like.layout.name,
        ),
        graph.add("aformat", "sample_fmts=fltp"),  # whole numbers would wrap around when added
        graph.add("pan", f"mono|c0={shares}"),
        graph.add("aformat", f"sample_fmts=s16:sample_rates={RATE}"),
        graph.add("abuffersink"),
    ).configure()
    return graph


def _pulled(graph: Graph) -> Iterator[av.AudioFrame]:
    with suppress(av.BlockingIOError, av.EOFError):
        while True:
            yield cast(av.AudioFrame, graph.pull())


class _Stretch:
    """Sound with no gap and no change of format. What falls outside its run of pictures is left out."""

    def __init__(self, soundtrack: BinaryIO, first: av.AudioFrame, stamp_s: float, run: Run) -> None:
        self._soundtrack, self._run, self._kind = soundtrack, run, self._kind_of(first)
        self._converter = _to_mono(first)
        self._next_sample = round((stamp_s + run.offset_s) * RATE)
        self.next_stamp_s = stamp_s

    def goes_on_with(self, frame: av.AudioFrame, stamp_s: float, run: Run) -> bool:
        is_on_time = run is self._run and abs(stamp_s - self.next_stamp_s) <= _DRIFT_S
        return is_on_time and self._kind_of(frame) == self._kind

    def add(self, frame: av.AudioFrame | None) -> None:
        """None ends the stretch."""
        if frame:
            self.next_stamp_s += frame.samples / frame.sample_rate
            frame.pts = None
        self._converter.push(frame)
        for converted in _pulled(self._converter):
            start, self._next_sample = self._next_sample, self._next_sample + converted.samples
            first = max(start, round(self._run.start_s * RATE))
            last = min(self._next_sample, round(self._run.end_s * RATE))
            if first < last:
                _write_samples(
                    self._soundtrack, first, converted.to_ndarray()[0, first - start : last - start]
                )

    @staticmethod
    def _kind_of(frame: av.AudioFrame) -> tuple[str, str, int]:
        return frame.format.name, frame.layout.name, frame.sample_rate
