import csv
import io
import json
import subprocess
import sys

import pytest

CROWD = """video,annotator,start,end,touched,description
walk,ana,10,20,Yes,a cup
walk,ben,10,20,Yes,mug
walk,cy,10,20,No,mug
walk,cy,50,60,No,door
hall,ana,,,,
hall,ben,,,,
"""


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def videos(file):
    return file("videos.csv", "video,duration,scenario\nwalk.mp4,100,park\nhall.mp4,50,mall\n")


def test_consensus_prints_intervals_answers_and_empty_videos(linger, file, caplog):
    result = linger("consensus", file("crowd.csv", CROWD))
    walk, hall = sorted(
        csv.DictReader(io.StringIO(result.stdout)), key=lambda row: row["video"], reverse=True
    )
    assert [float(walk[key]) for key in ("start", "end", "score", "start_spread")] == [10, 20, 1, 0]
    assert (walk["touched"], walk["description"], hall["start"]) == ("Yes", "mug | a cup", "")
    assert "duration" in caplog.text


def test_consensus_says_which_stretches_were_seen(linger, file):
    labels = file("part.csv", "video,annotator,start,end,seen_start,seen_end\nv,a,1,5,0,10\nv,b,,,20,30\n")
    rows = csv.DictReader(io.StringIO(linger("consensus", labels).stdout))
    assert [(float(row["seen_start"]), float(row["seen_end"])) for row in rows] == [(0, 10), (20, 30)]


def test_consensus_of_a_first_chunk_says_nothing_of_the_rest(linger, file, tmp_path):
    labels = file("part.csv", "video,annotator,start,end,seen_start,seen_end\nv,a,1,5,0,10\n")
    linger("consensus", labels, "-o", tmp_path / "out.csv")
    truth = file("truth.csv", "video,annotator,start,end\nv,me,1,5\nv,me,20,30\n")
    assert json.loads(linger("score", tmp_path / "out.csv", truth, "--json").stdout)["frame_f1"] == 1


@pytest.mark.parametrize("name", ["out.json", "out.eaf"])
def test_consensus_does_not_pass_a_guessed_duration_on(linger, file, tmp_path, name):
    linger("consensus", file("one.csv", "video,annotator,start,end\nv,a,0,10\n"), "-o", tmp_path / name)
    truth = file("truth.csv", "video,annotator,start,end\nv,me,0,20\n")
    assert json.loads(linger("score", tmp_path / name, truth, "--json").stdout)["frame_recall"] == 0.5


def test_a_refusal_loads_no_django():
    command = [sys.executable, "-X", "importtime", "-m", "annotator.cli", "consensus", "absent.csv"]
    errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert "does not exist" in errors
    assert "django" not in errors


def test_consensus_is_an_input_to_score(linger, file, tmp_path):
    linger("consensus", file("crowd.csv", CROWD), "--rule", "majority", "-o", tmp_path / "out.csv")
    truth = file("truth.csv", "video,annotator,start,end\nwalk,me,10,30\nhall,me,,\n")
    figures = json.loads(linger("score", tmp_path / "out.csv", truth, "--json").stdout)
    assert figures["frame_f1"] == pytest.approx((2 / 3 + 1) / 2)
    assert "boundary" in linger("score", tmp_path / "out.csv", truth).stdout


def test_agreement_gives_the_contracts_keys(linger, file, videos):
    arguments = (file("crowd.csv", CROWD), "--videos", videos)
    reference = file("reference.csv", "video,annotator,start,end\nwalk,me,10,20\n")
    figures = json.loads(linger("agreement", *arguments, "--reference", reference, "--json").stdout)
    assert figures["reference"]["frame_f1"] == pytest.approx((1 + 1 + 2 / 3) / 3)
    assert 0 < figures["alpha"] < 1
    assert {"frame_f1", "boundary_f1", "presence_f1"} <= figures.keys()
    assert (list(figures["scenarios"]), list(figures["questions"])) == (["mall", "park"], ["touched"])
    assert "Random against consensus" in linger("agreement", *arguments).stdout


SCHEME = """video,annotator,label,start,end
walk,ana,sit,0,10
walk,ana,run,10,20
walk,ana,peck,5,5
walk,ben,sit,0,12
walk,ben,run,12,20
walk,ben,peck,6.5,6.5
hall,ana,sit,5,15
"""


def rows_of(result, *columns):
    return [tuple(row[column] for column in columns) for row in csv.DictReader(io.StringIO(result.stdout))]


def test_consensus_takes_every_label_with_groups_and_points(linger, file):
    result = linger("consensus", file("scheme.csv", SCHEME), "--exclusive", "all", "--tolerance", 2)
    rows = [row for row in rows_of(result, "video", "label", "start", "end") if row[2]]
    assert {(video, label, float(start), float(end)) for video, label, start, end in rows} == {
        ("walk", "sit", 0, 11),
        ("walk", "run", 11, 20),
        ("walk", "peck", 5.75, 5.75),
        ("hall", "sit", 5, 15),
    }


def test_agreement_on_a_scheme_says_what_it_rests_on(linger, file, videos):
    arguments = (file("scheme.csv", SCHEME), "--videos", videos, "--exclusive", "sit,run")
    figures = json.loads(linger("agreement", *arguments, "--json").stdout)
    assert (figures["double_coded_s"], figures["double_coded_videos"]) == (100, 1)
    assert "kappa" not in figures
    assert [figures["labels"]["peck"][key] for key in ("kappa", "frame_f1", "event_f1")] == [None, None, 0]
    [group] = figures["groups"]
    assert (group["labels"], group["confusion"]) == (["sit", "run"], [[10, 0, 0], [2, 8, 0], [0, 0, 80]])
    assert "of which 1.7 min (67%) in 1 video was coded" in linger("agreement", *arguments).stdout


def test_summary_has_zeros_and_the_videos_own_columns(linger, file):
    videos = file("videos.csv", "video,duration,condition,count\nwalk,100,drug,3\nhall,50,saline,4\n")
    result = linger("summary", file("scheme.csv", SCHEME), "--videos", videos)
    assert result.stdout.splitlines()[:4] == [
        "video,annotator,label,count,total_s,share,mean_s,latency_s,condition,video_count",
        "hall,ana,peck,0,,,,,saline,4",
        "hall,ana,run,0,0.0,0.0,,,saline,4",
        "hall,ana,sit,1,10.0,0.2,10.0,5.0,saline,4",
    ]


def test_summary_gives_bins_and_transitions(linger, file):
    labels = file("scheme.csv", SCHEME)
    binned = linger("summary", labels, "--bin", 10, "--label", "sit", "--video", "hall")
    assert rows_of(binned, "bin_start_s", "count", "total_s") == [("0.0", "1", "5.0"), ("10.0", "0", "5.0")]
    steps = linger("summary", labels, "--transitions", "--exclusive", "all")
    assert ("ben", "sit", "run", "1") in rows_of(steps, "annotator", "from", "to", "count")


def test_report_writes_one_file_and_says_the_verdict(linger, file, tmp_path):
    result = linger("report", file("scheme.csv", SCHEME), "-o", tmp_path / "report.html")
    assert "more double coding" in result.stdout
    assert "no duration for 2 videos" in (tmp_path / "report.html").read_text()


def test_score_rewards_no_label_for_being_absent(linger, file):
    truth = file("truth.csv", "video,label,start,end\na,sit,0,10\nb,run,0,10\nb,peck,3,3\n")
    predicted = file("predicted.csv", "video,label,start,end,score\na,sit,0,10,0.9\nb,peck,3.5,3.5,1\n")
    figures = json.loads(linger("score", predicted, truth, "--json").stdout)
    assert {label: scores["frame_f1"] for label, scores in figures["labels"].items()} == {
        "peck": None,
        "run": 0,
        "sit": 1,
    }
    assert (figures["frame_f1"], figures["map"], figures["labels"]["peck"]["event_f1"]) == (0.5, 0.5, 1)


def test_score_takes_overlapping_marks_as_instances(linger, file):
    truth = file("truth.csv", "video,start,end\nv,10,12\nv,11.8,14\nv,13.8,16\n")
    figures = json.loads(
        linger("score", file("one.csv", "video,start,end\nv,10,12\n"), truth, "--json").stdout
    )
    assert (figures["iou_precision"], figures["iou_recall"], figures["map"]) == (1, 1 / 3, None)


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        (["consensus"], "video,annotator,start,end,role\nv,a,1,2,rejected\n", "nobody to count"),
        (["consensus", "--min-length", "nan"], CROWD, "seconds"),
        (["consensus", "--exclusive", "sit,fly"], SCHEME, "no label 'fly'"),
        (["agreement", "--tolerance", "1000"], SCHEME, "tolerance"),
        (["summary", "--bin", "0"], SCHEME, "above 0"),
        (["summary", "--bin", "0.001"], "video,start,end\nv,0,9000.5\n", "longer bins"),
        (["summary", "--by", "subject"], CROWD, "description, touched"),
        (["summary", "--transitions"], SCHEME, "--exclusive"),
        (["report", "-o", "report.pdf"], SCHEME, ".html"),
        (["agreement"], "video,annotator,start,end\nv,a,1,2\n", "two annotators"),
    ],
)
def test_refusals_name_the_cause(linger, file, command, text, message):
    result = linger(*command, file("labels.csv", text))
    assert result.exit_code
    assert message in result.stderr


def test_consensus_never_overwrites_its_input(linger, file):
    labels = file("crowd.csv", CROWD)
    assert linger("consensus", labels, "-o", labels).exit_code
    assert labels.read_text() == CROWD
