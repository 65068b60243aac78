"""The job that films one of the demo's walks, and hands it to the study like any other video."""

from typing import Any

import cv2

from annotator.demo.film import film
from annotator.demo.plan import Shot
from annotator.jobs.attempt import Attempt
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Study
from annotator.studies.videos.library import add_video


def film_shot(attempt: Attempt, study: int, **shot: Any) -> None:
    cv2.setNumThreads(1)  # each core has a walk of its own
    walk, size = Shot(**shot).walk, (shot["width"], shot["width"] * 3 // 4)
    destination = Study.objects.get(pk=study)
    if destination.videos.filter(name=walk.name).exists():
        return  # filming it again would give different bytes, and so a second video
    with scratch_folder() as scratch:
        path = scratch / "walk.mp4"
        film(walk, path, size, progress=attempt.progress)
        facts = {"recorder": walk.recorder.name, "scenario": walk.scenario}
        add_video(destination, path, walk.name, move=True, **facts)
