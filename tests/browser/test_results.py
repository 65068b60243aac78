import re
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from annotator.studies.videos.library import add_video
from annotator.studies.videos.private import change_private
from tests.support.cast import run_jobs
from tests.support.editor import EditorPage
from tests.support.marking import submit
from tests.support.results import code_walk, judge, mark_up, predict
from tests.support.services import wait_for
from tests.support.videos import write_video

LABEL_PIXELS = 136
ORANGE, PINK = "#e69f00", "#cc79a7"


class ResultsPage(EditorPage):
    def open(self, url):
        self.page.goto(url)
        self.rows.first.wait_for(state="attached")
        return self.ready()

    @property
    def rows(self):
        return self.part("row-choices").locator("label")

    def saved_svg(self):
        with self.page.expect_download() as download:
            self.button("Save as SVG").click()
        return ElementTree.parse(download.value.path()).getroot()

    def point_at(self, label, share):
        """Move the mouse to a share of a row's width. The SVG, laid out like the canvas, says where."""
        top = next(box for box in self.saved_svg() if "".join(box.itertext()) == label).get("y")
        self.part("canvas").evaluate("canvas => canvas.scrollIntoView({block: 'nearest'})")
        box = self.part("canvas").bounding_box()
        self.page.mouse.move(
            box["x"] + LABEL_PIXELS + share * (box["width"] - LABEL_PIXELS), box["y"] + float(top) + 8
        )


@pytest.fixture
def unmarked(live, study, tmp_path):
    study.proxy_fps = 5
    study.save()
    video, _ = add_video(study, write_video(tmp_path / "walk.mp4", 60, fps=5), released=True)
    run_jobs()
    video.refresh_from_db()
    return video


@pytest.fixture
def video(unmarked):
    predict(mark_up(unmarked), (15, 25), (30, 40))
    return unmarked


@pytest.fixture
def url(live, video):
    return live + reverse("timeline", args=[video.study_id, video.pk])


@pytest.fixture
def results(new_page, owner):
    return ResultsPage(new_page(owner, viewport={"width": 1366, "height": 900}))


def test_a_researcher_explores_the_timeline(results, url):
    page = results.open(url).page
    model = results.part("subject").locator("option").first.inner_text()
    expect(results.rows).to_have_text(
        [
            *("Video", "Consensus", "Disagreements", model, f"{model} score", "Share of votes"),
            *("recorder-001", "ann", "bob", "cy", "Motion"),
        ]
    )
    expect(results.part("figures").locator("dd").first).to_have_text("0.750 Marking everything: 0.500")
    expect(page).to_have_url(re.compile(r"compare=model-\d+$"))

    results.point_at("bob", 35.1 / 60)
    expect(results.part("tip")).to_contain_text("The Café’s <b>menu</b>")
    page.mouse.down()
    page.mouse.up()
    assert results.pictured == 35 * 5
    expect(results.part("list").locator("[aria-current]")).to_contain_text("0:30")
    results.point_at("Share of votes", 52 / 60)
    expect(results.part("tip")).to_contain_text("1 of 3 marked this")

    for key, second, kind in (("n", 10, "Missed"), ("n", 20, "False alarm"), ("p", 10, "Missed")):
        results.press(key)
        assert results.pictured == second * 5
        expect(results.part("stop")).to_contain_text(kind)
    results.part("subject").select_option(label="Split votes")
    results.button("Next disagreement ›").click()
    assert results.pictured == 50 * 5


def test_a_scheme_is_seen_at_a_glance_and_opens_one_label(results, live, unmarked):
    video = code_walk(unmarked)
    judge(video.study, (["glance"], "event_f1", 0.1, 0.2))
    page = results.open(live + reverse("timeline", args=[video.study_id, video.pk]) + "?label=gone").page
    lanes = ["Video", "activity", "activity, predicted", "glance", "glance, predicted", "Motion"]
    expect(results.rows).to_have_text(lanes)
    expect(results.part("warnings")).to_contain_text("does not beat the trivial answer")
    svg = results.saved_svg()
    assert {label.colour for label in video.study.scheme} <= {shape.get("fill") for shape in svg.iter()}
    assert "does not beat" in " ".join(svg.itertext())
    assert not Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa"]}).violations_count
    results.press("n")
    expect(results.part("stop")).to_contain_text("False alarm “glance”: 0:20")

    results.point_at("activity", 33 / 60)
    expect(results.part("tip")).to_contain_text("waiting · Consensus")
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
    expect(results.rows.filter(has_text="ann")).to_have_count(1)
    expect(page).to_have_url(re.compile("label=waiting"))
    expect(results.part("warnings")).to_be_empty()

    results.button("‹ All labels").click()
    results.part("cards").get_by_role("button", name="glance").click()
    expect(results.part("figures")).to_contain_text("Point F1")
    results.point_at("bob", 50 / 60)
    expect(results.part("tip")).to_contain_text("0:50.0")
    results.press("]")
    expect(results.rows).to_have_text(lanes)


def test_the_address_holds_the_view(results, url):
    page = results.open(url + "?t=nonsense&from=9&to=3&compare=gone").page
    assert results.frame == 0
    results.open(url + "?compare=model-999")
    expect(results.part("model-gone")).to_be_visible()
    results.seek(100)
    results.button("Zoom in").click()
    results.part("subject").select_option(label="recorder-001")
    results.part("rows").locator("summary").click()
    page.get_by_label("Share of votes").uncheck()
    expect(page).to_have_url(re.compile(r"\?t=20&from=10&to=40&compare=recorder-recorder-001&hide=votes$"))
    page.get_by_label("Individual annotators").uncheck()
    expect(results.part("rows").locator("summary")).to_have_text("Rows (4 hidden)")
    expect(page).to_have_url(re.compile("hide=annotators"))

    assert results.open(page.url).pictured == 100
    expect(results.part("figures").locator("dd").first).to_contain_text("0.667")
    texts = list(results.saved_svg().itertext())
    assert {"Consensus", "0:30"} <= set(texts)
    assert not {"Share of votes", "ann", "0:00", "0:50"} & set(texts)


def test_the_saved_picture_has_thumbnails_errors_and_private_time(results, url, video):
    change_private(video, add=[(42_000, 48_000)])
    run_jobs()
    results.open(url)
    wait_for(lambda: results.saved_svg().findall(".//{*}image"), "the thumbnails")
    svg = results.saved_svg()
    assert all(image.get("href").startswith("data:") for image in svg.findall(".//{*}image"))
    assert {ORANGE, PINK} <= {shape.get("fill") for shape in svg.iter()}
    assert "Private" in svg.itertext()
    results.point_at("ann", 45 / 60)
    expect(results.part("tip")).to_contain_text("Private")


def test_an_open_page_follows_new_work_and_a_large_crowd_shares_rows(results, url, video):
    results.open(url)
    for number in range(42):
        start_s = 10 * (number % 6)
        submit(
            video,
            f"worker {number}",
            (start_s + 1, start_s + 9),
            start_ms=1000 * start_s,
            end_ms=1000 * (start_s + 10),
        )
    run_jobs()
    expect(results.rows.filter(has_text="Annotators, row")).to_have_count(3 + 7, timeout=20_000)
    results.point_at("Annotators, row 10", 55 / 60)
    expect(results.part("tip")).to_contain_text(re.compile(r"worker \d+.*0:51.0 – 0:59.0", re.S))


def test_a_small_timeline_and_a_search_lead_to_the_moment(results, live, video):
    page, url = results.page, live + reverse("timelines", args=[video.study_id])
    page.goto(url)
    page.locator("a[data-duration-ms]").click()
    expect(results.part("time")).to_have_text(re.compile(r"0:(29|30)"))
    page.goto(url)
    page.get_by_label("Search the descriptions").fill("собака")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Своя собака").click()
    expect(results.part("time")).to_have_text("0:50.00")


def test_the_pages_are_accessible(results, live, url, study):
    others = [live + reverse(name, args=[study.pk]) for name in ("overview", "timelines", "report")]
    results.open(url)
    for address in (None, *others):
        if address:
            results.page.goto(address)
        found = Axe().run(results.page, options={"runOnly": ["wcag2a", "wcag2aa"]})
        assert not found.violations_count, found.generate_report()
