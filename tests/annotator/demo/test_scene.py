import cv2
import numpy as np
import pytest

from annotator.demo.scene.camera import Camera
from annotator.demo.scene.props import THINGS
from annotator.demo.scene.stage import Stage
from annotator.demo.scene.wearer import Wearer
from annotator.demo.script import SCENARIOS, Doing, make_recorder, plan_walk

WALKS = {name: plan_walk(name, name, make_recorder(name), 900) for name in SCENARIOS}


def middle_s(act):
    return (act.start_ms + act.end_ms) / 2000


def test_every_thing_in_a_script_can_be_drawn():
    assert {thing for scenario in SCENARIOS.values() for thing in scenario.things} == set(THINGS)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_true_flow_carries_each_frame_onto_the_next(scenario):
    camera = Camera(WALKS[scenario])
    pixels = np.dstack(np.meshgrid(np.arange(320), np.arange(240))).astype(np.float32)
    errors = []
    for act in {act.doing: act for act in WALKS[scenario].acts}.values():
        now_s, later_s = middle_s(act), middle_s(act) + 0.2
        now, later, flow = camera.frame(now_s), camera.frame(later_s), camera.flow(now_s, later_s)
        brought_back = (
            cv2.remap(later, pixels + share * flow, None, cv2.INTER_LINEAR) for share in (0, 0.8, 1)
        )
        errors.append([cv2.absdiff(now, picture)[60:-60, 80:-80].mean() for picture in brought_back])
    unmoved, nearly, exactly = np.median(errors, axis=0)
    assert exactly < 0.3 * unmoved
    assert exactly < 0.8 * nearly


def test_a_moment_looks_the_same_at_any_size_and_each_time():
    small, again, large = (Camera(WALKS["museum"], size).frame(5) for size in [(160, 90)] * 2 + [(640, 360)])
    assert np.array_equal(small, again)
    assert cv2.absdiff(small, cv2.resize(large, (160, 90), interpolation=cv2.INTER_AREA)).mean() < 10


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_wearer_turns_corners_and_keeps_off_the_walls(scenario):
    wearer = Wearer(WALKS[scenario])
    outline = wearer.aisle.walls[:, 0].astype(np.float32)
    assert len(outline) > 4
    for time_s in range(900):
        assert cv2.pointPolygonTest(outline, wearer.pose(time_s)[[0, 2]].tolist(), measureDist=True) > 0.5


def test_the_engaging_thing_is_close_ahead_and_hands_show_only_when_handling():
    walk = WALKS["market"]
    wearer = Wearer(walk)
    stage = Stage(walk, wearer)
    for act in walk.acts:
        cards = list(stage.cards(middle_s(act)))
        assert any(card.key[0] == "hands" for card in cards) == (act.doing is Doing.HANDLE)
        if act.thing and act.end_ms - act.start_ms > 4000:
            x, _, z, heading, *_ = wearer.pose(middle_s(act))
            offsets = np.array([card.centre[::2] for card in cards if card.key[0] == "thing"]) - (x, z)
            ahead_m, distance_m = offsets @ (np.sin(heading), np.cos(heading)), np.hypot(*offsets.T)
            assert any((distance_m < 2) & (ahead_m > 0.85 * distance_m))
