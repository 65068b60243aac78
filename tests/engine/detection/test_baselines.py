import json
from itertools import product

import numpy as np
import pytest
from safetensors.numpy import save
from scipy.stats import gamma

from engine.detection.baselines import appearance, cues
from engine.detection.baselines.gbvs import GbvsCue
from engine.detection.baselines.important_regions import ImportantRegions, RegionsCue, recurrence
from engine.detection.baselines.salient_object import SalientObjectCue
from engine.detection.baselines.second import Second
from engine.detection.baselines.self_resemblance import SelfResemblanceCue
from engine.detection.baselines.surprise import SurpriseCue, gamma_divergence
from engine.detection.baselines.video_attention import VideoAttentionCue
from engine.detection.baselines.video_saliency import (
    DEFAULT_WEIGHTS,
    CandidatesCue,
    VideoSaliency,
    candidate_saliency,
)
from engine.detection.detector import Sample
from engine.detection.footage import Footage
from engine.detection.registry import learner_named
from engine.errors import InputError
from engine.intervals import Intervals
from engine.marks import Track
from engine.progress import silent
from engine.saliency.maps import peak
from engine.video.cache import cache_folder
from tests.support.stimuli import GREEN, RED, SIZE, distance, holding, wall, with_disc
from tests.support.videos import write_video
from tests.support.weights import weights_file

PLACES = list(product((0.2, 0.4, 0.6, 0.8), (0.25, 0.5, 0.75)))
ODD = (0.6, 0.25)
WHITE = (240, 240, 240)
BUILT_IN = [name for name in cues.CUES if name != "appearance"]
HELD = Track(Intervals([(2000, 5000)]), Intervals([(0, 8000)]))


def discs(colour, odd_colour, odd_shift=0.0):
    picture = with_disc(wall(), (ODD[0] + odd_shift, ODD[1]), odd_colour, 10)
    for place in set(PLACES) - {ODD}:
        picture = with_disc(picture, place, colour, 10)
    return picture


def still(picture):
    return Second([picture] * 15)


def sample_of(detector, path, truth=HELD):
    footage = Footage(path.stem, path, 8000)
    return Sample(
        footage,
        detector.describe(footage, np.empty(0), cues.cached_cues(path, detector.cues, cache_folder(path))),
        truth,
    )


@pytest.fixture(scope="module")
def handling(tmp_path_factory):
    """Two videos in which an object is held from 2 s to 5 s, and otherwise one lies at the edge."""

    def film(seed, colour):
        held, idle = holding(wall(seed), colour), with_disc(wall(seed), (0.1, 0.2), colour)
        path = tmp_path_factory.mktemp("handling") / f"walk{seed}.mp4"
        return write_video(path, 8, 15, SIZE, draw=lambda frame: held if 30 <= frame < 75 else idle)

    return film(1, (30, 60, 220)), film(2, (40, 90, 200))


@pytest.mark.parametrize("cue", [GbvsCue, VideoAttentionCue])
def test_a_red_disc_pops_out_of_green_ones(cue):
    assert distance(peak(cue().saliency(still(discs(GREEN, RED)))), ODD) < 0.08


@pytest.mark.parametrize("cue", [GbvsCue, SelfResemblanceCue, VideoAttentionCue, SurpriseCue])
def test_a_moving_disc_pops_out_of_still_ones(cue):
    second = Second([discs(WHITE, WHITE, 0.02 * np.clip(frame - 7, -2, 2)) for frame in range(15)])
    highest = peak(cue().saliency(second))
    assert min(PLACES, key=lambda place: distance(place, highest)) == ODD


def test_an_upright_bar_resembles_none_of_the_level_ones():
    picture = np.full((160, 224, 3), 60, np.uint8)
    for x, y in product(range(14, 224, 28), range(8, 160, 16)):
        half_width, half_height = (3, 11) if (x, y) == (154, 56) else (11, 3)
        picture[y - half_height : y + half_height, x - half_width : x + half_width] = 220
    assert distance(peak(SelfResemblanceCue().saliency(still(picture))), (154 / 224, 56 / 160)) < 0.08


def test_a_sudden_onset_surprises_and_then_stops_doing_so():
    cue, shown = SurpriseCue(), with_disc(wall(), ODD)
    before, onset, after = (cue.saliency(still(picture)) for picture in (wall(), shown, shown))
    assert distance(peak(onset), ODD) < 0.08
    assert onset.mean() > 100 * max(before.mean(), after.mean())


def test_the_divergence_agrees_with_integration():
    posterior, prior = gamma(5, scale=0.3), gamma(3, scale=0.3)
    assert gamma_divergence(5, 3) == pytest.approx(
        posterior.expect(lambda x: posterior.logpdf(x) - prior.logpdf(x))
    )


def test_a_salient_object_is_filled_in_and_raises_the_score():
    shown = still(with_disc(wall(), (0.6, 0.4), radius=25))
    saliency = SalientObjectCue().saliency(shown)
    assert saliency[15:24, 34:43].min() > 0.9 > 0.4 > np.median(saliency)
    assert SalientObjectCue()(shown) > SalientObjectCue()(still(wall()))


def test_without_gaze_the_object_is_the_likeliest_candidate():
    candidates = np.array([CandidatesCue()(still(with_disc(wall(), (0.35, 0.4))))] * 3)
    saliency = candidate_saliency(candidates, np.array(list(DEFAULT_WEIGHTS.values())))
    assert distance(candidates[-1, saliency[-1].argmax(), :2], (0.35, 0.4)) < 0.08


def test_video_saliency_learns_from_gaze_where_there_is_some(tmp_path):
    picture = with_disc(wall(), (0.2, 0.25))
    detector = VideoSaliency()
    sample = sample_of(detector, write_video(tmp_path / "walk.mp4", 8, 5, SIZE, draw=lambda frame: picture))

    def weights(place):
        if place:
            rows = "".join(f"{frame},{place[0]},{place[1]}\n" for frame in range(40))
            (tmp_path / "walk.gaze.csv").write_text(f"frame,x,y\n{rows}")
        return dict(zip(DEFAULT_WEIGHTS, detector.fit([sample], 1, silent)["weights"], strict=True))

    assert weights(None) == DEFAULT_WEIGHTS
    on_object, on_centre = weights((0.2, 0.25)), weights((0.5, 0.5))
    assert on_object["static"] > on_centre["static"] + 1
    assert on_object["off centre"] > on_centre["off centre"]


def test_a_held_object_is_near_a_hand_central_and_like_an_object():
    regions = RegionsCue()(still(holding(wall())))
    bluest = regions[regions[:, -1].argmin()]
    assert (bluest[:3] > (0.3, 0.8, 0.9)).all()
    assert not RegionsCue()(still(with_disc(wall(), (0.5, 0.5), GREEN)))[:, 0].any()


def test_recurrence_counts_the_seconds_around_that_show_the_same():
    colours = np.array([[[0, 0, 0], [30 * second, 99, 0]] for second in range(21)])
    assert recurrence(colours)[10].tolist() == [1, 0]


def test_important_regions_finds_the_holding_in_another_video(handling):
    detector = ImportantRegions()
    training, test = (sample_of(detector, path) for path in handling)
    assert detector.predict(detector.fit([training], 1, silent), test).marked == HELD.marked


def test_important_regions_follows_the_labels_against_its_first_belief(handling):
    detector, opposite = ImportantRegions(), Track(HELD.seen - HELD.marked, HELD.seen)
    training, test = (sample_of(detector, path, opposite) for path in handling)
    assert detector.predict(detector.fit([training] * 50, 1, silent), test).marked == opposite.marked


def test_one_decoding_serves_all_cues_and_the_cache_serves_the_next_call(tmp_path, monkeypatch):
    path = write_video(tmp_path / "short.mp4", 2.05, 15, first=900)
    decodings, read_frames = [], cues.read_frames
    monkeypatch.setattr(
        cues, "read_frames", lambda *args, **kw: decodings.append(1) or read_frames(*args, **kw)
    )
    first, again = (
        cues.cached_cues(path, BUILT_IN, cache_folder(path)),
        cues.cached_cues(path, BUILT_IN[:2], cache_folder(path)),
    )
    assert len(decodings) == 1
    assert all(len(rows) == 3 and np.isfinite(rows).all() for rows in first.values())
    assert all(np.array_equal(rows, first[name]) for name, rows in again.items())


def test_all_baselines_run_in_linger_evaluate(linger, handling, tmp_path):
    (tmp_path / "videos.csv").write_text("video\n" + "".join(f"{path}\n" for path in handling))
    (tmp_path / "labels.csv").write_text("video,annotator,start,end\nwalk1,a,2,5\nwalk2,a,2,5\n")
    methods = [word for name in BUILT_IN for word in ("--method", name)]
    result = linger(
        "evaluate", tmp_path / "videos.csv", tmp_path / "labels.csv", "--split", "video", "--json", *methods
    )
    figures = json.loads(result.stdout)["methods"]
    assert list(figures) == BUILT_IN
    assert figures["important-regions"]["frame_f1"] == figures["salient-object"]["frame_f1"] == 1


@pytest.mark.parametrize("content", [None, b"damaged", save({"other.weight": np.zeros(1)})])
def test_appearance_refuses_a_folder_without_a_resnet(tmp_path, monkeypatch, content):
    if content:
        (tmp_path / "model.safetensors").write_bytes(content)
    monkeypatch.setenv(appearance.SETTING, str(tmp_path))
    with pytest.raises(InputError, match="ResNet-18 or -34"):
        learner_named("appearance")


@pytest.fixture
def resnet_folder(monkeypatch):
    folder = str(weights_file("RESNET").parent)
    monkeypatch.setenv("LINGER_MODELS", folder)
    return folder


def test_appearance_sees_what_it_saw_in_the_first_release_so_that_saved_models_hold(resnet_folder):
    seen = appearance.AppearanceCue()(still(holding(wall())))
    assert seen[[288, 29, 420, 397, 275]] == pytest.approx([3.2269, 2.4146, 2.1441, 1.975, 1.9462], abs=2e-3)
    assert seen.sum() == pytest.approx(104.7246, abs=0.02)


def test_appearance_finds_the_holding_with_weights_by_name_or_from_a_folder(
    resnet_folder, handling, monkeypatch
):
    detector = appearance.Appearance()
    parameters = detector.fit([sample_of(detector, handling[0])], 20, silent)
    monkeypatch.setenv(appearance.SETTING, resnet_folder)
    test = sample_of(detector, handling[1])
    assert detector.predict(parameters, test).marked == HELD.marked
    with pytest.raises(InputError, match="other weights"):
        detector.predict(parameters | {"network": 0}, test)
