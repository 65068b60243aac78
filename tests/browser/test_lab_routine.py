"""A lab's routine through the pages, from a new study to its table: two coders and five behaviours."""

import csv
import re
from collections import Counter

from playwright.sync_api import expect

from tests.support.cast import run_jobs
from tests.support.editor import EditorPage
from tests.support.videos import numbered, write_video

SIZE = (80, 60)
KEYS = {"walk": "w", "rest": "r", "groom": "g", "sniff": "s", "jump": "j"}
VIDEOS = {"drug-1.mp4": "drug", "drug-2.mp4": "drug", "saline-1.mp4": "saline"}
PRESSES = [(0, "w"), (2, "r"), (4, "g"), (7, "g"), (1, "s"), (3, "s"), (5, "j")]


def go(page, section):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=section, exact=True).click()
    page.wait_for_load_state()  # so that its scripts are listening


def press(page, button):
    page.get_by_role("button", name=button, exact=True).first.click()


def design_the_study(page):
    page.locator("[name=name]").fill("Open field")
    press(page, "Create study")
    go(page, "Settings")
    page.get_by_label("Name of the label").fill("walk")
    for _ in range(3):  # the preset's
        page.get_by_role("button", name="Remove the question").first.click()
    press(page, "Add a label")
    page.keyboard.type("rest\ngroom")
    press(page, "Put all states in one group")
    press(page, "Add a label")
    page.keyboard.type("sniff\njump")
    page.get_by_label("Kind").nth(4).select_option("point")
    page.get_by_label("Exclusive group").nth(3).fill("")
    for number, key in enumerate(KEYS.values()):
        page.get_by_label("Key", exact=True).nth(number).fill(key)
    page.get_by_label("Instructions").fill("Mark what the mouse does.")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()


def add_and_describe_videos(page, folder):
    go(page, "Videos")
    films = [
        write_video(folder / name, 8, 2, SIZE, draw=lambda n, first=100 * place: numbered(first + n, SIZE))
        for place, name in enumerate(VIDEOS)
    ]
    page.locator("[data-part=files]").set_input_files(films)
    expect(page.get_by_text("Checking the file")).to_have_count(len(films), timeout=15_000)
    run_jobs()
    (folder / "videos.csv").write_text("video,condition\ndrug-1,drug\ndrug-2,drug\nsaline-1,\n")
    page.get_by_text("Describe the videos").click()
    page.get_by_label("From a table").set_input_files(folder / "videos.csv")
    with page.expect_navigation():
        press(page, "Read the table")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_label("Condition of saline-1.mp4").fill("saline")
        page.keyboard.press("Enter")


def share_out(page):
    go(page, "Coders")
    page.get_by_label("Add coders, one name on each line").fill("Ann")
    press(page, "Add coders")
    press(page, "Add myself")
    expect(page.get_by_label("Balance across")).to_have_value("condition")
    press(page, "Share out")
    expect(page.get_by_text("2 of 3 have a second coder")).to_be_visible()
    page.get_by_role("button", name="Release").click()


def code_the_list(page, presses):
    expect(page.get_by_role("heading", name="Your list")).to_be_visible()
    for _ in range(page.get_by_role("button", name="Begin").count()):
        assert not re.search("drug|saline", page.content())
        press(page, "Begin")
        editor = EditorPage(page).ready()
        editor.code(*presses)
        assert not re.search("drug|saline", page.content())
        assert not editor.submit()
    expect(page.get_by_text("That is all for now")).to_be_visible()


def test_two_coders_and_five_behaviours_from_the_first_video_to_the_table(live, new_page, owner, tmp_path):
    page, ann = new_page(owner), new_page()
    page.goto(live)
    design_the_study(page)
    add_and_describe_videos(page, tmp_path)
    share_out(page)

    ann.goto(page.get_by_label("Link of Ann").input_value())
    code_the_list(ann, PRESSES[:-1])  # she misses the jump
    press(page, "Open my list")
    code_the_list(page, PRESSES)
    page.get_by_role("link", name="Back to the study").click()
    press(ann, "Reopen")
    EditorPage(ann).ready()
    press(page, "Lock all 5 submitted")
    expect(page.get_by_role("button", name="Unlock")).to_have_count(5)
    EditorPage(ann).code((6, "j"))
    expect(EditorPage(ann).part("save-state")).to_contain_text("has locked this work", timeout=15_000)
    ann.close()

    run_jobs()
    go(page, "Overview")
    expect(page.get_by_text("Complete", exact=True)).to_have_count(3)
    press(page, "Open the agreement")
    expect(page.locator(".verdict")).to_contain_text("need more double coding")
    for _ in range(2):
        go(page, "Agreement")
        press(page, "Reconcile")
        page.get_by_role("link", name="Reconcile").first.click()
        editor = EditorPage(page).ready()
        press(page, "Next disagreement")
        page.get_by_role("button", name=re.compile("^[AB] .*: jump")).click()
        expect(editor.part("remaining")).to_contain_text("0 of 1")
        editor.saved()
        page.get_by_role("link", name="All videos to reconcile").click()

    run_jobs()
    go(page, "Analyse")
    with page.expect_download() as download:
        page.get_by_role("link", name="These marks’ summary").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert Counter((row["video"], row["condition"]) for row in rows) == dict.fromkeys(VIDEOS.items(), 5)
    saline = {row["label"]: row for row in rows if row["condition"] == "saline"}
    assert [saline[label]["count"] for label in KEYS] == ["1"] * 5
    assert (float(saline["walk"]["total_s"]), float(saline["jump"]["latency_s"])) == (2, 5)
