from playwright.sync_api import expect

from annotator.results.truth.queries import current_truth
from annotator.studies.videos.library import add_video
from annotator.work.coding import roster
from annotator.work.tokens import ticket_path
from tests.support.cast import run_jobs
from tests.support.checking import set_checking
from tests.support.editor import EditorPage
from tests.support.results import predict
from tests.support.videos import write_video
from tests.support.viewings import seconds


def test_a_coder_accepts_fixes_goes_back_and_marks_blind(live, new_page, owner, study, tmp_path):
    video, _ = add_video(study, write_video(tmp_path / "walk.mp4", 40), released=True)
    run_jobs()
    video.refresh_from_db()
    row, scores = predict(video, (3, 13), (20, 24), basis="unseen"), bytearray(40)
    scores[2:6], scores[12:15], scores[22:24] = [128] * 4, [100] * 3, [80] * 2
    row.scores = bytes(scores)
    row.save()
    set_checking(owner, study, running=True)
    [coder], page = roster.add_coders(study, ["Cody"]), new_page()
    editor = EditorPage(page)
    page.goto(live + ticket_path(coder.tickets.get()))
    editor.button("Check").click()

    def shows(first_s, last_s):
        """The stretch plays, with a second of context."""
        expect(editor.button("Pause")).to_be_visible()
        assert 15 * (first_s - 1) <= editor.frame <= 15 * (last_s + 1)

    shows(2, 6)
    page.route("**/check/[0-9]*", lambda route: route.abort(), times=1)
    editor.press("Enter")
    shows(12, 15)
    editor.press("Delete", "Enter")
    shows(22, 24)
    editor.press("b")
    shows(12, 15)
    editor.press("Space")
    editor.seek(15 * 11)  # in the context, which counts as the stretch's start
    editor.press("s", "Enter", "Enter")
    editor.saved()
    expect(page.get_by_text("drawn at random to measure the model")).to_be_visible()
    expect(editor.cards).to_have_count(0)
    editor.press("Enter")
    expect(editor.part("notice")).to_contain_text("Nothing is marked")
    editor.press("Enter")
    expect(editor.part("tally")).to_contain_text("4 done")
    editor.saved()
    truth = current_truth([video])[video.pk]["engaged"]
    assert seconds(truth.track.marked) == [(3, 6), (12, 15), (22, 24)]
    assert truth.layers.keys() == {"checked", "blind"}

    page = new_page(owner)
    page.goto(f"{live}/studies/{study.pk}/timelines/{video.pk}/")
    expect(page.locator("body")).to_contain_text("Made by")
