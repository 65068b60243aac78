"""What sound adds to `linger ingest`, and how well it keeps time, on simulated videos."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.support.films import looped
from benchmarks.support.harness import LINGER, Figure, command_cost
from benchmarks.video import CLIPS, film
from engine.chunks import plan_chunks
from engine.intervals import Intervals
from engine.video.cut import cut_chunk
from engine.video.dubbing import dub
from engine.video.proxy import make_proxy
from engine.video.sound import extract_sound
from tests.support.sound import Track, add_sound, beeps, onsets_s, samples_of
from tests.support.videos import write_video

SECONDS = 50
# A tenth of the usual lengths, so that a short video has as much overlap to encode as a long one.
NEW_STUDY = """
from annotator.studies.models import Study
Study.objects.create(name={sound!r}, sound={sound!r}, chunk_s=18, overlap_s=2)
"""


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        yield from ingest_costs(Path(name))
        yield an_hour_in(Path(name))


def ingest_costs(folder: Path) -> Iterator[Figure]:
    """The start-up, which would flatter the ratio, is measured on a video of one frame and taken off."""
    clip, noise = CLIPS[2], np.random.default_rng(0)
    silent = looped(film(clip, folder / "short.mp4"), folder / "silent.mp4", SECONDS)
    video = add_sound(silent, folder / "walk.mp4", Track(lambda times_s: noise.normal(0, 0.1, len(times_s))))
    os.environ["LINGER_DATA"] = str(folder / "data")

    def ingest_s(sound: str, path: Path) -> float:
        return command_cost(*LINGER, "ingest", sound, path).cpu_s

    command_cost(*LINGER, "manage", "migrate")
    for sound in ("nobody", "team", "everyone"):
        command_cost(*LINGER, "manage", "shell", "-c", NEW_STUDY.format(sound=sound))
    start_up_s = ingest_s("nobody", write_video(folder / "frame.mp4", 1 / 15))
    silent_s = ingest_s("nobody", video) - start_up_s
    for sound in ("team", "everyone"):
        sound_s = ingest_s(sound, video) - start_up_s
        beside = f"{sound_s:.1f} CPU-s against {silent_s:.1f}, for {SECONDS} s"
        added = 100 * (sound_s / silent_s - 1)
        yield Figure(f"Added to ingest by sound for {sound}, {clip.name}", added, "%", 15, beside=beside)


def an_hour_in(folder: Path) -> Figure:
    """The microphone's clock runs 0.01% fast, which would add up to 360 ms."""
    short = write_video(folder / "short.mp4", 2, 15, (40, 16))
    silent = looped(short, folder / "silent.mp4", 3630, 15)
    track = Track(beeps(3610), rate=11_025, layout="mono", speed=1.0001)
    video = add_sound(silent, folder / "hour.mkv", track)
    proxy, soundtrack, last = folder / "proxy.mp4", folder / "sound.pcm", folder / "chunk.mp4"
    chunk = plan_chunks(make_proxy(video, proxy, fps=1).duration_ms)[-1]
    extract_sound(video, soundtrack)
    cut_chunk(proxy, chunk, last)
    dub(last, soundtrack, Intervals([chunk]), Intervals(), last)
    [onset_s] = onsets_s(samples_of(last))
    error_ms = abs(chunk.start_ms + 1000 * onset_s - 3_610_000)
    return Figure(
        "A beep's error in a chunk an hour in", error_ms, "ms", 1000 / 60, beside="a frame at 60 fps"
    )
