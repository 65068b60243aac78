"""Motion and ingest beside bare decoding, OpenCV's flow and the ffmpeg command, on simulated walks."""

import os
import shutil
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from annotator.demo.scene.camera import Camera
from annotator.demo.script import make_recorder, plan_walk
from benchmarks.support.films import looped
from benchmarks.support.harness import LINGER, Figure, command_cost, cpu_seconds
from engine.video.decode import read_frames
from engine.video.motion import stream_motion
from tests.support.videos import write_video

CAMERA_BITS_PER_PIXEL = 0.3  # 19 Mbit/s at 1080p30, as phones record
FAST_TURN_PX = 40

DECODE = """
import av, sys
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_count = 1
    for frame in container.decode(video=0): pass
"""
INGEST = """
import sys
from pathlib import Path
from engine.chunks import plan_chunks
from engine.video.cut import cut_chunk
from engine.video.proxy import make_proxy
from engine.video.thumbnails import make_thumbnails
source, proxy = map(Path, sys.argv[1:])
made = make_proxy(source, proxy, motion=proxy.with_suffix(".npy"))
make_thumbnails(proxy)
for chunk in plan_chunks(made.duration_ms):
    cut_chunk(proxy, chunk, proxy.with_stem("chunk"))
    make_thumbnails(proxy.with_stem("chunk"))
"""
FFMPEG_PROXY = (
    "-an -vf fps=15,scale=640:-2 -c:v libx264 -preset veryfast -crf 25 -g 15 -keyint_min 15 -sc_threshold 0 "
    "-bf 0 -pix_fmt yuv420p -movflags +faststart"
)


class Clip(NamedTuple):
    name: str
    size: tuple[int, int]
    fps: int
    filmed_s: int
    seconds: int
    at_camera_bitrate: bool = True


CLIPS = (
    Clip("640x480 at 15 fps", (640, 480), 15, 10, 200),
    Clip("640x480 at 15 fps, heavily compressed", (640, 480), 15, 10, 200, at_camera_bitrate=False),
    Clip("1080p at 30 fps", (1920, 1080), 30, 2, 24),
    Clip("1080p at 60 fps", (1920, 1080), 60, 1, 12),
)


def run() -> Iterator[Figure]:
    cv2.setNumThreads(1)
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["LINGER_CACHE"] = name
        yield from flow_error(folder)
        for clip in CLIPS:
            yield from costs(clip, folder)
        yield from memory(folder)


def camera(size: tuple[int, int]) -> Camera:
    return Camera(plan_walk("walk", "market", make_recorder("wearer", 11), 120, 11), size)


def film(clip: Clip, path: Path, pace: float = 1) -> Path:
    """Renders at most 960 pixels wide, and adds a sensor's noise."""
    width, height = clip.size
    scene = camera((width // 2, height // 2) if width > 960 else clip.size)
    noise = np.random.default_rng(0).normal(0, 2, (height + 64, width, 3)).astype(np.int16)

    def draw(number: int) -> np.ndarray:
        picture = cv2.resize(scene.frame(pace * number / clip.fps), clip.size)
        return cv2.add(picture, noise[7 * number % 64 :][:height], dtype=cv2.CV_8U)

    bits = str(round(CAMERA_BITS_PER_PIXEL * width * height * clip.fps))
    rate = (
        {"b": bits, "maxrate": bits, "bufsize": bits, "bf": "0"} if clip.at_camera_bitrate else {"crf": "28"}
    )
    return write_video(
        path, clip.filmed_s, clip.fps, clip.size, draw=draw, options={"preset": "veryfast", **rate}
    )


def flow_error(folder: Path) -> Iterator[Figure]:
    """A walk at twice its pace, for the sake of fast turns. Errors are in pixels, averaged over cells."""
    clip, pace = CLIPS[0]._replace(filmed_s=20), 2
    video, scene = film(clip, folder / "walk.mp4", pace), camera(clip.size)
    ours = np.array(list(stream_motion(video))) * clip.size[0]
    peer = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    theirs = np.array(
        [grid(peer.calc(*pair, None)) for pair in pairwise(read_frames(video, pixel_format="gray"))]
    )
    true = np.array([grid(scene.flow(pace * n / 15, pace * (n + 1) / 15)) for n in range(len(ours))])
    speed = np.linalg.norm(true, axis=-1).mean(axis=(1, 2))
    fast = speed > FAST_TURN_PX
    for name, rows in (("all frames", speed >= 0), ("fast turns", fast), ("other frames", ~fast)):
        error, peer_error = (np.linalg.norm(flow - true, axis=-1)[rows].mean() for flow in (ours, theirs))
        beside = (
            f"{error:.2f} px against {peer_error:.2f}; {rows.sum()} frames moving {speed[rows].mean():.0f} px"
        )
        yield Figure(f"Flow error over DIS ultrafast's, {name}", error / peer_error, "x", 1.25, beside=beside)


def grid(flow: np.ndarray) -> np.ndarray:
    return cv2.resize(flow, (16, 12), interpolation=cv2.INTER_AREA)


def costs(clip: Clip, folder: Path) -> Iterator[Figure]:
    """Whole commands, with their start-up."""
    video = looped(film(clip, folder / "short.mp4"), folder / "long.mp4", clip.seconds)
    decode_s = command_cost(sys.executable, "-c", DECODE, video).cpu_s
    motion_s = command_cost(*LINGER, "motion", video, "-o", folder / "flow.npz").cpu_s
    beside = f"{motion_s:.1f} CPU-s against {decode_s:.1f}, for {clip.seconds} s"
    limit = 1.75 if clip.at_camera_bitrate else 2.25
    yield Figure(f"Motion over decoding, {clip.name}", motion_s / decode_s, "x", limit, beside=beside)

    medium_s = decode_s + dis_medium_s(video) * 15 * clip.seconds
    beside = f"{medium_s:.0f} CPU-s with decoding, scaled up from 10 pairs"
    beside += f"; decoding alone is {decode_s / medium_s:.3f} of that"
    yield Figure(f"Motion over DIS medium, {clip.name}", motion_s / medium_s, "x", 0.1, beside=beside)

    if clip.at_camera_bitrate:
        yield from ingest_costs(clip, video, folder / "proxy.mp4")


def ingest_costs(clip: Clip, video: Path, proxy: Path) -> Iterator[Figure]:
    """What the job does to the pictures. `commands` has the whole of `linger ingest`, with its database."""
    ingest = command_cost(sys.executable, "-c", INGEST, video, proxy)
    yield Figure(f"Ingest's peak memory, {clip.name}", ingest.peak_mb, "MB", 500)
    title = f"Ingest over ffmpeg's proxy, {clip.name}"
    if not shutil.which("ffmpeg"):
        yield Figure.lacking(title, "ffmpeg")
        return
    ffmpeg_s = command_cost("ffmpeg", "-v", "error", "-y", "-i", video, *FFMPEG_PROXY.split(), proxy).cpu_s
    beside = f"{ingest.cpu_s:.1f} CPU-s against {ffmpeg_s:.1f}, without Django's start-up"
    yield Figure(title, ingest.cpu_s / ffmpeg_s, "x", 1.3, beside=beside)


def dis_medium_s(video: Path) -> float:
    """The cost of one pair of frames at full size."""
    frames = list(islice(read_frames(video, pixel_format="gray"), 11))
    peer = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return cpu_seconds(lambda: [peer.calc(*pair, None) for pair in pairwise(frames)]) / 10


def memory(folder: Path) -> Iterator[Figure]:
    """Memory on a long video. Its growth does not depend on picture size, so tiny pictures stand in."""
    short = write_video(folder / "short.mp4", 2, 15, (40, 16))
    five_minutes, five_hours = (
        command_cost(
            sys.executable, "-c", INGEST, looped(short, folder / "long.mp4", s, 15), folder / "p.mp4"
        )
        for s in (300, 5 * 3600)
    )
    beside = f"{five_hours.peak_mb:.0f} MB against {five_minutes.peak_mb:.0f} for five minutes"
    beside += ", at 40x16; add it to the peaks above, as five hours of 1080p were not run"
    yield Figure(
        "Further memory for five hours", five_hours.peak_mb - five_minutes.peak_mb, "MB", beside=beside
    )
