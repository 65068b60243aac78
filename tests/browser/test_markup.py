"""Markup in people's text, on the pages whose scripts draw that text, and in the files that they save."""

from xml.etree import ElementTree

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.work.tokens import ticket_path
from tests.support.editor import EditorPage
from tests.support.furnished import ELEMENT, furnish, hostile

# An element that a script adds and takes away again counts too.
WATCH = """new MutationObserver(() => {
  if (document.querySelector("[onerror], a[href^=javascript]")) throw new Error("Markup came alive");
}).observe(document, { childList: true, subtree: true });"""


@pytest.mark.usefixtures("owner")  # this fixture deletes the stored files afterwards
def test_markup_stays_text(live, new_page, tmp_path):
    made = furnish()
    study, video = made.study.pk, made.video.pk
    page = new_page(made.owner)
    page.add_init_script(WATCH)
    editor = EditorPage(page)

    def visit(path, text):
        page.goto(live + path)
        editor.ready()
        expect(page.locator("body")).to_contain_text(text)

    visit(ticket_path(made.annotator), hostile("a draft"))
    editor.cards.first.click()
    expect(editor.part("questions")).to_contain_text(hostile("kind?"))
    visit(reverse("correct", args=[study, video]), hostile("a spoon"))
    visit(reverse("crowd:judge", args=[study, made.submission.key]), ELEMENT)
    visit(reverse("timeline", args=[study, video]), hostile("home"))

    page.wait_for_selector("[data-part=row-choices] label", state="attached")
    with page.expect_download() as download:
        editor.button("Save as SVG").click()
    svg = ElementTree.parse(download.value.path()).getroot()
    assert not any("onerror" in node.attrib or node.tag.endswith("script") for node in svg.iter())
    top = next(row for row in svg if "".join(row.itertext()) == "Corrected").get("y")
    canvas = editor.part("canvas")
    canvas.hover(position={"x": 0.3 * canvas.bounding_box()["width"], "y": float(top) + 8})
    expect(editor.part("tip")).to_contain_text(ELEMENT)

    report = tmp_path / "report.html"
    report.write_bytes(made.owner.get(reverse("api_report", args=[study])).content)
    page.goto(report.as_uri())
    expect(page.locator("h1")).to_contain_text(made.study.name)
