import cv2
import numpy as np
import pytest

from engine.video import motion
from engine.video.motion import cached_motion, motion_blocks, stream_motion
from engine.video.proxy import make_proxy
from tests.support.videos import write_video


def sliding(path, size, step, fps=15, frames=6):
    """A texture that moves by `step` pixels each frame."""
    noise = np.random.default_rng(1).random((size[1], size[0]), np.float32)
    layers = sum(sigma * cv2.GaussianBlur(noise - noise.mean(), (0, 0), sigma) for sigma in (2, 6, 16))
    texture = np.dstack([cv2.normalize(layers, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)] * 3)

    def draw(number):
        return np.roll(texture, (number * step[0], number * step[1]), axis=(1, 0))

    return write_video(path, frames / fps, fps, size, draw=draw)


@pytest.mark.parametrize("size", [(320, 240), (320, 180), (180, 320)])
def test_both_directions_are_in_frame_widths(tmp_path, size):
    flow = cached_motion(sliding(tmp_path / "a.mp4", size, (6, -4)))
    assert (flow.shape, flow.dtype) == ((5, 12, 16, 2), np.float32)
    assert np.median(flow, axis=(0, 1, 2)) * size[0] == pytest.approx([6, -4], abs=0.3)


def test_a_fast_head_turn_is_followed(tmp_path):
    flow = cached_motion(sliding(tmp_path / "a.mp4", (320, 240), (-48, 0)))
    assert np.median(flow, axis=(1, 2))[:, 0] == pytest.approx([-0.15] * 5, abs=0.01)


def test_motion_is_at_15_fps_and_the_same_from_every_route(tmp_path):
    video = sliding(tmp_path / "a.mkv", (320, 240), (3, 0), fps=30, frames=12)
    flow = cached_motion(video)
    assert np.median(flow[..., 0]) * 320 == pytest.approx(6, abs=0.3)
    make_proxy(video, tmp_path / "proxy.mp4", fps=10, motion=tmp_path / "flow.npy")
    assert np.array_equal(np.load(tmp_path / "flow.npy"), flow)
    with video.open("rb") as file:
        assert np.array_equal(list(stream_motion(file)), flow)


def test_the_cache_knows_a_video_by_its_content(tmp_path, monkeypatch):
    video = sliding(tmp_path / "a.mp4", (160, 120), (2, 0))
    rightward = cached_motion(video)
    with monkeypatch.context() as patch:
        patch.delattr(motion, "stream_motion")
        assert np.array_equal(cached_motion(video.rename(tmp_path / "b.mp4")), rightward)
    assert cached_motion(sliding(tmp_path / "b.mp4", (160, 120), (-2, 0)))[..., 0].mean() < 0


def test_a_single_picture_has_no_motion(tmp_path):
    assert cached_motion(write_video(tmp_path / "a.mp4", 1 / 15)).shape == (0, 12, 16, 2)


def test_stored_motion_is_read_block_by_block(tmp_path):
    flow = np.random.default_rng(0).random((7, 12, 16, 2), np.float32)
    np.save(tmp_path / "flow.npy", flow)
    blocks = list(motion_blocks(tmp_path / "flow.npy", 3))
    assert [len(block) for block in blocks] == [3, 3, 1]
    assert (np.concatenate(blocks) == flow).all()
