from annotator.work.models import Assignment
from tests.support.cast import video_rows
from tests.support.schemes import WALKS, set_scheme

PHONE = {"width": 390, "height": 720}
TABLE = (
    b"video,coder,start,end,behavior\nwalk,ann,1,2,stroll\nwalk,ann,3,3,sneeze\nthe shop,ben,4,9,waiting\n"
)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_import_and_an_export_on_a_phone(live, new_page, study, owner):
    set_scheme(study, *WALKS)
    video_rows(study, "walk.mp4"), video_rows(study, "mall.mp4")
    page = new_page(owner, viewport=PHONE)
    page.goto(f"{live}/studies/{study.pk}/files/")
    page.get_by_label("Files of marks").set_input_files(
        {"name": "lab.csv", "mimeType": "text/csv", "buffer": TABLE}
    )
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("The label that stroll stands for").select_option("walking")
    assert fits(page)
    page.get_by_label("The video that the shop stands for").fill("mall.mp4")
    page.keyboard.press("Enter")
    page.get_by_text("2 intervals and 1 point").wait_for()
    page.get_by_role("button", name="Import", exact=True).click()

    with page.expect_download() as download:
        page.get_by_role("button", name="Marks as BORIS").click()
    assert fits(page)
    assert download.value.suggested_filename == "walks-marks-boris.csv"
    labels = [mark["label"] for row in Assignment.objects.order_by("pk") for mark in row.marks]
    assert labels == ["walking", "sneeze", "waiting"]
