import numpy as np
import pytest

from engine.pictures import features
from engine.pictures.dinov2 import WIDTH, Tokens
from engine.pictures.weights import NoWeightsError
from tests.support.stimuli import wall, with_disc
from tests.support.videos import write_video

FPS = 12


@pytest.mark.parametrize(("frames", "shown"), [(1, [0]), (12, [2, 6, 10]), (14, [2, 6, 10, 13])])
def test_each_row_is_of_the_middle_of_its_time_or_else_of_the_last_picture(tmp_path, frames, shown):
    video = write_video(
        tmp_path / "a.mp4", frames / FPS, FPS, (64, 48), draw=lambda n: np.full((48, 64, 3), 15 * n, np.uint8)
    )
    assert [round(picture.mean() / 15) for picture in features.sampled_pictures(video)] == shown


def test_a_patch_on_the_border_of_two_cells_counts_for_both():
    patches = np.zeros((3, 3, WIDTH), np.float32)
    patches[1, 2] = 9
    tokens = Tokens(np.ones(WIDTH), patches)
    assert features.pooled(tokens, tokens)[:7, 0] == pytest.approx([0.5, 0, 0, 3, 0, 0, 3])


def test_the_patch_that_changed_is_pooled_apart():
    before = Tokens(np.ones(WIDTH), np.ones((3, 3, WIDTH), np.float32))
    after = Tokens(before.whole, before.patches.copy())
    after.patches[2, 0] = 4
    assert features.pooled(after, before)[7] == pytest.approx(2 * 4)


@pytest.mark.parametrize("size", [(224, 126), (126, 224)])
def test_features_show_when_something_appears(picture_weights, tmp_path, size):
    empty = wall(size=size)
    disc = with_disc(empty, (0.85, 0.75), radius=18)
    video = write_video(tmp_path / "a.mp4", 2, FPS, size, draw=lambda n: empty if n < FPS else disc)
    rows = features.cached_features(video, tmp_path)
    assert (rows.shape, rows.dtype) == ((2 * features.PICTURE_FPS, *features.ROW_SHAPE), np.float16)
    changes = np.linalg.norm(np.diff(rows.astype(float), axis=0), axis=1)
    assert changes.argmax() == features.PICTURE_FPS - 1


def test_stored_features_need_no_weights_and_missing_ones_leave_no_file(tmp_path):
    video = write_video(tmp_path / "a.mp4", 1)
    with pytest.raises(NoWeightsError):
        features.cached_features(video, tmp_path)
    assert list(tmp_path.iterdir()) == [video]
    np.save(features.features_file(tmp_path), np.ones((3, *features.ROW_SHAPE), np.float16))
    assert features.cached_features(video, tmp_path).all()
