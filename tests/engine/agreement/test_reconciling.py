from engine.agreement.reconciling import find_disputes
from engine.intervals import Interval
from engine.labels.merging import merge
from engine.marks import Mark, Point, Viewing

LABELS = ("walk", "wait", "glance")


def coded(name, seen=(0, 60_000), **labels):
    """Each label has (start, end) pairs or times, in milliseconds."""
    return [
        Viewing(
            "v",
            name,
            tuple(Mark(*given) for given in labels.get(label, ()) if isinstance(given, tuple)),
            Interval(*seen),
            label=label,
            points=tuple(Point(given) for given in labels.get(label, ()) if isinstance(given, int)),
        )
        for label in LABELS
    ]


def disputes(*people):
    merged = merge([viewing for looks in people for viewing in looks], {"v": 60_000})["v"]
    found = find_disputes({label: result.votes for label, result in merged.items()}, [LABELS[:2]])
    return [(dispute.labels[0], *dispute.stretch, "".join(dispute.annotators)) for dispute in found]


def test_a_close_edge_is_no_dispute_but_a_short_event_or_pause_is():
    a = coded(
        "a", walk=[(0, 5000), (10_000, 15_000), (20_000, 25_000), (30_000, 30_300)], wait=[(5000, 8000)]
    )
    b = coded(
        "b", walk=[(0, 5400), (10_000, 18_000), (20_000, 22_000), (22_200, 25_000)], wait=[(5600, 8900)]
    )
    assert disputes(a, b) == [
        ("walk", 15_000, 18_000, "ab"),
        ("walk", 22_000, 22_200, "ab"),
        ("walk", 30_000, 30_300, "ab"),
    ]


def test_an_event_that_one_of_three_missed_is_one_dispute():
    people = coded("a", glance=[1000, 9000]), coded("b", glance=[1300, 9100]), coded("c", glance=[9200])
    assert disputes(*people) == [("glance", 1000, 1301, "abc")]


def test_only_those_who_saw_all_of_a_dispute_are_offered():
    people = coded("a", walk=[(10_000, 30_000)]), coded("b"), coded("c", seen=(0, 20_000))
    assert disputes(*people) == [("walk", 10_000, 20_000, "abc"), ("walk", 20_000, 30_000, "ab")]
    assert disputes(people[0], coded("c", seen=(40_000, 60_000))) == []
