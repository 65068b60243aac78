from playwright.sync_api import expect

from annotator.work import people
from engine.marks import Mark
from tests.support.cast import run_jobs, video_rows
from tests.support.downloads import all_files_large
from tests.support.marking import record


def test_a_large_export_downloads_by_itself_even_in_a_hidden_tab(live, new_page, viewer, study):
    record(people.admit(study, "Ann").annotator, video_rows(study), [Mark(1000, 5000)])
    page = new_page(viewer)
    page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    page.goto(f"{live}/studies/{study.pk}/files/")
    with all_files_large():
        page.get_by_role("button", name="Marks as CSV").click()
        expect(page.get_by_text("Waiting", exact=True)).to_be_visible()
    with page.expect_download() as download:
        run_jobs()
    assert ",1.0,5.0" in download.value.path().read_text()
    expect(page.get_by_role("button", name="Download")).to_be_visible()
