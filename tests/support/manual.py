"""The manual's examples, and small files of the names that they use."""

import re
from pathlib import Path

import numpy as np

from tests.support.videos import write_video

DOCS = Path(__file__).parents[2] / "docs"
SECONDS, FPS = 12, 15
RESTS_S = {"walk": (4, 8), "shop": (2, 7), "new": (5, 9)}


def examples(language, page="**/*.md"):
    pattern = rf"^```{language}\n(.*?)^```"
    texts = (path.read_text(encoding="utf-8") for path in sorted(DOCS.glob(page)))
    return [block for text in texts for block in re.findall(pattern, text, re.DOTALL | re.MULTILINE)]


def marks_table(annotators, videos):
    """The camera pans while its wearer walks, and stands while they rest."""
    rows = ["video,annotator,start,end,label"]
    for video in videos:
        start, end = RESTS_S[video]
        marks = (f"0,{start},walk", f"{start},{end},rest", f"{end},{SECONDS},walk")
        rows += [f"{video}.mp4,{annotator},{mark}" for annotator in annotators for mark in marks]
    return "\n".join(rows) + "\n"


def lay_out_files(folder):
    for seed, (name, (start, end)) in enumerate(RESTS_S.items()):
        wall = np.random.default_rng(seed).integers(0, 255, (12, 16, 3), np.uint8).repeat(4, 0).repeat(4, 1)

        def pan(frame, wall=wall, resting=range(start * FPS, end * FPS)):
            return np.roll(wall, frame - min(max(frame - resting.start, 0), len(resting)), axis=1)

        write_video(folder / f"{name}.mp4", SECONDS, FPS, (64, 48), draw=pan)
    (folder / "videos.csv").write_text(
        "video,recorder,scenario,condition\nwalk.mp4,Rita,park,calm\nshop.mp4,Sam,mall,busy\n"
    )
    for name in ("Ann", "Ben"):
        (folder / f"{name.lower()}.csv").write_text(marks_table([name], ["walk", "shop"]))
    (folder / "new.csv").write_text(marks_table(["Ann"], ["new"]))
    return folder
