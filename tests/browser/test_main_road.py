"""From a video file to a model's prediction, through real processes and pages, with nothing replaced."""

import numpy as np
from playwright.sync_api import expect

from tests.support.editor import EditorPage
from tests.support.videos import write_video

FPS = 15
CHUNKS_S = [(0, 105), (85, 190)]
PAUSES_S = [(20, 35), (55, 65), (80, 110), (140, 160)]
"""When the camera stands still. The third crosses the whole overlap, so no chunk holds both its ends."""
MARKS_S = {
    "Ann": PAUSES_S,
    "Bob": PAUSES_S,
    "Cy": [(20, 35), (80, 110), (140, 160), (175, 180)],  # misses one, and imagines one
}
SLOWLY = {"timeout": 120_000}


def film_a_walk(path):
    wall = np.random.default_rng(0).integers(0, 255, (15, 100, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    walking = [not any(start <= frame / FPS < end for start, end in PAUSES_S) for frame in range(190 * FPS)]
    lefts = 2 * np.cumsum(walking)
    return write_video(
        path, 190, FPS, draw=lambda frame: wall.take(range(lefts[frame], lefts[frame] + 160), 1, mode="wrap")
    )


def label_both_chunks(editor, marks_s):
    for more in (True, False):
        first_s = int(editor.part("slider").get_attribute("min")) / FPS
        last_s = dict(CHUNKS_S)[first_s]
        for start_s, end_s in marks_s:
            if start_s < last_s and end_s > first_s:
                editor.mark(max(start_s, first_s), min(end_s, last_s))
        assert editor.submit() == more


def test_three_people_label_a_video_and_a_model_learns_from_them(installation, new_page, tmp_path):
    api = installation.sign_up()
    installation.run("ingest", "Walks", film_a_walk(tmp_path / "walk.mp4"), "--release")

    page = new_page()
    installation.sign_in(page)
    page.get_by_role("link", name="Walks").click()
    page.get_by_role("link", name="Open the settings").click()
    page.get_by_label("People for each chunk").fill("3")
    page.get_by_label("must watch the whole chunk").uncheck()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Make a link").click()
    page.get_by_label("Names, one on each line").fill("\n".join(MARKS_S))
    page.get_by_role("button", name="Make links").click()
    for name, marks_s in MARKS_S.items():
        link = page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))
        label_both_chunks(EditorPage(new_page()).begin(link.get_by_role("textbox").input_value()), marks_s)

    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".progress")).to_contain_text("Complete", **SLOWLY)
    page.get_by_role("link", name="walk.mp4").click()
    timeline_url = page.url
    starts = page.locator("[data-part=intervals] [data-part=start]")
    expect(page.get_by_text("Provisional")).to_be_hidden(**SLOWLY)
    expect(starts).to_have_text(["0:20", "0:55", "1:20", "2:20"], **SLOWLY)

    page.get_by_role("button", name="Train").click()
    page.goto(timeline_url)
    rows = page.locator("[data-part=row-choices]")
    expect(rows).to_contain_text("temporal #1 score", **SLOWLY)
    expect(page.locator("[data-part=note]")).to_contain_text("trained on this video")
    assert float(page.locator("dt:text-is('Frame F1') + dd").inner_text().split()[0]) > 0.9

    consensus, model, *people = api.get("/api/studies/1/videos/1/timeline/").json()["layers"]
    assert [(mark["start_ms"] / 1000, mark["end_ms"] / 1000) for mark in consensus["marks"]] == PAUSES_S
    assert (model["kind"], len(people)) == ("model", 3)
