import json

import pytest

from engine.errors import InputError
from engine.formats import load_labels, read_labels
from engine.formats.registry import read_scheme
from engine.marks import VideoInfo
from tests.support import label_files as files
from tests.support.label_files import REPORTS, brief, marked, read, source


def test_elan_shifts_by_the_origin_and_tells_aligned_children_from_symbolic():
    viewings = read(files.EAF)
    assert brief(viewings) == [
        ("my walk.mp4", "ann", "gaze: shelf", [(1500, 4500)]),
        ("my walk.mp4", "ann", "hand", [(2500, 4500)]),
    ]
    assert viewings[0].marks[0].answers == {"clear": "yes"}


@pytest.mark.parametrize("label", ["gaze", "Shelf", "gaze: shelf"])
def test_an_elan_label_is_picked_by_tier_or_value(label):
    assert brief(read(files.EAF, label=label)) == [("my walk.mp4", "ann", label, [(1500, 4500)])]


@pytest.mark.parametrize(
    "content",
    [
        "default\t\t00:00:02.500\t2.5\t00:01:04.000\t64.0\t00:01:01.500\t61.5\t7\n",
        "default\t2.5\t64.0\t61.5\t7\n",
        "default\t33\t2500\t64000\t61500\t7\n",
        "default\t\t2500\t64000\t7\n",
        "default\t\t2.5\t2500\t00:00:02:12\t64.0\t64000\t00:01:04:00\t7\n",
        "Begin Time - ss.msec\tEnd Time - ss.msec\tDuration - ss.msec\tdefault\n2.5\t64.0\t61.5\t7\n",
        "Begin Time - msec\tEnd Time - msec\tdefault\n2500\t64000\t7\n",
    ],
)
def test_elan_text_in_any_choice_of_time_formats(content):
    assert brief(read(content, "ann.txt", video="walk")) == [("walk", "ann", "7", [(2500, 64000)])]


def test_elan_text_names_its_video_in_a_comment():
    comment = '"#file:///C:/clips/walk.mp4 -- offset: 0, duration: 00:10:00.000"\n\n'
    assert read(comment + files.ELAN_ROWS)[0].video == "walk.mp4"


@pytest.mark.parametrize(
    ("tiers", "value", "expected"),
    [
        (("ann", "ben"), "engaged", [("ann", "engaged"), ("ben", "engaged")]),
        (("coder1", "Coder 2"), "", [("coder1", ""), ("Coder 2", "")]),
        (("look", "touch"), "x", [("labels", "look: x"), ("labels", "touch: x")]),
    ],
)
def test_tiers_are_people_only_where_that_is_plain(tiers, value, expected):
    content = "".join(f"{tier}\t\t1.0\t2.0\t1.0\t{value}\n" for tier in tiers)
    assert [(v.annotator, v.label) for v in read(content)] == expected


def test_boris_gives_states_points_subjects_and_durations():
    corpus = load_labels([source(files.BORIS, "ann.csv")])
    assert brief(corpus.viewings) == [
        ("walk.mp4", "ann", "look", [(1800, 8125)]),
        ("walk.mp4", "ann", "blink", [(9000, 9000)]),
    ]
    assert corpus.viewings[0].marks[0].answers == {"subject": "child"}
    assert corpus.durations_ms == {"walk.mp4": 90_500}


def test_two_boris_observations_of_one_video_are_two_annotators():
    content = files.BORIS.replace("Media file", "Media file name").replace("first", "second", 1)
    assert {viewing.annotator for viewing in read(content)} == {"first", "second"}


@pytest.mark.parametrize("content", [files.VIA_PROJECT, files.VIA_EXPORT])
def test_via_spells_out_its_option_ids(content):
    [viewing] = read(content)
    assert (viewing.video, viewing.label, viewing.marks[0].interval) == ("walk.mp4", "look", (1250, 3500))
    assert viewing.marks[0].answers == {"hands": "left, right"}


def test_label_studio_counts_frames_from_one_and_includes_the_last():
    viewings = read(files.LABEL_STUDIO, fps=25)
    assert brief(viewings) == [
        ("walk.mp4", "4", "look", [(0, 400)]),
        ("walk.mp4", "ben@example.org", "look", []),
    ]
    assert viewings[0].marks[0].answers == {"touched": "yes"}


def test_label_studio_takes_its_rate_from_the_config_or_asks():
    [task] = files.LABEL_STUDIO
    project = {"label_config": '<Video name="v" value="$video" frameRate="10.0"/>'}
    webhook = {"annotation": task["annotations"][0], "task": {"data": task["data"]}, "project": project}
    assert read(webhook)[0].marks[0].end_ms == 1000
    with pytest.raises(InputError, match="--fps"):
        read(files.LABEL_STUDIO)


def test_activitynet_truth_and_predictions():
    predictions = {"results": {"walk": [{"segment": [-0.1, 2], "label": "look", "score": 0.9}]}}
    corpus = load_labels([source(predictions, "model.json")], [source(files.ACTIVITYNET, "truth.json")])
    assert brief(corpus.labels[0]) == [("walk", "model", "look", [(0, 2000)])]
    assert corpus.labels[0][0].marks[0].score == 0.9
    assert brief(corpus.labels[1]) == [("walk", "truth", "look", [(1500, 3000)])]
    assert corpus.durations_ms == {"walk": 60_500}


@pytest.mark.parametrize(
    ("name", "count", "total_ms"),
    [
        ("BORIS_IRR_SB.csv", 21, 1_422_181),
        ("BORIS_RA.csv", 15, 806_663),
        ("boris_aggregated_full_1.tsv", 10, 92_225),
        ("wetlab_sbj_12_elan_0_10.txt", 28, 179_079),
        ("wetlab_sbj_0_elan_10_20.txt", 17, 267_078),
        ("P45_annotation.eaf", 102, 562_140),
        ("echo_four_videos.json", 13, 30_114),
        ("industrial_demo.json", 0, 0),
        # 6,345 frames at 15 fps; each of the 40 boundaries is rounded to its millisecond.
        ("label_studio_export.json", 20, pytest.approx(423_000, abs=40 / 3)),
        ("label_studio_webhook.json", 2, 840),
    ],
)
def test_real_files(outside_data, name, count, total_ms):
    viewings = read_labels(outside_data / "formats" / name, fps=15)
    lengths_ms = [mark.interval.length_ms for viewing in viewings for mark in viewing.marks]
    assert (len(lengths_ms), sum(lengths_ms)) == (count, total_ms)


def test_each_elan_camera_has_its_own_origin():
    path = REPORTS / "elan_two_cameras.eaf"
    assert marked(read_labels(path, video="head.mp4")) == [("head.mp4", 17.5, 27.5)]
    assert marked(load_labels([path], videos=[VideoInfo("head")]).viewings) == [("head", 17.5, 27.5)]
    assert load_labels([path]).warnings[0].options == ["video"]
    with pytest.raises(InputError, match="start at different times"):
        read_labels(path, video="other.mp4")


def test_an_elan_time_that_is_not_whole_is_named():
    with pytest.raises(InputError, match="time slot 'ts1'"):
        read_labels(REPORTS / "elan_float_times.eaf")


def test_an_elan_tier_taken_as_a_label_keeps_its_texts():
    assert read(files.EAF, label="gaze")[0].marks[0].answers == {"text": "shelf", "clear": "yes"}


def test_an_elan_template_is_a_scheme():
    entries = "".join(
        f"<CV_ENTRY_ML><CVE_VALUE>{word}</CVE_VALUE></CV_ENTRY_ML>" for word in ("shelf", "floor")
    )
    template = files.EAF.replace('"aligned" TIME', '"aligned" CONTROLLED_VOCABULARY_REF="v" TIME').replace(
        "</ANNOTATION_DOCUMENT>",
        f'<CONTROLLED_VOCABULARY CV_ID="v">{entries}</CONTROLLED_VOCABULARY></ANNOTATION_DOCUMENT>',
    )
    labels = [
        (label.name, label.group, [q["text"] for q in label.questions])
        for label in read_scheme(source(template))
    ]
    assert labels == [("shelf", "gaze", ["clear"]), ("floor", "gaze", ["clear"]), ("hand", "", ["Text"])]


@pytest.mark.parametrize(
    ("tag", "data", "end_ms"),
    [
        ('<Video value="$video"/>', {"fps": 50}, 417),
        ('<Video frameRate="$about.rate"/>', {"about": {"rate": "50"}}, 200),
        ('<Video frameRate="$missing"/>', {}, 417),
        ('<Video frameRate="0.04"/>', {}, 400),
        ("", {"frame_rate": 20}, 500),
    ],
)
def test_label_studio_is_read_at_the_rate_that_it_counted_with(tag, data, end_ms):
    [task] = files.LABEL_STUDIO
    task = task | {"data": task["data"] | data, "label_config": tag}
    assert read([task], fps=10)[0].marks[0].end_ms == end_ms


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ls_rate_per_task.json", [("walk.mp4", 10, 20), ("shop.mp4", 10, 20)]),
        ("ls_box_twin.json", [("walk.mp4", 1, 3)]),
        ("ls_seconds_template.json", [("walk.mp4", 10, 20)]),
    ],
)
def test_label_studio_needs_no_rate_where_its_file_shows_one(name, expected):
    assert marked(read_labels(REPORTS / name)) == expected


def test_label_studio_json_min():
    spans = [{"ranges": [{"start": 11, "end": 20}], "timelinelabels": ["look"]}]
    entry = {"video": "walk.mp4", "annotator": 3, "annotation_id": 1, "spans": spans}
    assert brief(read([entry], fps=10)) == [("walk.mp4", "3", "look", [(1000, 2000)])]


def test_a_subset_keeps_its_videos_on_both_sides():
    segments = [{"segment": [1, 2], "label": "look"}]
    truth = {"database": {name: {"subset": name, "annotations": segments} for name in ("training", "test")}}
    sets = [source({"results": {"training": segments, "test": segments}})], [source(truth)]
    assert [[viewing.video for viewing in side] for side in load_labels(*sets, subset="Test").labels] == [
        ["test"]
    ] * 2
    with pytest.raises(InputError, match="Pick from 'test', 'training'"):
        load_labels(*sets, subset="val")


def test_a_coder_who_used_only_one_of_the_tiers_has_the_same_labels():
    row = "{}\t\t1.0\t2.0\t1.0\t{}\n".format
    coders = [source(row("gaze", "shelf") + row("hand", "reach"), "ann"), source(row("gaze", "shelf"), "ben")]
    assert {viewing.label for viewing in read_labels(coders, video="walk")} == {"gaze: shelf", "hand: reach"}


def test_via_is_read_alike_after_another_program_has_saved_it():
    attributes = {
        key: attribute | {"type": str(attribute["type"])}
        for key, attribute in reversed(files.VIA_ATTRIBUTES.items())
    }
    assert read(json.dumps(files.VIA_PROJECT | {"attribute": attributes})) == read(
        json.dumps(files.VIA_PROJECT)
    )
    assert read(files.VIA_EXPORT.replace("\n", "\r")) == read(files.VIA_EXPORT)


def test_activitynet_takes_null_for_no_label_and_names_what_is_no_time():
    def document(**segment):
        return json.dumps({"database": {"walk": {"annotations": [segment]}}})

    assert [viewing.label for viewing in read(document(segment=["1", 2], label=None))] == [""]
    with pytest.raises(InputError, match="'n/a' is not a time"):
        read(document(segment=["n/a", 2]))
