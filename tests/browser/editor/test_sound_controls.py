from playwright.sync_api import expect

from annotator.studies.design.settings import save_design
from annotator.studies.videos.library import add_video
from annotator.work.people import admit
from annotator.work.tokens import ticket_path
from tests.support.browser import in_both_browsers
from tests.support.cast import run_jobs
from tests.support.editor import EditorPage
from tests.support.sound import Track, tone, write_video_with_sound

IS_DRAWN_JS = """([canvas, share]) => {
  const x = 80 + share * (canvas.width - 80);
  const [red, , blue] = canvas.getContext("2d").getImageData(x, 33, 1, 1).data;
  return blue - red > 100;
}"""


@in_both_browsers
def test_an_open_editor_gets_volume_and_a_waveform_when_sound_is_turned_on(live, new_page, study, tmp_path):
    add_video(
        study, write_video_with_sound(tmp_path / "walk.mp4", 4, Track(tone(within_s=[(2, 4)]))), released=True
    )
    run_jobs()
    editor = EditorPage(page := new_page()).begin(live + ticket_path(admit(study)))
    video, canvas = editor.part("video"), editor.part("canvas").element_handle()
    expect(editor.button("Mute")).to_be_hidden()
    scripts = page.evaluate("performance.getEntriesByType('resource').map(each => each.name).join()")
    assert [name in scripts for name in ("player.js", "volume.js", "waveform.js")] == [True, False, False]

    study.sound = "everyone"
    save_design(study)
    run_jobs()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # it would ask within 5 s
    expect(video).to_have_js_property("muted", False)
    assert any(page.wait_for_timeout(50) or page.evaluate(IS_DRAWN_JS, [canvas, 0.75]) for _ in range(200))
    assert not page.evaluate(IS_DRAWN_JS, [canvas, 0.25])

    editor.part("volume").fill("0.5")
    editor.ready().button("Faster").click()
    editor.button("Play").click()
    expect(editor.part("frame")).not_to_have_text("0")
    assert video.evaluate(
        "video => [video.mozHasAudio ?? video.webkitAudioDecodedByteCount > 0, video.preservesPitch]"
    ) == [True, True]
    editor.press("Control+m")
    expect(editor.button("Mute")).to_have_attribute("aria-pressed", "true")

    page.reload()
    expect(video).to_have_js_property("volume", 0.5)
    expect(video).to_have_js_property("muted", True)
