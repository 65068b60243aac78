import io
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from engine.errors import InputError
from engine.video import container as containers
from engine.video.decode import duration_ms, read_frames
from engine.video.source import Source
from tests.support.videos import number_of, numbered, write_video

B_FRAMES = {"preset": "veryfast", "x264-params": "bframes=3:b-adapt=0:keyint=30:scenecut=0"}


def shown(source, **options):
    return [number_of(frame) for frame in read_frames(source, **options)]


def remux(source, destination, change=lambda number, packet: None, **options):
    with av.open(source) as old, av.open(destination, "w", **options) as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for number, packet in enumerate(packet for packet in old.demux(video=0) if packet.size):
            change(number, packet)
            packet.stream = stream
            new.mux(packet)
    return destination


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "flv", "h264"])
@pytest.mark.parametrize(("source_fps", "fps"), [(30, 15), (30, 30), (60, 15)])
def test_frames_are_exact_with_b_frames_in_any_container(tmp_path, suffix, source_fps, fps):
    video = write_video(tmp_path / f"walk.{suffix}", 1, source_fps, (80, 48), options=B_FRAMES)
    assert shown(video, fps=fps) == list(range(0, source_fps, source_fps // fps))


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("a.webm", "libvpx", "yuv420p"),
        ("a.mpg", "mpeg2video", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj422p"),
        ("a.mov", "prores", "yuv422p10le"),
        ("a.mov", "png", "rgb24"),
        ("a.mkv", "ffv1", "gray"),
    ],
)
def test_other_codecs_are_read(tmp_path, name, codec, pixel_format):
    video = write_video(tmp_path / name, 0.6, 30, codec=codec, pixel_format=pixel_format)
    assert shown(video) == list(range(0, 18, 2))


def test_without_a_rate_the_frames_are_the_sources_own(tmp_path):
    assert shown(write_video(tmp_path / "a.mp4", times_ms=[0, 10, 20, 900]), fps=None) == [0, 1, 2, 3]


def test_ntsc_rates_show_the_nearest_picture(tmp_path):
    video = write_video(tmp_path / "a.mp4", 40, Fraction(30000, 1001), (40, 16), options=B_FRAMES)
    for frame, number in enumerate(shown(video)):
        assert abs(number * 1001 / 30 - frame * 1000 / 15) <= 16.72


def test_a_gap_holds_the_earlier_picture(tmp_path):
    video = write_video(tmp_path / "a.mkv", times_ms=[0, 67, 133, 1000, 1067])
    assert shown(video) == [0, 1, *[2] * 13, 3, 4]


def test_a_slow_source_repeats_pictures(tmp_path):
    assert shown(write_video(tmp_path / "a.mp4", 0.6, 5)) == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_jitter_neither_drops_nor_doubles_pictures(tmp_path):
    times = [0, *(round(n * 1000 / 15) + (-1) ** n * 9 for n in range(1, 21))]
    assert shown(write_video(tmp_path / "a.mkv", times_ms=times))[:21] == list(range(21))


def test_time_starts_at_the_first_picture(tmp_path):
    assert shown(write_video(tmp_path / "a.mkv", times_ms=[7000, 7067, 7133])) == [0, 1, 2]


def test_pictures_hidden_by_an_edit_list_stay_hidden(tmp_path):
    def earlier(number, packet):
        packet.pts, packet.dts = (t - round(0.4 / packet.time_base) for t in (packet.pts, packet.dts))

    video = remux(write_video(tmp_path / "a.mp4", options=B_FRAMES), tmp_path / "trimmed.mp4", earlier)
    assert shown(video) == list(range(6, 30))
    assert duration_ms(video) == 1600


def test_a_clock_that_wraps_runs_on(tmp_path):
    def near_the_end(number, packet):
        packet.pts, packet.dts = packet.pts + 2**33 - 200_000, packet.dts + 2**33 - 200_000

    video = remux(write_video(tmp_path / "a.ts", 4, options=B_FRAMES), tmp_path / "b.ts", near_the_end)
    assert shown(video) == list(range(60))


def test_files_joined_end_to_end_play_in_turn_even_if_the_size_changes(tmp_path):
    parts = [((160, 120), 0), ((320, 240), 30), ((120, 120), 60)]
    joined = tmp_path / "joined.ts"
    joined.write_bytes(
        b"".join(
            write_video(tmp_path / "part.ts", 2, 15, size, first=first, options=B_FRAMES).read_bytes()
            for size, first in parts
        )
    )
    frames = list(read_frames(joined))
    assert {frame.shape for frame in frames} == {(120, 160, 3)}
    assert [number_of(frame) for frame in frames[:60]] == list(range(60))
    assert [number_of(frame[:, 20:140]) for frame in frames[60:]] == list(range(60, 90))
    assert frames[-1][:, :18].max() < 8


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_every_rotation_and_mirror_is_undone(tmp_path, turns, mirrored):
    def stored(number):
        picture = numbered(number + 5)
        return np.rot90(picture[:, ::-1] if mirrored else picture, -turns)

    video = write_video(
        tmp_path / "a.mov",
        0.2,
        size=stored(0).shape[1::-1],
        draw=stored,
        prepare=lambda container, stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    frames = list(read_frames(video))
    assert frames[0].shape == (120, 160, 3)
    assert [number_of(frame) for frame in frames] == [5, 6, 7]


def test_wide_pixels_are_made_square(tmp_path):
    video = write_video(tmp_path / "a.mp4", 0.2, options={"x264-params": "sar=4/3"})
    assert next(read_frames(video)).shape == (120, 213, 3)


@pytest.mark.parametrize("order", ["tff", "bff"])
def test_interlaced_video_shows_the_earlier_field_alone(tmp_path, order):
    def woven(number):
        picture = numbered(2 * number)
        later = slice(order == "tff", None, 2)
        picture[later] = numbered(2 * number + 1)[later]
        return picture

    video = write_video(tmp_path / "a.ts", 0.4, draw=woven, options={"flags": "+ildct"}, field_order=order)
    assert shown(video) == [0, 2, 4, 6, 8, 10]


def test_hdr_is_mapped_to_standard_range(tmp_path):
    def tag_as_pq(container, stream):
        context = stream.codec_context
        context.color_trc, context.color_primaries, context.colorspace = 16, 9, 9

    def paper_white_and_shade(number):
        return np.dstack([np.repeat([[148, 75]], 32, 1).repeat(48, 0).astype(np.uint8)] * 3)

    video = write_video(
        tmp_path / "a.mp4",
        0.2,
        size=(64, 48),
        draw=paper_white_and_shade,
        pixel_format="yuv420p10le",
        prepare=tag_as_pq,
    )
    frame = next(read_frames(video))
    assert frame[24, 8, 1] > 180  # shown as stored, this white would be a dull 148
    assert frame[24, 56, 1] < 90


def test_sizes_are_reduced_but_never_enlarged(tmp_path):
    video = write_video(tmp_path / "a.mp4", 0.2)
    assert next(read_frames(video, longest_side=80)).shape == (60, 80, 3)
    assert next(read_frames(video, longest_side=640)).shape == (120, 160, 3)
    assert next(read_frames(video, size=(33, 77), pixel_format="gray")).shape == (77, 33)


def test_tags_need_not_be_utf8(tmp_path):
    video = write_video(tmp_path / "a.mkv", 0.2, prepare=lambda c, s: c.metadata.update(title="cafXX"))
    video.write_bytes(video.read_bytes().replace(b"cafXX", b"caf\xe9\xff"))
    assert shown(video) == [0, 1, 2]


def test_a_pipe_is_read_without_waiting_for_its_end(tmp_path):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    noise = np.random.default_rng(0)
    video = write_video(tmp_path / "a.ts", 4, draw=lambda n: noise.integers(0, 255, (120, 160, 3), np.uint8))
    pipe = Pipe(video.read_bytes())
    frames = read_frames(pipe)
    next(frames)
    assert pipe.tell() < video.stat().st_size / 3
    assert len(list(frames)) == 59


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_cut_off_file_keeps_what_it_holds_and_says_what_is_missing(tmp_path, caplog, suffix):
    index_first = {"movflags": "faststart"} if suffix == "mp4" else {}
    video = write_video(tmp_path / f"a.{suffix}", 10, container_options=index_first)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 6 // 10])
    numbers = shown(video)[:-1]
    assert len(numbers) > 30
    assert numbers == list(range(len(numbers)))
    assert f"{10 - (len(numbers) + 1) / 15:.1f} s that its header promises are missing" in caplog.text


def test_time_stays_right_after_a_damaged_packet(tmp_path, caplog):
    video = write_video(tmp_path / "a.mp4", 6)
    with av.open(video) as container:
        position = [packet.pos for packet in container.demux()][40]
    data = bytearray(video.read_bytes())
    data[position : position + 4] = struct.pack(">I", 2**30)
    video.write_bytes(data)
    numbers = shown(video)
    assert numbers[:40] == list(range(40))
    assert numbers[60:] == list(range(60, 90))
    assert "is damaged near" in caplog.text


def test_a_sound_file_gives_no_warning(tmp_path, caplog):
    for suffix in ("mp4", "mkv", "ts", "avi"):
        shown(write_video(tmp_path / f"a.{suffix}", options=B_FRAMES))
    assert caplog.text == ""


def sound_with_cover(path):
    with av.open(path, "w") as container:
        sound, cover = container.add_stream("aac", 8000, layout="mono"), container.add_stream("png")
        cover.width, cover.height, cover.pix_fmt = 160, 120, "rgb24"
        cover.disposition = av.stream.Disposition.attached_pic.value
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(cover.encode(av.VideoFrame.from_ndarray(numbered(1))) + cover.encode(None))
        container.mux(sound.encode(silence) + sound.encode(None))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("<html>Not found</html>"), "is not a video"),
        (lambda path: path.write_bytes(write_video(path).read_bytes()[:2000]), "lacks its index"),
        (sound_with_cover, "has no moving picture"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, make, cause):
    make(tmp_path / "walk.mp4")
    with pytest.raises(InputError, match=f"walk.mp4 {cause}"):
        shown(tmp_path / "walk.mp4")


@pytest.mark.parametrize("suffix", ["mp4", "m3u8"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_cannot_lead_the_decoder_to_another_file(tmp_path, playlist, suffix):
    write_video(tmp_path / "other.ts", 0.2)
    (tmp_path / f"walk.{suffix}").write_text(playlist)
    with pytest.raises(InputError, match="is not a video"):
        shown(tmp_path / f"walk.{suffix}")


def test_a_name_is_never_taken_for_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video = write_video(tmp_path / "a.mp4", 0.2).rename("concat:10%d.mp4")
    assert shown(video) == [0, 1, 2]


def test_too_large_a_picture_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "MAX_PIXELS", 10_000)
    with pytest.raises(InputError, match="160x120, over the limit"):
        shown(write_video(tmp_path / "a.mp4", 0.2))


def test_a_gap_longer_than_the_header_allows_is_closed(tmp_path):
    times_ms = [0, 67, 133, 900, 967, 1033]
    path = write_video(tmp_path / "a.mp4", times_ms=times_ms, container_options={"use_editlist": "0"})
    data = bytearray(path.read_bytes())
    data[data.index(b"stts") + 32] = 7  # the third picture's length becomes two hours
    path.write_bytes(data)
    assert shown(path) == [0, 1, 2, 3, 4, 5]
    assert duration_ms(path) == pytest.approx(400, abs=5)


def test_a_picture_that_is_held_for_minutes_is_reported(tmp_path, caplog):
    assert shown(write_video(tmp_path / "a.mkv", times_ms=[0, 67, 120_000]), fps=None) == [0, 1, 2]
    assert "shows one picture for 120 s" in caplog.text


def test_a_clock_that_runs_for_days_is_refused(tmp_path):
    with pytest.raises(InputError, match="lasts over 48 hours"):
        shown(write_video(tmp_path / "a.mkv", times_ms=[0, 67, 49 * 3_600_000]))


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_a_video_of_days_is_refused_before_any_of_it_is_decoded(tmp_path, name):
    video = write_video(tmp_path / name, times_ms=[hour * 3_600_000 for hour in range(52)])
    with pytest.raises(InputError, match="lasts over 48 hours"):
        Source(video)


def test_a_header_that_only_claims_days_is_not_believed(tmp_path):
    video = write_video(tmp_path / "a.mkv", 0.2)
    video.write_bytes(video.read_bytes().replace(b"00:00:00.2", b"99:00:00.2"))
    assert shown(video) == [0, 1, 2]
