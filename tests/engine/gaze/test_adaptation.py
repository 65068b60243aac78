import numpy as np
import pytest

from engine.formats.gaze import Gaze
from engine.gaze.adaptation import adapt, examples_of
from engine.gaze.film import GazeFilm
from engine.pictures.dinov2 import WIDTH
from engine.saliency.fused import head_prior
from engine.saliency.readout import TrainingFrame
from engine.saliency.scene import scenes
from tests.support.stimuli import wall
from tests.support.videos import write_video


def examples(seed, liked, grid=(6, 8)):
    """Random tokens. Gaze is on the patch that has the feature `liked`."""
    random = np.random.default_rng(seed)
    for _ in range(30):
        tokens, (row, column) = random.normal(size=(*grid, WIDTH)).astype(np.float16), random.integers(grid)
        tokens[row, column, liked] += 12
        point = np.array([[(column + 0.5) / grid[1], (row + 0.5) / grid[0]]])
        yield TrainingFrame(tokens, point, np.zeros(2), np.log(head_prior(np.zeros(2))))


def test_a_taste_that_the_videos_share_is_learned_whatever_their_shapes():
    taste = slice(0, 8)
    adaptation = adapt({"wide": list(examples(0, taste)), "tall": list(examples(1, taste, (8, 6)))})
    assert adaptation.is_better
    assert adaptation.auc > adaptation.shipped_auc + 0.2


def test_a_video_is_scored_by_a_readout_that_never_saw_it():
    videos = {str(number): list(examples(number, slice(8 * number, 8 * number + 8))) for number in range(6)}
    adaptation = adapt(videos)
    assert adaptation.auc == pytest.approx(adaptation.shipped_auc, abs=0.06)
    for number in range(6):
        frames = slice(8 * number, 8 * number + 8)
        assert (
            adaptation.held_out[str(number)].weights[frames].mean()
            < adaptation.readout.weights[frames].mean() - 0.02
        )


def test_videos_that_disagree_leave_the_readout_as_it_was():
    left, right = (
        [
            TrainingFrame(each.tokens, np.array([[x, 0.5]]), each.coming_turn, each.log_prior)
            for each in examples(0, 0)
        ]
        for x in (0.3, 0.7)
    )
    assert not adapt({"left": left, "right": right}).is_better


def test_examples_have_the_head_turn_that_a_whole_pass_finds(picture_weights, tmp_path):
    room = wall(size=(800, 160))
    film = GazeFilm(
        write_video(tmp_path / "a.mp4", 8, 15, (224, 160), draw=lambda n: room[:, n * n // 30 :][:, :224])
    )
    frames = np.arange(120)
    chosen = examples_of(film, 15, Gaze(frames, np.column_stack([frames / 120] * 2)), 3)
    turns = [scene.coming_turn for scene in scenes(film.pictures())]
    assert len(chosen) == 3
    for example in chosen:
        assert example.coming_turn == pytest.approx(turns[round(example.points[0, 0] * 120)])
