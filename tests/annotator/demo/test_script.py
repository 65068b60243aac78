from itertools import pairwise
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.demo.script import SCENARIOS, make_recorder, plan_corpus, plan_walk

RECORDER = make_recorder("recorder")


@pytest.mark.parametrize(
    ("scenario", "share", "per_minute", "median_s"),
    [("mall", 0.305, 1.19, 7.5), ("market", 0.451, 1.22, 12.1), ("museum", 0.580, 1.50, 13.3)],
)
def test_a_large_corpus_has_the_statistics_of_the_paper(scenario, share, per_minute, median_s):
    walks = [walk for walk in plan_corpus(1800, recorders=20) if walk.scenario == scenario]
    lengths_s = [interval.length_ms / 1000 for walk in walks for interval in walk.truth]
    assert sum(lengths_s) / 36_000 == pytest.approx(share, rel=0.08)
    assert len(lengths_s) / 600 == pytest.approx(per_minute, rel=0.03)
    assert median(lengths_s) == pytest.approx(median_s, rel=0.05)


@given(st.sampled_from(list(SCENARIOS)), st.integers(2, 600), st.integers())
def test_acts_fill_the_walk_and_engaged_ones_stay_apart(scenario, duration_s, seed):
    walk = plan_walk("walk", scenario, RECORDER, duration_s, seed)
    assert (walk.acts[0].start_ms, walk.duration_ms) == (0, 1000 * duration_s)
    assert all(one.start_ms < one.end_ms == other.start_ms for one, other in pairwise(walk.acts))
    assert len(walk.truth.at_least(1000)) == len(walk.engaged)


@pytest.mark.parametrize("engaged_s", [[], [300], [4, 20]])
def test_the_lengths_of_engagement_can_be_given(engaged_s):
    walk = plan_walk("walk", "museum", RECORDER, 400, engaged_s=engaged_s)
    assert [interval.length_ms / 1000 for interval in walk.truth] == engaged_s


def test_engagement_longer_than_the_walk_is_refused():
    with pytest.raises(ValueError, match="do not fit"):
        plan_walk("walk", "mall", RECORDER, 60, engaged_s=[60])


def test_the_seed_decides_walks_and_styles():
    one, again, other = (plan_corpus(60, seed) for seed in (1, 1, 2))
    assert one == again
    assert one[0].acts != other[0].acts
    assert one[0].recorder != other[0].recorder
