from dataclasses import replace

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.results.truth.queries import current_truth, stored_agreement
from annotator.studies.videos.library import add_video
from tests.support.cast import run_jobs, video_rows
from tests.support.editor import EditorPage
from tests.support.marking import code, submit
from tests.support.schemes import WALKS, set_scheme
from tests.support.videos import write_video


@pytest.fixture
def video(live, study, tmp_path):
    """The labels' keys are the letters that reconciling uses too."""
    set_scheme(study, *(replace(spec, hotkey=key) for spec, key in zip(WALKS, "wuib", strict=True)))
    video, _ = add_video(study, write_video(tmp_path / "walk.mp4", 24), released=True)
    run_jobs()
    video.refresh_from_db()
    code(video, "ana", ("walking", 0, 4), ("waiting", 4, 10), ("glance", 12), ("handling", 20, 22))
    code(video, "ben", ("walking", 0, 7), ("waiting", 7, 10.4), ("handling", 15, 17))
    run_jobs()
    return video


def test_disagreements_are_settled_by_key_or_touch_and_stay_so(live, new_page, owner, study, video):
    before = stored_agreement(study)
    page = new_page(owner, has_touch=True)
    page.goto(live + reverse("agreement", args=[study.pk]))
    page.get_by_role("button", name="Reconcile").click()
    page.get_by_role("link", name="Reconcile").click()
    editor = EditorPage(page).ready()
    remaining = editor.part("remaining")
    expect(remaining).to_have_text("4 of 4 disagreements left")

    editor.press("Shift+W")
    expect(editor.part("dispute")).to_have_text("activity, 0:04.0 to 0:07.0")
    expect(editor.button("Pause")).to_be_visible()
    expect(editor.button("Both")).to_be_disabled()
    editor.press("Shift+I", "Shift+Y", "Control+z")
    expect(remaining).to_have_text("3 of 4 disagreements left")
    editor.button("A · ana: glance").tap()
    editor.saved()

    page.reload()
    expect(remaining).to_have_text("2 of 4 disagreements left")
    editor.ready().button("Next disagreement").tap()
    page.set_viewport_size({"width": 390, "height": 844})
    for shown in (editor.part("video"), editor.button("Both")):
        expect(shown).to_be_in_viewport(ratio=0.99)
    editor.button("Both").tap()
    editor.button("Neither").tap()
    expect(remaining).to_have_text("0 of 4 disagreements left")
    editor.saved()

    run_jobs()
    truth = {
        key: [mark[:2] for mark in result.events] for key, result in current_truth([video])[video.pk].items()
    }
    assert truth.pop("waiting")[0][0] == 7000
    assert truth == {"walking": [(0, 7000)], "handling": [(15_000, 17_000)], "glance": [(12_000, 12_000)]}
    assert stored_agreement(study) == before
    page.get_by_role("link", name="All videos to reconcile").click()
    expect(page.get_by_role("row", name="walk")).to_contain_text("None")


def test_the_way_to_reconcile_appears_when_the_figures_arrive(live, new_page, owner, study):
    video = video_rows(study)
    submit(video, "ana", (1, 6))
    submit(video, "ben", (3, 9))
    page = new_page(owner)
    page.goto(live + reverse("agreement", args=[study.pk]))
    expect(page.get_by_text("not in these figures yet")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("button", name="Reconcile")).to_be_visible(timeout=15_000)


def test_with_one_label_the_keys_need_no_shift_and_a_hand_edit_can_stand(
    live, new_page, owner, study, tmp_path
):
    video, _ = add_video(study, write_video(tmp_path / "walk.mp4", 24), released=True)
    run_jobs()
    video.refresh_from_db()
    submit(video, "ana", (1, 6), (3, 8), (18, 20))  # as a file may hold them
    submit(video, "ben")
    run_jobs()
    page = new_page(owner)
    page.goto(live + reverse("correct", args=[study.pk, video.pk]))
    editor = EditorPage(page).ready()
    editor.press("w", "u", "y", "q")
    expect(editor.part("dispute")).to_have_text("engaged, 0:18.0 to 0:20.0 (settled)")
    editor.press("Control+z", "Space")
    expect(editor.part("remaining")).to_have_text("1 of 2 disagreements left")
    editor.press("g", ";")  # its start, one frame earlier
    expect(editor.part("remaining")).to_have_text("0 of 2 disagreements left")
    editor.saved()
    marked = current_truth([video])[video.pk]["engaged"].track.marked
    assert list(marked) == [(1000, 8000), (17_933, 20_000)]
