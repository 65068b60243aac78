import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.results.detection.queries import possible_splits
from annotator.results.truth.editing import save_correction
from annotator.studies.videos.batch import ingest_files
from annotator.studies.videos.library import edit_video
from engine.detection.splits import folds_for
from engine.errors import InputError
from engine.marks import VideoInfo
from tests.support.cast import video_rows
from tests.support.forms import form_on
from tests.support.videos import write_video

TABLE = "video,session,Condition\na,10,drug\nb.mp4,2,saline\nc,2,drug\nlost,1,drug\n"


@pytest.fixture
def page(study):
    for name in ("a.mp4", "b.mp4", "c.mp4"):
        video_rows(study, name)
    return reverse("videos", args=[study.pk])


def send_table(owner, page, text):
    table = SimpleUploadedFile("videos.csv", text.encode())
    return form_on(owner, page, "Read the table").send(table=table, follow=True).text


def test_a_tables_columns_are_kept_and_exported_in_their_order(owner, study, page):
    answer = send_table(owner, page, TABLE)
    assert "describes 3 of the videos" in answer
    assert "lost" in answer
    send_table(owner, page, "video,condition,session\na,saline,\n")
    exported = owner.get(f"/api/studies/{study.pk}/exports/videos/").content.decode("utf-8-sig").splitlines()
    assert exported[0] == "video,duration,recorder,scenario,session,Condition"
    assert exported[1].endswith(",10,saline")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("video,age\nelsewhere,3\n", "names none of the study"),
        (f"video,age,note\na,3,\nb,4,{'x' * 501}\n", "over 500 characters"),
        ("age\n3\n", "video"),
    ],
)
def test_a_table_that_does_not_fit_changes_nothing(owner, study, page, table, cause):
    assert cause in send_table(owner, page, table).partition('notice error" role="alert">')[2]
    assert (study.video_columns, study.videos.first().columns) == ([], {})


def test_the_page_and_the_api_filter_by_any_column(owner, viewer, study, page):
    send_table(owner, page, TABLE)
    query = "?where=Condition=drug&where=session=2&where="
    shown = viewer.get(page + query)
    assert [row[0].name for row in shown.context["videos"]] == ["c.mp4"]
    assert shown.context["filter"].facets["session"] == ["2", "10"]
    listed = viewer.get(reverse("api_videos", args=[study.pk]) + query).json()["results"]
    assert [video["columns"] for video in listed] == [{"session": "2", "Condition": "drug"}]
    assert viewer.get(page + "?where=weight=3").status_code == 400


def test_the_api_changes_only_the_columns_that_it_is_sent(owner, study, page):
    url = reverse("api_video", args=[study.pk, study.videos.first().pk])
    owner.patch(url, {"columns": {"age": 4, "room": "B"}}, format="json")
    answer = owner.patch(url, {"columns": {"Room": "", "sex": "f"}}, format="json")
    assert answer.json()["columns"] == {"age": "4", "sex": "f"}
    assert owner.patch(url, {"columns": {"Recorder": "Ann"}}, format="json").status_code == 400
    form_on(owner, page, "Remove “age”").send()
    assert (study.video_columns, study.videos.first().columns) == (["room", "sex"], {"sex": "f"})


def test_ingesting_again_fills_only_blank_columns(study, tmp_path, caplog):
    file = write_video(tmp_path / "walk.mp4", 0.2)
    ingest_files(study, {file: VideoInfo("walk.mp4", columns={"age": "4", "sex": ""})}, release=False)
    ingest_files(study, {file: VideoInfo("walk.mp4", columns={"Age": "5", "sex": "f"})}, release=False)
    assert study.videos.get().columns == {"age": "4", "sex": "f"}
    assert "keeps its Age" in caplog.text


def test_a_column_is_a_split(owner, study, page):
    for video, room in zip(study.videos.all(), "AAB", strict=True):
        edit_video(video, {"room": room, "site": "Leeds"})
        save_correction(video, [{"start_ms": 0, "end_ms": 9000}], [])
    assert possible_splits(study) == ["video", "room"]
    url = f"/api/studies/{study.pk}/evaluations/"
    assert owner.post(url, {"split": "room"}, format="json").status_code == 202
    assert "room" in owner.post(url, {"split": "floor"}, format="json").json()["detail"]


def test_each_value_of_a_column_is_left_out_in_turn():
    videos = [VideoInfo(name, columns={"Room": room}) for name, room in zip("abc", "AAB", strict=True)]
    assert folds_for(videos, "room") == [("A", {"c"}, {"a", "b"}), ("B", {"a", "b"}, {"c"})]
    with pytest.raises(InputError, match=r"no column .floor.*Room"):
        folds_for(videos, "floor")
