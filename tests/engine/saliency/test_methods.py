import numpy as np
import pytest

from engine.pictures.dinov2 import PictureNetwork
from engine.saliency import gbvs
from engine.saliency.dictionary import background_errors
from engine.saliency.gpsc import pursuit
from engine.saliency.maps import CENTRE, peak
from engine.saliency.methods import MAX_SPARSITY, METHODS, make_method
from engine.saliency.scene import LEAD_S, Scene, scenes
from tests.support.stimuli import distance, wall, with_disc


def filmed(pictures):
    return scenes((number / 15, picture) for number, picture in enumerate(pictures))


def panning(step_px, count=12):
    room = wall(size=(480, 160))
    return [room[:, 128 + step_px * number :][:, :224] for number in range(count)]


@pytest.fixture(params=METHODS)
def name(request):
    if request.param == "learned":
        request.getfixturevalue("picture_weights")
    return request.param


@pytest.mark.parametrize("name", [name for name in METHODS if name != "centre"], indirect=True)
@pytest.mark.parametrize("place", [(0.3, 0.35), (0.7, 0.6)])
def test_a_red_disc_draws_the_gaze(name, place):
    assert distance(peak(make_method(name)(Scene(with_disc(wall(), place)))), place) < 0.08


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_frame_gets_a_sound_map(name, level):
    saliency = make_method(name)(Scene(np.full((90, 50, 3), level, np.uint8)))
    assert saliency.shape == (48, 64)
    assert 0 <= saliency.min() <= saliency.max() <= 1
    assert name == "itti" or distance(peak(saliency), CENTRE) < 0.1


def test_the_border_is_background_and_an_object_is_not():
    superpixels = Scene(with_disc(wall(), CENTRE)).superpixels
    connectivity = superpixels.boundary_connectivity[superpixels.labels]
    assert connectivity[48, 64] < 0.01
    assert connectivity[5, 5] > 2


@pytest.mark.parametrize("sparsity", [1, 3])
def test_coding_errors_alone_find_the_object(sparsity):
    superpixels = Scene(with_disc(wall(), (0.25, 0.3))).superpixels
    errors = background_errors(superpixels, pursuit(superpixels, sparsity))[superpixels.labels]
    assert errors[29, 32] > 3 * np.median(errors)


def test_the_highest_sparsity_still_leaves_errors(outside_data):
    from engine.gaze.film import GazeFilm

    superpixels = Scene(next(GazeFilm(outside_data / "gaze/osie").pictures())[1]).superpixels
    assert background_errors(superpixels, pursuit(superpixels, MAX_SPARSITY)).std() > 0.01


def test_the_closed_forms_of_gbvs_are_the_equilibria_of_its_chains():
    feature = np.random.default_rng(0).random(gbvs.GRID[0] * gbvs.GRID[1])
    chains = [
        (np.abs(feature[:, None] - feature) * gbvs._FAR, gbvs.activation(feature)),
        (gbvs._NEAR * feature, gbvs.concentrated(feature)),
    ]
    for weights, equilibrium in chains:
        assert equilibrium @ (weights / weights.sum(axis=1, keepdims=True)) == pytest.approx(equilibrium)


@pytest.mark.parametrize("step_px", [-5, 5])
def test_the_coming_turn_is_the_pan_that_follows(step_px):
    first = next(filmed(panning(step_px)))
    assert first.coming_turn == pytest.approx([step_px * 15 * LEAD_S / 224, 0], abs=0.02)


@pytest.mark.parametrize("name", ["fused", "learned"], indirect=True)
def test_gaze_goes_ahead_of_a_turn(name):
    picture = with_disc(with_disc(wall(), (0.3, 0.5)), (0.7, 0.5))
    for turn, place in ((-0.2, (0.3, 0.5)), (0.2, (0.7, 0.5))):
        saliency = make_method(name)(Scene(picture, coming_turn=np.array([turn, 0])))
        assert distance(peak(saliency), place) < 0.08


def test_gpsc_averages_adjacent_frames_but_not_across_a_cut():
    pictures = [with_disc(wall(), (0.4, 0.4)), with_disc(wall(), (0.42, 0.4)), with_disc(wall(1), (0.7, 0.7))]
    alone = [make_method("gpsc")(Scene(picture)) for picture in pictures]
    in_turn = list(map(make_method("gpsc"), filmed(pictures)))
    assert in_turn[1] == pytest.approx((alone[0] + alone[1]) / 2)
    assert in_turn[2] == pytest.approx(alone[2])


@pytest.fixture
def looks(picture_weights, monkeypatch):
    """The pictures that the network is shown."""
    shown, run = [], PictureNetwork.__call__
    monkeypatch.setattr(PictureNetwork, "__call__", lambda self, rgb: shown.append(rgb) or run(self, rgb))
    return shown


def test_learned_follows_an_object_between_its_few_looks(looks):
    room = with_disc(wall(size=(480, 160)), (0.55, 0.4))
    pictures = [room[:, 128 + 4 * number :][:, :224] for number in range(13)]
    for number, saliency in enumerate(map(make_method("learned"), filmed(pictures))):
        assert distance(peak(saliency), ((264 - 128 - 4 * number) / 224, 0.4)) < 0.06
    assert len(looks) == 4


def test_learned_carries_nothing_across_a_cut_and_never_looks_at_black(looks):
    first, second = with_disc(wall(), (0.3, 0.4)), with_disc(wall(1), (0.7, 0.7))
    pictures = [first, first, second, *[np.zeros_like(first)] * 9]
    in_turn = list(map(make_method("learned"), filmed(pictures)))
    assert len(looks) == 3
    for number, picture in enumerate(pictures[:4]):
        assert in_turn[number] == pytest.approx(make_method("learned")(Scene(picture)), abs=0.01)


def test_scenes_read_only_a_little_ahead():
    pictures = iter([wall()] * 100)
    next(filmed(pictures))
    assert len(list(pictures)) > 90
