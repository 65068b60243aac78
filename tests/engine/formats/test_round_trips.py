import json
from collections import defaultdict
from itertools import pairwise

import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.formats import read_labels, write_labels
from engine.formats.bundle import Bundle
from engine.formats.input_file import InputFile
from engine.formats.options import ReadOptions
from engine.formats.reading import read_sets
from engine.formats.registry import archive_bytes, labels_bytes, read_scheme, write_bundle
from engine.formats.values import folded, tidy
from engine.intervals import Interval
from engine.marks import Mark, Point, Role, Viewing
from engine.scheme import Kind, LabelSpec
from tests.support.label_files import EAF, read

texts = st.text(st.sampled_from("ab é另=+-@'\",;\t\n<&>#\\"), min_size=1, max_size=8).map(tidy).filter(bool)
answers = st.dictionaries(st.sampled_from(["what", "score", "Label", "start_ms", "=q"]), texts, max_size=2)


@st.composite
def intervals(draw, within):
    start_ms = draw(st.integers(within.start_ms, within.end_ms - 1))
    return Interval(start_ms, draw(st.integers(start_ms + 1, within.end_ms)))


@st.composite
def viewings(draw):
    day = Interval(0, 86_400_000)
    seen = draw(st.none() | intervals(day))
    spans = draw(st.lists(intervals(seen or day), max_size=3, unique=True))
    marks = tuple(Mark(*span, draw(st.none() | st.floats(0, 1)), draw(answers)) for span in sorted(spans))
    video = draw(st.sampled_from(["walk.mp4", "day 1/é.mov", "-id", "#2"]))
    annotator = draw(st.sampled_from(["ann", "consensus"]) | texts)
    points = (
        ()
        if marks
        else tuple(Point(span.start_ms) for span in draw(st.lists(intervals(seen or day), max_size=1)))
    )
    return Viewing(video, annotator, marks, seen, draw(st.sampled_from(Role)), draw(texts), points)


def key(viewing):
    return viewing.video, folded(viewing.annotator), viewing.label, viewing.role, viewing.seen or ()


@pytest.mark.parametrize("to", ["csv", "elan", "activitynet"])
@given(st.lists(viewings(), min_size=1, max_size=5, unique_by=key))
def test_everything_comes_back(to, written):
    data = (archive_bytes if to == "elan" else labels_bytes)(Bundle.of(written), to)
    assert sorted(read(data), key=key) == sorted(written, key=key)


def test_another_reader_finds_a_tier_for_each_annotator_and_no_overlaps(tmp_path):
    written = [
        Viewing("walk.mp4", "ann", (Mark(150, 180, answers={"what": "tea"}),), Interval(0, 180)),
        Viewing("walk.mp4", "ann", (Mark(160, 200),), Interval(160, 340)),
        Viewing("walk.mp4", "ann", (Mark(400, 450),), Interval(320, 500)),
        Viewing("walk.mp4", "consensus", (Mark(150, 200),)),
    ]
    write_labels(written, tmp_path / "walk.eaf")
    document = pympi.Eaf(str(tmp_path / "walk.eaf"))
    spans = defaultdict(list)
    for tier in document.get_tier_ids_for_linguistic_type("marks"):
        spans[tier] = sorted(annotation[:2] for annotation in document.get_annotation_data_for_tier(tier))
        assert all(a[1] <= b[0] for a, b in pairwise(spans[tier]))
    assert spans == {"ann": [(150, 180), (400, 450)], "ann (2)": [(160, 200)], "consensus": [(150, 200)]}
    assert document.get_annotation_data_for_tier("ann / what")[0][:3] == (150, 180, "tea")


def test_a_mark_added_in_elan_outside_the_stretch_seen_is_kept(tmp_path):
    write_labels([Viewing("walk.mp4", "ann", (Mark(10, 20),), Interval(0, 100))], tmp_path / "walk.eaf")
    document = pympi.Eaf(str(tmp_path / "walk.eaf"))
    document.add_annotation("ann", 500, 600)
    document.to_file(str(tmp_path / "edited.eaf"))
    assert [(v.seen, v.marks[0].interval) for v in read_labels(tmp_path / "edited.eaf")] == [
        ((0, 100), (10, 20)),
        ((500, 600), (500, 600)),
    ]


@pytest.mark.parametrize(
    ("annotator", "keys"), [("model", {"external_data", "results"}), ("consensus", {"taxonomy", "database"})]
)
def test_activitynet_has_one_form_for_predictions_and_one_for_truth(annotator, keys):
    written = labels_bytes(
        Bundle.of([Viewing("walk", annotator, (Mark(0, 1500, 0.5),))], {"walk": 9000}), "activitynet"
    )
    assert json.loads(written).keys() == {"version", "looked", *keys}


def test_captions_are_in_time_order_and_hold_only_text():
    written = [
        Viewing("walk", "ann", (Mark(3_600_001, 3_661_000, answers={"what": "<b>\n\n--> &"}),)),
        Viewing("walk", "model", (Mark(0, 1500, 0.5),), label="look"),
    ]
    assert labels_bytes(Bundle.of(written), "vtt").decode().split("\n\n") == [
        "WEBVTT",
        "00:00:00.000 --> 00:00:01.500\nmodel: look (0.50)",
        "01:00:00.001 --> 01:01:01.000\nann\nwhat: &lt;b&gt; --&gt; &amp;\n",
    ]


def tiers_of(path):
    document = pympi.Eaf(str(path), suppress_version_warning=True)
    names = document.get_tier_names()
    return {
        name: sorted(annotation[:3] for annotation in document.get_annotation_data_for_tier(name))
        for name in names
    }


def test_elan_has_a_tier_for_each_person_and_group_or_lone_label(tmp_path):
    scheme = [
        LabelSpec("sit", group="posture"),
        LabelSpec("walk", group="posture"),
        LabelSpec("peck", Kind.POINT),
    ]
    written = read("annotator,start,end,label\nann,1,2,sit\nann,2,3,walk\nann,2,2,peck\nben,1,3,walk")
    write_labels(written, tmp_path / "out.eaf", definitions=scheme)
    assert tiers_of(tmp_path / "out.eaf") == {
        "ann: posture": [(1000, 2000, "sit"), (2000, 3000, "walk")],
        "ann: peck": [(2000, 2040, "peck")],
        "ben: posture": [(1000, 3000, "walk")],
        "ben: peck": [],
    }
    document = pympi.Eaf(str(tmp_path / "out.eaf"), suppress_version_warning=True)
    assert [entry[0][0][0] for entry in document.get_cv_entries("posture").values()] == ["sit", "walk"]
    assert sorted(read_labels(tmp_path / "out.eaf"), key=key) == sorted(written, key=key)
    assert read_scheme(InputFile.of(tmp_path / "out.eaf")) == scheme


def parents_of(path):
    tiers = pympi.Eaf(str(path), suppress_version_warning=True).tiers
    return {name: tier[2]["PARENT_REF"] for name, tier in tiers.items() if "PARENT_REF" in tier[2]}


@pytest.mark.parametrize(("hand_begins_ms", "parent"), [(2000, "gaze"), (500, None)])
def test_an_elan_tier_keeps_its_parent_if_its_marks_lie_within_it(tmp_path, hand_begins_ms, parent):
    (path := tmp_path / "walk.eaf").write_text(EAF.replace('"2000"', f'"{hand_begins_ms}"'))
    for _ in range(2):
        write_bundle(read_sets([[path]], ReadOptions()).as_written(), path)
        assert parents_of(path).get("hand") == parent


@pytest.mark.parametrize("name", ["P45_annotation.eaf", "P102.eaf"])
def test_a_real_elan_file_converts_back_to_its_own_tiers(outside_data, tmp_path, name):
    original = outside_data / "formats" / name
    write_bundle(
        read_sets([[original]], ReadOptions(), keep_spellings=True).as_written(), tmp_path / "out.eaf"
    )
    assert tiers_of(tmp_path / "out.eaf") == tiers_of(original)
    assert len(tiers_of(original)) == 29
    assert parents_of(tmp_path / "out.eaf") == parents_of(original)
