import pytest

from engine.errors import InputError
from engine.formats.bundle import Bundle
from engine.formats.registry import labels_bytes
from engine.intervals import Interval
from engine.marks import Mark, Point, Viewing

VIEWINGS = [
    Viewing("walk", "ann", (Mark(100, 290),), label="sit"),
    Viewing("walk", "ann", (), Interval(0, 200), label="peck", points=(Point(199),)),
]


def test_each_frame_is_marked_unmarked_or_unseen():
    bundle = Bundle(VIEWINGS, {"walk": 400}, fps=10, others_unseen=True)
    assert labels_bytes(bundle, "frames").decode().splitlines() == [
        "video,annotator,frame,time,sit,peck",
        "walk,ann,0,0.0,0,0",
        "walk,ann,1,0.1,1,1",
        "walk,ann,2,0.2,1,",
        "walk,ann,3,0.3,0,",
    ]


@pytest.mark.parametrize(("fps", "message"), [(None, "--fps"), (10_000, "over 200,000,000 cells")])
def test_a_table_that_cannot_be_made_is_refused(fps, message):
    with pytest.raises(InputError, match=message):
        labels_bytes(Bundle(VIEWINGS, {"walk": 36_000_000}, fps=fps), "frames")
