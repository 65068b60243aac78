import numpy as np
import pytest

from engine.agreement import estimates
from engine.agreement.events import event_f1


def test_an_interval_is_the_same_however_many_rows_are_taken_at_once(monkeypatch):
    random = np.random.default_rng(0)
    sums = np.column_stack((random.integers(5, size=200), random.integers(10, 20, size=200))).astype(float)
    rows = sums, random.integers(6, size=200), np.sort(random.integers(15, size=200))
    whole = estimates.mean_over_pairs(event_f1, *rows, telling_units=15)
    monkeypatch.setattr(estimates, "ROWS_AT_ONCE", 7)
    assert estimates.mean_over_pairs(event_f1, *rows, telling_units=15) == pytest.approx(whole)
    assert whole.low < whole.value < whole.high
