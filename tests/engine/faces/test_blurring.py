import av
import cv2
import numpy as np
import pytest

from engine.faces import cached, search
from engine.faces.covering import Blur
from engine.faces.drawn import follow
from engine.faces.reel import Reel
from engine.faces.tracks import BoxTrack, through_keyframes
from engine.faces.yunet import FaceDetector
from engine.intervals import Interval, frame_to_ms
from engine.pictures.weights import YUNET
from engine.video.decode import read_frames
from engine.video.proxy import make_proxy
from tests.support.faces import SIZE, face_box, scene, shows_face
from tests.support.videos import write_video

FPS = 10
SCALE = np.tile(SIZE, 2)


def reel_of(tmp_path, draw, seconds):
    return Reel(write_video(tmp_path / "walk.mp4", seconds, FPS, SIZE, draw=draw), FPS, max(SIZE))


def holds(boxes, face):
    face = face.clip(0, SCALE)
    return any((box[:2] * SIZE <= face[:2]).all() and (box[2:] * SIZE >= face[2:]).all() for box in boxes)


@pytest.mark.usefixtures("face_weights")
def test_the_detector_agrees_with_opencvs_reading_of_the_same_network():
    picture = np.ascontiguousarray(scene(90, size=(256, 160))[..., ::-1])
    [[x, y, width, height, *_, score]] = cv2.FaceDetectorYN.create(YUNET.fetch(), "", (256, 160)).detect(
        picture
    )[1]
    ours = FaceDetector().scan(picture)[0]
    assert [*ours.box, ours.score] == pytest.approx([x, y, x + width, y + height, score], abs=0.01)


@pytest.mark.usefixtures("face_weights")
@pytest.mark.parametrize("width", [26, 64])
def test_a_face_is_covered_from_its_first_sliver_and_through_frames_that_hide_it(tmp_path, width):
    def left(frame):
        return 6 * frame - 70 if frame < 36 else None  # then a cut

    def draw(frame):
        picture = scene(left(frame), width=width)
        return cv2.blur(picture, (width // 3,) * 2) if 22 <= frame < 26 else picture

    assert not [each for each in FaceDetector().scan(draw(23)[..., ::-1]) if each.score > 0.7]
    blur = cached.blur_for(reel_of(tmp_path, draw, 5))
    boxes = [blur.boxes_at(frame_to_ms(frame, FPS)) for frame in range(50)]
    faces = {frame: face_box(left(frame), width=width) for frame in range(36)}
    assert [frame for frame, face in faces.items() if face[2] > 0 and not holds(boxes[frame], face)] == []
    assert not any(boxes[40:])


@pytest.mark.usefixtures("face_weights")
def test_a_search_that_was_stopped_goes_on_and_leaves_no_face_at_a_seam(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "PIECE_S", 1)
    monkeypatch.setattr(cached, "_PIECE_MS", 1000)
    reel, shares = reel_of(tmp_path, lambda frame: scene(3 * frame), 5), []

    def stop_late(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached.blur_for(reel, stop_late)
    make_proxy(reel.files, tmp_path / "blurred.mp4", fps=FPS, cover=cached.blur_for(reel, shares.append))
    assert shares[0] > 0.25
    assert all(map(shows_face, read_frames(reel.files, fps=FPS)))
    frames = list(read_frames(tmp_path / "blurred.mp4", fps=FPS))
    assert [shows_face(frame) for frame in frames] == [False] * 50
    assert np.abs(frames[0].astype(int) - scene(0))[:, 128:].mean() < 4  # the rest is left alone


def test_a_blur_keeps_nothing_but_mean_colours_and_leaves_the_frame_it_was_given():
    def blurred(light):
        frame = av.VideoFrame.from_ndarray(
            np.vstack([light, np.full((12, 24), 128)]).astype(np.uint8), "yuv420p"
        )
        before = frame.to_ndarray().copy()
        after = Blur(lambda _: [BoxTrack(0, np.array([[0, 0, 1, 1.0]]))], FPS)(frame, 0).to_ndarray()
        assert (frame.to_ndarray() == before).all()
        return after

    stripes = np.tile([40, 40, 200, 200], (24, 6))
    assert (blurred(stripes) == blurred(stripes.T)).all()


def test_between_two_frames_a_box_covers_its_whole_way():
    track = through_keyframes(range(10, 14), {11: [0, 0, 0.2, 0.2], 13: [0.4, 0, 0.6, 0.4]})
    blur = Blur(lambda stretch: [track] if stretch.overlap_ms(Interval(1000, 1400)) else [], FPS)
    at = {
        ms: [box.round(2).tolist() for box in blur.boxes_at(ms)] for ms in (900, 920, 1200, 1230, 1390, 1400)
    }
    assert at == {
        900: [],
        920: [[0, 0, 0.2, 0.2]],
        1200: [[0.2, 0, 0.4, 0.3]],
        1230: [[0.2, 0, 0.6, 0.4]],
        1390: [[0.4, 0, 0.6, 0.4]],
        1400: [],
    }


@pytest.mark.parametrize("drawn_at", [[0], [45], [10, 30], [59]])
def test_a_drawn_box_follows_a_curve_in_both_directions(tmp_path, drawn_at):
    def place(frame):
        return 95 + 70 * np.sin(frame / 9), 30 + 20 * np.cos(frame / 5)

    reel = reel_of(tmp_path, lambda frame: scene(*place(frame)), 6)
    track = follow(reel, range(60), {frame: face_box(*place(frame)) / SCALE for frame in drawn_at})
    assert [frame for frame in range(60) if not holds([track.at(frame)], face_box(*place(frame)))] == []
