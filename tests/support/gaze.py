"""A study's video with a known place to look."""

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.studies.videos.library import add_video
from tests.support.cast import run_jobs
from tests.support.stimuli import SIZE, wall, with_disc
from tests.support.videos import write_video

RED_PLACE, BLUE_PLACE = (0.3, 0.35), (0.7, 0.65)
SOURCE_FPS = 10


def two_discs(study, folder):
    """Two seconds of a red disc, then two of a blue one. The proxy has more frames than the source."""
    red, blue = with_disc(wall(), RED_PLACE), with_disc(wall(), BLUE_PLACE, (20, 20, 240))
    path = write_video(folder / "discs.mp4", 4, SOURCE_FPS, SIZE, draw=lambda n: red if n < 20 else blue)
    video = add_video(study, path).video
    run_jobs()
    video.refresh_from_db()
    return video


def gaze_upload(places, name="tracker.csv"):
    rows = "".join(f"{frame},{x},{y}\n" for frame, (x, y) in enumerate(places))
    return SimpleUploadedFile(name, f"frame,x,y\n{rows}".encode())
