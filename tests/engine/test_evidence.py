from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.evidence import most_likely_states


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=7), st.integers(0, 6))
def test_viterbi_finds_the_best_of_all_paths(evidence, cost):
    def worth(states):
        return np.dot(states, evidence) - cost * np.count_nonzero(np.diff(states))

    best = max(map(worth, product([0, 1], repeat=len(evidence))))
    assert worth(most_likely_states(np.array(evidence), cost)) == best
