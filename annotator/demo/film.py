"""A simulated walk as a video file."""

from pathlib import Path

from annotator.demo.scene.camera import Camera
from annotator.demo.script import Walk
from engine.progress import Progress, silent
from engine.video.encode import VideoWriter


def film(
    walk: Walk, path: Path, size: tuple[int, int] = (320, 240), fps: int = 15, progress: Progress = silent
) -> None:
    camera = Camera(walk, size)
    count = walk.duration_ms * fps // 1000
    with VideoWriter(path, fps, size) as writer:
        for index in range(count):
            writer.write(camera.frame(index / fps))
            if (index + 1) % fps == 0:
                progress((index + 1) / count)
