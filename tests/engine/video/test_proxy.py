import gc
import json

import av
import cv2
import numpy as np
import pytest

from engine.chunks import plan_chunks
from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.video.cut import black_out, chunk_cutter, cut_chunk
from engine.video.encode import VideoWriter
from engine.video.proxy import make_proxy
from engine.video.thumbnails import make_thumbnails
from tests.support.videos import number_of, numbered, numbers_in, write_video


def tiles_of(thumbnails):
    sheets = np.array([cv2.imread(str(sheet)) for sheet in thumbnails.sheets])
    grid = sheets.reshape(-1, thumbnails.height, thumbnails.columns, thumbnails.width, 3)
    return grid.swapaxes(1, 2).reshape(-1, thumbnails.height, thumbnails.width, 3)


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """7.4 s at 15 fps, from a source with a location tag."""
    folder = tmp_path_factory.mktemp("proxy")
    source = write_video(folder / "a.mp4", 7.4, prepare=lambda c, s: c.metadata.update(location="+48.8+2.3/"))
    make_proxy(source, folder / "proxy.mp4")
    return folder / "proxy.mp4"


def test_a_proxy_is_in_the_format_that_browsers_seek_exactly(tmp_path):
    source = write_video(tmp_path / "a.mkv", 2.2, 15, (802, 450), options={"preset": "ultrafast", "g": "7"})
    before = source.read_bytes()
    made = make_proxy(source, tmp_path / "proxy.mp4")
    assert (made.width, made.height, made.duration_ms) == (640, 358, 2200)
    with av.open(tmp_path / "proxy.mp4") as container:
        (stream,) = container.streams
        assert (stream.codec.name, stream.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 15)
        frames = list(container.decode(stream))
    assert [number for number, frame in enumerate(frames) if frame.key_frame] == [0, 15, 30]
    assert {frame.pict_type for frame in frames} == {1, 2}
    assert [round(frame.time * 15, 6) for frame in frames] == list(range(33))
    data = (tmp_path / "proxy.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert source.read_bytes() == before


@pytest.mark.parametrize(("codec", "pixel_format"), [("mjpeg", "yuvj420p"), ("png", "rgb24")])
def test_colours_survive_an_odd_size_and_any_range(tmp_path, codec, pixel_format):
    orange = np.full((49, 65, 3), (230, 120, 20), np.uint8)
    source = write_video(
        tmp_path / "a.mov", 0.2, size=(65, 49), draw=lambda n: orange, codec=codec, pixel_format=pixel_format
    )
    make_proxy(source, tmp_path / "proxy.mp4")
    with av.open(tmp_path / "proxy.mp4") as container:
        frame = next(container.decode()).to_ndarray(format="rgb24")
    assert frame.shape == (48, 64, 3)
    assert frame[24, 32].tolist() == pytest.approx([230, 120, 20], abs=5)


@pytest.mark.parametrize("fps", [15, 30])
def test_source_proxy_chunk_and_motion_agree_an_hour_in(tmp_path, fps):
    """A picture stalls for most of the hour, which is quick to make. Then come 3 s at 30 fps."""
    hour_ms = 3_600_000
    times_ms = [0, 33, *(hour_ms + round(n * 1000 / 30) for n in range(90))]
    source = write_video(tmp_path / "a.mkv", fps=30, size=(40, 16), times_ms=times_ms)
    made = make_proxy(source, tmp_path / "proxy.mp4", fps=fps, motion=tmp_path / "flow.npy")
    assert made.duration_ms == hour_ms + 3000

    chunk = plan_chunks(made.duration_ms, chunk_s=5, overlap_s=1)[-1]
    cut_chunk(tmp_path / "proxy.mp4", chunk, tmp_path / "chunk.mp4")
    waiting = (hour_ms - chunk.start_ms) * fps // 1000
    assert numbers_in(tmp_path / "chunk.mp4") == [1] * waiting + list(range(2, 92, 30 // fps))

    flow = np.load(tmp_path / "flow.npy", mmap_mode="r")
    assert len(flow) == 15 * 3603 - 1
    assert np.flatnonzero(flow[1:].any(axis=(1, 2, 3)))[0] + 1 == 15 * 3600 - 1


def test_a_failure_leaves_no_file_and_keeps_the_old_one(tmp_path):
    source, destination = write_video(tmp_path / "a.mp4"), tmp_path / "proxy.mp4"
    destination.write_text("old")

    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_proxy(source, destination, motion=tmp_path / "flow.npy", progress=cancel)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.mp4", "proxy.mp4"]
    assert destination.read_text() == "old"


def test_a_chunk_holds_its_own_frames_and_nothing_else(proxy, tmp_path):
    chunk = tmp_path / "chunk.mp4"
    cut_chunk(proxy, Interval(2000, 5000), chunk)
    assert numbers_in(chunk) == list(range(30, 75))
    with av.open(chunk) as container:
        assert [stream.type for stream in container.streams] == ["video"]
        assert set(container.metadata) <= {"major_brand", "minor_version", "compatible_brands"}
        assert (container.start_time, container.duration, container.streams[0].frames) == (0, 3_000_000, 45)
    assert [number_of(tile) for tile in tiles_of(make_thumbnails(chunk))[:3]] == [30, 60, None]


def test_the_last_chunk_ends_with_the_last_frame(proxy, tmp_path):
    cut_chunk(proxy, Interval(6000, 7400), tmp_path / "chunk.mp4")
    assert numbers_in(tmp_path / "chunk.mp4") == list(range(90, 111))


def test_thumbnails_run_on_over_several_sheets(tmp_path):
    make_proxy(write_video(tmp_path / "a.mp4", 205, 1, (80, 32)), tmp_path / "proxy.mp4", fps=1)
    thumbnails = make_thumbnails(tmp_path / "proxy.mp4")
    assert (len(thumbnails.sheets), thumbnails.every_ms) == (2, 2000)
    assert [number_of(tile) for tile in tiles_of(thumbnails)[:103]] == list(range(0, 205, 2))


def test_private_time_is_black_to_whole_seconds_and_the_rest_is_untouched(proxy, tmp_path):
    hidden = tmp_path / "hidden.mp4"
    black_out(proxy, Intervals([(0, 10), (2500, 4001), (7100, 9000)]), hidden)
    private = {*range(15), *range(30, 75), *range(105, 111)}
    assert numbers_in(hidden) == [None if number in private else number for number in range(111)]
    with av.open(hidden) as container:
        brightest = [frame.to_ndarray(format="gray").max() for frame in container.decode()]
    assert {brightest[number] for number in private} == {0}
    assert [number_of(tile) for tile in tiles_of(make_thumbnails(hidden))[:4]] == [None, None, None, 90]


def test_a_proxy_from_another_encoder_is_blacked_out_too(tmp_path):
    with VideoWriter(tmp_path / "old.mp4", 15, crf=18) as writer:
        for number in range(45):
            writer.write(numbered(number))
    black_out(tmp_path / "old.mp4", Intervals([(1000, 2000)]), tmp_path / "new.mp4")
    assert numbers_in(tmp_path / "new.mp4") == [*range(15), *[None] * 15, *range(30, 45)]


def test_outside_awkward_videos_keep_their_length_and_shape_or_are_refused(outside_data, tmp_path):
    folder = outside_data / "awkward"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if expected["outcome"] == "refuse":
            with pytest.raises(InputError):
                make_proxy(folder / name, tmp_path / "proxy.mp4")
            continue
        made = make_proxy(folder / name, tmp_path / "proxy.mp4", longest_side=160)
        assert made.duration_ms / 1000 == pytest.approx(expected["duration"], abs=0.067)
        assert made.width / made.height == pytest.approx(expected["aspect"], rel=0.02)
        assert bool(made.warnings) == (expected["outcome"] == "accept-partial")


def test_one_cutter_cuts_chunks_that_overlap_or_lie_behind(proxy, tmp_path):
    with chunk_cutter(proxy) as cut:
        for start_s, end_s in ((0, 4), (3, 7), (1, 2)):
            cut(Interval(1000 * start_s, 1000 * end_s), tmp_path / "chunk.mp4")
            assert numbers_in(tmp_path / "chunk.mp4") == list(range(15 * start_s, 15 * end_s))


def test_thumbnails_leave_nothing_for_the_garbage_collector(proxy):
    make_thumbnails(proxy)
    gc.collect()
    make_thumbnails(proxy)
    assert gc.collect() == 0
