"""The scheme's editor in Settings."""

import json

import pytest
from playwright.sync_api import expect

from annotator.studies.models import Study
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from tests.support.cast import video_rows
from tests.support.editor import Tab, mark
from tests.support.schemes import set_scheme


@pytest.fixture
def settings_page(live, new_page, owner, study):
    def visit():
        page = new_page(owner)
        page.goto(f"{live}/studies/{study.pk}/settings/")
        return page

    return visit


def save(page, study):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    return study.read_scheme()


def test_a_scheme_is_typed_without_leaving_the_keyboard(settings_page, study):
    page = settings_page()
    expect(page.get_by_label("Key", exact=True)).to_be_hidden()  # one label needs none
    page.get_by_label("Name of the label").fill("walk")
    page.get_by_role("button", name="Add a label").click()
    page.keyboard.type("wait\nnod\n")
    page.get_by_label("Kind").nth(2).select_option("point")
    page.get_by_role("button", name="Put all states in one group").click()
    page.get_by_label("Key", exact=True).nth(2).fill("w")
    expect(page.get_by_text("“wait” has the key w too.")).to_be_visible()
    page.get_by_label("Key", exact=True).nth(2).fill("1")
    page.get_by_role("button", name="Move up").nth(2).click()

    assert [(label.key, label.kind, label.group, label.hotkey) for label in save(page, study)] == [
        ("walk", "state", "activity", "e"),
        ("nod", "point", "", "1"),
        ("wait", "state", "activity", "w"),
    ]


def test_enter_goes_on_from_the_first_label_of_an_empty_scheme(live, new_page, owner):
    page = new_page(owner)
    page.goto(live)
    page.locator("[name=name]").fill("Mice")
    page.locator("[name=start]").select_option("empty")
    page.get_by_role("button", name="Create study").click()
    page.get_by_role("link", name="Settings", exact=True).click()
    page.get_by_role("button", name="Add a label").click()
    page.keyboard.type("walk\nrest")
    assert [label.name for label in save(page, Study.objects.get(name="Mice"))] == ["walk", "rest"]


def test_typing_over_a_label_in_use_can_make_a_new_one_with_new_columns(settings_page, study):
    video_rows(study)
    Tab(ticket_path(admit(study))).finish([mark(1000, 3000)])
    page = settings_page()
    page.get_by_label("Question", exact=True).first.fill("Which dish?")
    page.get_by_label("Name of the label").fill("cooking")
    page.get_by_role("button", name="make it a new label").click()

    old, new = save(page, study)
    assert (old.name, old.retired, old.questions[0]["key"]) == ("engaged", True, "touched")
    assert (new.name, new.retired, new.questions[0]["key"]) == ("cooking", False, "which_dish")


def test_a_loaded_file_replaces_the_preset_and_survives_a_refused_save(settings_page, study):
    page = settings_page()
    scheme = {"format": "linger-scheme-1", "labels": [{"name": f"act {number}"} for number in range(100)]}
    page.get_by_text("Load labels from").click()
    page.get_by_label("A BORIS project").set_input_files(
        {"name": "acts.json", "mimeType": "application/json", "buffer": json.dumps(scheme).encode()}
    )
    expect(page.get_by_text("100 labels loaded")).to_be_visible()
    expect(page.get_by_label("Instructions")).to_be_empty()
    page.get_by_label("Overlap").fill("170")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("half a chunk")
    page.get_by_label("Overlap").fill("10")

    assert save(page, study).keys == [f"act_{number}" for number in range(100)]


def test_a_question_is_shared_and_a_label_merged(settings_page, study):
    set_scheme(study, "stroll", "walk", "sit")
    page = settings_page()
    page.get_by_role("button", name="Details").first.click()
    page.get_by_role("button", name="Add a question").click()
    page.get_by_label("Choices").fill("Ann\nBo")
    expect(page.get_by_text("Choices need a question")).to_be_visible()
    page.get_by_label("Question", exact=True).fill("Who?")
    page.get_by_role("button", name="Ask it of every label").click()
    page.get_by_label("Merge it into").first.select_option("walk")

    who = {"key": "who", "text": "Who?", "choices": ["Ann", "Bo"], "optional": False}
    assert {label.key: label.questions for label in save(page, study)} == {"walk": [who], "sit": [who]}
