import pytest

from engine.intervals import Interval
from engine.labels.merging import merge
from engine.labels.stopping import doubts_of, people_wanted
from tests.support.viewings import coded


@pytest.mark.parametrize(
    ("people", "wanted"),
    [
        ([[(10, 50)]] * 3, 3),
        ([[(10, 50)], [(30, 70)], [(60, 90)]], 4),
        ([[(10, 50)]], 3),
        ([[(0, 99)], []] * 5, 10),
    ],
)
def test_another_person_is_asked_only_while_some_label_is_in_doubt(people, wanted):
    viewings = [
        viewing for n, marks in enumerate(people) for viewing in coded(str(n), clear=[(0, 5)], other=marks)
    ]
    results = merge(viewings, {"walk": 100_000}, reliabilities={})["walk"]
    [doubt] = doubts_of(results.values(), [Interval(0, 100_000)])
    assert people_wanted(len(people), doubt, 3, 10) == wanted
