"""Makes all the manual's pictures again, by following its two first studies in a real browser.

    scripts/setup --group dev
    .venv/bin/python scripts/screenshots.py

It needs Chromium, and takes a few minutes. The videos and the people who mark them are simulated.
If a step fails, the pages have changed, and the manual probably has to change with them.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import click
import numpy as np
from PIL import Image, ImageOps
from playwright.sync_api import Locator, Page, expect, sync_playwright

import linger
from annotator.cli.installation import open_installation
from annotator.demo.annotators import Person, make_crowd, view
from annotator.demo.film import film
from annotator.demo.script import Act, Doing, Walk, make_recorder, plan_walk
from engine.intervals import Interval
from tests.support.installation import ROOT, Installation
from tests.support.services import chromium_path

DOCS = ROOT / "docs"
WINDOW = {"width": 1280, "height": 760}
PATIENCE_MS = 60_000
SEED = 3  # in its first walk, the wearer picks things up
CROWD = make_crowd(size=8, spammers=1, seed=1)
CODERS = CROWD[:2]


def plan(scenario: str, number: int, duration_s: int, engaged_s: Sequence[float]) -> Walk:
    recorder = make_recorder(f"recorder-{number}", SEED)
    return plan_walk(f"simulated-{scenario}-{number}", scenario, recorder, duration_s, SEED, engaged_s)


WALKS = [
    plan("market", 1, 120, (11, 6, 18, 5, 9, 8)),
    plan("market", 2, 60, (9, 7, 10)),
    plan("market", 3, 60, (12, 6, 8)),
    plan("museum", 1, 60, (6, 20)),
    plan("museum", 2, 60, (13, 15)),
    plan("museum", 3, 60, (22, 8)),
]
SHOWN = WALKS[0]  # the one that the pictures show large, so it is filmed at a higher resolution


class Researcher:
    """Someone who is signed in, and works through the pages of one study at a time."""

    def __init__(self, page: Page, url: str, client: linger.Client, videos: Sequence[Path]) -> None:
        self.page, self.url, self.client, self.videos = page, url, client, videos

    def create_study(self, name: str, start: str) -> None:
        from annotator.studies.models import Study

        self.page.goto(self.url)
        self.page.locator("[name=name]").fill(name)
        self.page.locator("[name=start]").select_option(label=start)
        self.press("Create study")
        self.page.wait_for_url("**/studies/**")
        Study.objects.update(simulated=True)  # so that every picture carries the badge
        self.study = self.client.study(name)

    def open(self, section: str) -> None:
        """Goes to a page of the side bar, once the background work is done."""
        self.study.wait()
        link = self.page.locator('nav[aria-label="Study"] a', has_text=re.compile(f"^{section}$"))
        self.page.goto(self.url + link.first.get_attribute("href"))

    def press(self, button: str) -> None:
        press(self.page, button)

    def add_videos(self) -> None:
        self.open("Videos")
        self.page.locator("[data-part=files]").set_input_files(self.videos)
        while len(self.study.videos()) < len(self.videos):
            self.page.wait_for_timeout(2000)
        self.open("Videos")

    def follow(self, link: str) -> Page:
        """Opens an annotator's link in a tab of its own."""
        tab = self.page.context.new_page()
        tab.goto(link)
        return tab


def first_study_with_a_crowd(researcher: Researcher) -> None:
    page = researcher.page
    researcher.create_study("Engagement in simulated walks", "The engagement preset")
    researcher.add_videos()
    for walk in WALKS:
        for column, value in (("Recorder", walk.recorder.name), ("Scenario", walk.scenario)):
            with page.expect_response(lambda response: response.request.method == "PATCH"):
                page.get_by_label(f"{column} of {walk.name}").fill(value)
                page.keyboard.press("Enter")
    researcher.open("Videos")
    photograph(page, "pictures/crowd-videos.png")

    researcher.open("Settings")
    page.get_by_label("People for each chunk").fill(str(len(CROWD)))
    page.get_by_label("Faces").select_option(label="Show them")
    researcher.press("Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    researcher.open("Videos")
    researcher.press("Release all")
    expect(page.get_by_role("button", name="Hold back")).to_have_count(len(WALKS))
    researcher.open("Links")
    page.get_by_label("Names, one on each line").fill("\n".join(person.name for person in CROWD))
    researcher.press("Make links")
    links = [
        page.get_by_role("row").filter(has_text=person.name).locator("input[readonly]") for person in CROWD
    ]
    links = [field.input_value() for field in links]

    mark_one_interval(researcher.follow(links[0]))
    for person, link in zip(CROWD, links, strict=True):
        submit_all(link, person, engagement_marks)

    researcher.open("Review")
    page.get_by_role("row").filter(has_text=SHOWN.name).get_by_role("link").last.click()
    show_frame_at(page, middle_ms(clearest_act(SHOWN)))
    photograph(page, "pictures/crowd-review.png")
    researcher.press("Approve")

    researcher.study.train(method="context", pictures=False, progress=False)  # this one downloads nothing
    researcher.open("Timelines")
    page.get_by_role("link", name=SHOWN.name).first.click()
    show_frame_at(page, middle_ms(clearest_act(SHOWN)))
    rows = page.locator("[data-part=canvas]").bounding_box()  # the last annotators are below the window
    photograph(page, "timeline.png", height=round(rows["y"] + rows["height"]) + 8)


def mark_one_interval(tab: Page) -> None:
    walk, _ = begin(tab)
    act = clearest_act(walk)
    show_frame_at(tab, act.start_ms)
    press(tab, "Start")
    show_frame_at(tab, act.end_ms)
    press(tab, "End")
    for question in ("touched", "clarity"):
        tab.get_by_role("radio", name=re.compile(f"^{act.mark.answers[question]}")).click()
    tab.locator("[data-part=questions]").get_by_role("textbox").fill(act.mark.answers["description"])
    show_frame_at(tab, middle_ms(act))
    photograph_editor(tab, "pictures/crowd-editor.png")


def first_study_with_coders(researcher: Researcher) -> None:
    page = researcher.page
    researcher.create_study("Activities in simulated walks", "An empty scheme")
    researcher.open("Settings")
    researcher.press("Add a label")
    page.keyboard.type("walking\nwaiting\nhandling")
    researcher.press("Put all states in one group")
    researcher.press("Add a label")
    page.keyboard.type("glance")
    page.get_by_label("Kind").last.select_option("point")
    for field, key in zip(page.get_by_label("Key", exact=True).all(), "wahg", strict=True):
        field.fill(key)
    page.get_by_label("Instructions").fill(
        "Mark what the wearer of the camera is doing, all the way through."
    )
    researcher.press("Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    photograph(page, "pictures/coders-scheme.png", part=page.locator("#scheme"))

    researcher.add_videos()
    table = "video,condition\n" + "".join(f"{walk.name},{walk.scenario}\n" for walk in WALKS)
    page.get_by_text("Describe the videos").click()
    page.get_by_label("From a table").set_input_files(
        {"name": "videos.csv", "mimeType": "text/csv", "buffer": table.encode()}
    )
    researcher.press("Read the table")

    researcher.open("Coders")
    page.get_by_label("Add coders").fill("\n".join(person.name for person in CODERS))
    researcher.press("Add coders")
    page.get_by_label("Double-code").fill("50")
    researcher.press("Share out")
    researcher.press("Release")
    expect(page.get_by_role("button", name="Release")).to_have_count(0)
    photograph(
        page, "pictures/coders-sharing.png", part=page.locator("section", has_text="Who has what").last
    )
    links = [page.get_by_label(f"Link of {person.name}").input_value() for person in CODERS]

    code_half_a_video(researcher.follow(links[0]))
    for person, link in zip(CODERS, links, strict=True):
        submit_all(link, person, activity_marks)

    researcher.open("Coders")
    researcher.press("Lock all")
    researcher.open("Agreement")
    expect(page.get_by_role("button", name="Reconcile")).to_be_visible()  # it comes with the figures
    photograph(page, "pictures/coders-agreement.png")

    researcher.press("Reconcile")
    page.get_by_role("row").get_by_role("link", name="Reconcile").first.click()
    wait_for_picture(page)
    researcher.press("Next disagreement")
    researcher.press("Pause")
    wait_for_picture(page)
    photograph(page, "pictures/coders-reconcile.png")
    researcher.press("A")
    expect(page.locator("[data-part=save-state]")).to_have_text("Saved")
    page.get_by_role("link", name="All videos to reconcile").click()

    researcher.open("Analyse")
    page.get_by_label("Compare by").select_option(label="Condition")
    researcher.press("Show")
    photograph(page, "pictures/coders-analyse.png")

    researcher.open("Report")
    expect(page.get_by_text("Cohen’s kappa").first).to_be_visible()


def code_half_a_video(tab: Page) -> None:
    walk, seen = begin(tab)
    keys = {"walking": "w", "waiting": "a", "handling": "h", "glance": "g"}
    for mark in sorted(activity_marks(walk, CODERS[0], seen), key=lambda mark: mark["start_ms"]):
        if mark["start_ms"] < 0.6 * seen.end_ms:
            show_frame_at(tab, mark["start_ms"])
            tab.keyboard.press(keys[mark["label"]])
    show_frame_at(tab, round(0.62 * seen.end_ms))
    photograph_editor(tab, "pictures/coders-editor.png")


# The simulated people

Marks = list[dict[str, Any]]


def engagement_marks(walk: Walk, person: Person, seen: Interval) -> Marks:
    marks = view(walk, person, seen).marks
    return [
        {"start_ms": mark.start_ms, "end_ms": mark.end_ms, "answers": dict(mark.answers)} for mark in marks
    ]


def activity_marks(walk: Walk, person: Person, seen: Interval) -> Marks:
    from annotator.demo.coders import code

    return [{**mark, "answers": {}} for mark in code(walk, person, seen)]


def walk_of(task: Mapping[str, Any]) -> tuple[Walk, Interval]:
    """The walk that an editor shows, and the stretch of it. Annotators' pages do not name the video."""
    from annotator.work.models import Assignment

    assignment = Assignment.objects.get(pk=task["url"].split("/")[-2])
    return next(walk for walk in WALKS if walk.name in assignment.video.name), assignment.seen


def submit_all(link: str, person: Person, marks_for: Callable[[Walk, Person, Interval], Marks]) -> None:
    """Does all of one person's work, by the requests that the editor would send."""
    from tests.support.editor import Tab

    _, host, path, *_ = urlsplit(link)
    while True:
        tab = Tab(path, HTTP_HOST=host)
        if listed := re.search(rf'href="({path}list/\d+/)"', tab.page.text):  # a coder chooses from a list
            tab = Tab(listed[1], HTTP_HOST=host)
        if not tab.task:
            return
        walk, seen = walk_of(tab.task)
        marks = [mark | {"id": str(number)} for number, mark in enumerate(marks_for(walk, person, seen))]
        answer = tab.submit(marks, active_ms=3 * seen.length_ms)
        assert answer.status_code == 200, answer.text


# The browser


def press(page: Page, button: str) -> None:
    """Presses the first button whose name begins with these words."""
    page.get_by_role("button", name=re.compile(rf"^{button}\b")).first.click()
    page.wait_for_load_state()


def begin(tab: Page) -> tuple[Walk, Interval]:
    from tests.support.editor import page_data

    press(tab, "Begin")
    wait_for_picture(tab)
    return walk_of(page_data(tab.content())["task"])


def clearest_act(walk: Walk) -> Act:
    """If the wearer picks anything up, that makes the best picture."""
    return max(walk.engaged, key=lambda act: (act.doing is Doing.HANDLE, act.start_ms))


def middle_ms(act: Act) -> int:
    return (act.start_ms + act.end_ms) // 2


def show_frame_at(page: Page, time_ms: int) -> None:
    wait_for_picture(page)
    page.locator("[data-part=slider]").fill(str(round(time_ms * 15 / 1000)))
    wait_for_picture(page)


def wait_for_picture(page: Page) -> None:
    from tests.support.editor import EditorPage

    EditorPage(page).ready()


def photograph_editor(tab: Page, name: str) -> None:
    expect(tab.locator("[data-part=save-state]")).to_have_text("Saved")
    photograph(tab, name)
    tab.close()


def photograph(page: Page, name: str, part: Locator | None = None, height: int = WINDOW["height"]) -> None:
    """Saves the top of the page, or one part of it with a margin."""
    page.mouse.move(0, 0)
    page.wait_for_timeout(2000)  # thumbnails load and are drawn after the page itself
    top = {"x": 0, "y": 0, "width": WINDOW["width"], "height": height}
    png = part.screenshot() if part else page.screenshot(full_page=True, clip=top)
    picture = ImageOps.expand(Image.open(BytesIO(png)).convert("RGB"), 16 if part else 0, "white")
    (DOCS / name).parent.mkdir(exist_ok=True)
    with_256_colours(picture).save(DOCS / name, optimize=True)
    click.echo(f"docs/{name}")


def with_256_colours(picture: Image.Image) -> Image.Image:
    """This makes the file much smaller. The commonest colours stay exact, or pale panels would turn white."""
    exact = [colour for _, colour in sorted(picture.getcolors(2**24), reverse=True)[:16]]
    reduced = picture.quantize(256 - len(exact), Image.Quantize.FASTOCTREE)
    pixels, indices, palette = np.asarray(picture), np.array(reduced), reduced.getpalette()
    for colour in exact:
        indices[(pixels == colour).all(axis=2)] = len(palette) // 3
        palette += colour
    result = Image.fromarray(indices)
    result.putpalette(palette)
    return result


def filmed_walks(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for walk in WALKS:
        path = folder / f"{walk.name}.mp4"
        if not path.exists():
            film(walk, path, (480, 360) if walk is SHOWN else (320, 240))
        yield path


@contextmanager
def signed_in_researcher(folder: Path, videos: Sequence[Path]) -> Iterator[Researcher]:
    """On a new installation, which this process can also reach through Django."""
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"  # Playwright keeps an event loop in this thread
    chromium = chromium_path()
    expect.set_options(timeout=PATIENCE_MS)
    with Installation(folder) as installation, sync_playwright() as playwright:
        token = installation.start().sign_up().headers["Authorization"].removeprefix("Bearer ")
        open_installation(folder / "data")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        context = browser.new_context(viewport=WINDOW)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("dialog", lambda question: question.accept())
        installation.sign_in(page)
        yield Researcher(page, installation.url, linger.Client(installation.url, token), videos)


STUDIES = {"crowd": first_study_with_a_crowd, "coders": first_study_with_coders}


@click.command(help=__doc__)
@click.argument("studies", nargs=-1, type=click.Choice(list(STUDIES)))
@click.option("--videos", type=Path, help="Keep the simulated videos here, so that the next run is quicker.")
def main(studies: Sequence[str], videos: Path | None) -> None:
    with TemporaryDirectory() as temporary:
        files = list(filmed_walks(videos or Path(temporary) / "videos"))
        with signed_in_researcher(Path(temporary) / "installation", files) as researcher:
            for name in studies or STUDIES:
                STUDIES[name](researcher)


if __name__ == "__main__":
    main()
