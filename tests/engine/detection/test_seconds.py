import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.detection.ranking import top_share
from engine.detection.seconds import flagged_time, inside, middles_ms


@given(st.lists(st.booleans(), min_size=1, max_size=20), st.integers(0, 999))
def test_flags_survive_the_trip_through_intervals(flags, missing_ms):
    duration_ms = 1000 * len(flags) - missing_ms
    assert inside(flagged_time(np.array(flags), duration_ms), middles_ms(duration_ms)).tolist() == flags


@pytest.mark.parametrize(
    ("scores", "share", "flags"),
    [
        ([0.1, 0.9, 0.5, 0.7], 0.5, [0, 1, 0, 1]),
        ([0.2, 0.8, 0.8, 0.8, 0.1], 0.5, [0, 1, 1, 1, 0]),
        ([0.5, 0.5, 0.5], 0.4, [0, 0, 0]),
    ],
)
def test_the_papers_threshold_marks_the_nearest_share_that_ties_allow(scores, share, flags):
    assert top_share(np.array(scores), share).tolist() == flags
