import cv2
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.jobs.attempt import Attempt
from annotator.jobs.models import Job
from annotator.results.gaze import predicting
from annotator.results.gaze.jobs import request_gaze
from annotator.results.gaze.models import GazeSecond
from annotator.results.gaze.panel import gaze_panel
from annotator.storage import media
from annotator.studies.models import Video
from annotator.studies.videos.private import change_private
from engine.intervals import Interval
from tests.support.cast import run_jobs, video_rows
from tests.support.gaze import BLUE_PLACE, RED_PLACE, gaze_upload, two_discs
from tests.support.stimuli import distance

pytestmark = pytest.mark.sqlite_only

ON_THE_DISCS = [RED_PLACE] * 20 + [BLUE_PLACE] * 20


@pytest.fixture
def video(study, tmp_path):
    return two_discs(study, tmp_path)


def address(video):
    return f"/api/studies/{video.study_id}/videos/{video.pk}/gaze/"


@pytest.fixture
def url(video):
    return address(video)


def seconds(client, url):
    return {row["second"]: row for row in client.get(f"{url}seconds/?start_ms=0&end_ms=10000").json()}


def thumbnail(client, url, start_ms, end_ms):
    return client.get(f"{url}thumbnail/?start_ms={start_ms}&end_ms={end_ms}")


def panel(client, video):
    return client.get(reverse("timeline", args=[video.study_id, video.pk])).content.decode()


def middle_colour(response):
    bgr = cv2.imdecode(np.frombuffer(response.content, np.uint8), cv2.IMREAD_COLOR)[56, 56]
    return ("blue", "green", "red")[bgr.argmax()] if np.ptp(bgr) > 100 else "grey"


def upload(client, url, file):
    assert client.post(f"{url}truth/", {"file": file}).status_code == 202
    run_jobs()
    return client.get(url).json()


def test_gaze_is_predicted_on_request_and_shown_to_viewers(owner, viewer, url):
    assert not any(viewer.get(url).json().values())
    assert viewer.get(f"{url}points/").status_code == 404
    assert viewer.post(url, {}, format="json").status_code == 403
    assert owner.post(url, {}, format="json").status_code == 202
    run_jobs()

    assert viewer.get(url).json()["method"] == "fused"
    shown = seconds(viewer, url)
    assert [len(shown[second]["points"]) for second in range(4)] == [15] * 4
    assert distance(shown[3]["points"][7], BLUE_PLACE) < 0.08
    assert middle_colour(thumbnail(viewer, url, 100, 300)) == "red"
    assert middle_colour(thumbnail(viewer, url, 1900, 4000)) == "blue"
    lines = viewer.get(f"{url}points/").content.decode().splitlines()
    assert (len(lines), lines[-1].split(",")[0]) == (61, "3.933")


def test_fused_stands_in_only_until_the_weights_are_there(owner, video, url, request):
    request_gaze(video)
    run_jobs()
    assert owner.get(url).json()["stood_in"]
    assert "which is less accurate, stood in" in panel(owner, video)
    request.getfixturevalue("picture_weights")
    request_gaze(video)
    run_jobs()
    state = owner.get(url).json()
    assert (state["method"], state["stood_in"], state["adapted"]) == ("learned", False, False)


def test_a_new_run_replaces_the_old_one_only_when_it_is_done(owner, video, url):
    request_gaze(video, "itti")
    run_jobs()
    owner.post(url, {"method": "gbvs"}, format="json")
    owner.post(url, {"method": "centre"}, format="json")
    assert (owner.get(url).json()["method"], len(seconds(owner, url))) == ("itti", 4)
    run_jobs()
    assert (owner.get(url).json()["method"], GazeSecond.objects.count()) == ("centre", 4)


def test_true_gaze_is_placed_by_the_sources_frames_and_scored(owner, url):
    state = upload(owner, url, gaze_upload(ON_THE_DISCS))
    assert state["scores"]["fused"]["points"] == 40
    assert state["scores"]["fused"]["auc"] > 0.95 > state["scores"]["centre"]["auc"]
    shown = seconds(owner, url)
    assert {tuple(point) for frame in shown[1]["true_points"] for point in frame} == {RED_PLACE}
    assert shown[2]["true_points"][0] == [list(BLUE_PLACE)]


def test_a_bad_file_is_explained_and_the_good_one_stays_in_use(owner, video, url):
    request_gaze(video, "centre")
    scores = upload(owner, url, gaze_upload([(0.9, 0.1)] * 40))["scores"]
    assert middle_colour(thumbnail(owner, url, 0, 2000)) == "grey"  # it follows true gaze
    state = upload(owner, url, SimpleUploadedFile("notes.csv", b"frame,x,y\n0,0.5,0.5\nsoon,0.5,0.5\n"))
    bad, good = state["true_gaze"]
    assert "notes.csv, row 3" in bad["job"]["error"]
    assert (good["in_use"], state["scores"]) == (True, scores)

    for each in (bad, good):
        assert owner.delete(f"{url}truth/{each['id']}/").status_code == 204
    run_jobs()
    assert owner.get(url).json()["scores"] == {}
    assert not any(seconds(owner, url)[0]["true_points"])
    assert not list(media.keys(f"{video.folder}/gaze"))


@pytest.mark.parametrize(
    ("places", "cause"),
    [
        (ON_THE_DISCS * 100, "Only 40 of the 4,000 gaze points are on a frame"),
        ([RED_PLACE] + [("", "")] * 39, "Only 1 of the file's 40 rows can be used"),
    ],
)
def test_a_file_that_is_nearly_all_left_out_is_refused(owner, url, places, cause):
    state = upload(owner, url, gaze_upload(places))
    assert cause in state["true_gaze"][0]["job"]["error"]
    assert (state["true_gaze"][0]["in_use"], state["scores"]) == (False, {})


def test_the_page_says_how_much_of_a_file_is_used_and_which_pictures_follow_it(owner, video, url):
    request_gaze(video, "centre")
    upload(owner, url, gaze_upload([RED_PLACE] * 3 + [("", "")] * 35 + [(2, 2)] * 2 + [BLUE_PLACE] * 2))
    assert "3 of its 42 rows are used" in panel(owner, video)
    assert "ends. Left out 2 gaze points outside the picture." in panel(owner, video)
    stills = gaze_panel(video, [Interval(0, 2000), Interval(2000, 4000)]).stills
    assert [still.tracked for still in stills] == [True, False]
    assert middle_colour(thumbnail(owner, url, 0, 4000)) == "red"


def test_marking_time_private_deletes_its_pictures_at_once_and_for_good(owner, video, url):
    request_gaze(video, "itti")
    upload(owner, url, gaze_upload(ON_THE_DISCS))
    change_private(video, add=[(200, 1800)])
    assert list(GazeSecond.objects.values_list("second", flat=True)) == [3]
    assert thumbnail(owner, url, 0, 2000).status_code == 404

    Attempt.start(Job.objects.get(state="pending", function__endswith="predicting:predict").pk).run()
    assert GazeSecond.objects.count() == 1  # it waits for the proxy
    run_jobs()
    assert list(seconds(owner, url)) == [2, 3]
    assert middle_colour(thumbnail(owner, url, 0, 4000)) == "blue"
    assert owner.get(url).json()["scores"]["itti"]["points"] == 20

    change_private(video, remove=[(0, 2000)])
    run_jobs()
    assert middle_colour(thumbnail(owner, url, 0, 2000)) == "red"


def test_a_running_job_stores_nothing_of_time_that_became_private(video, monkeypatch):
    analyse = predicting.analyse

    def analyse_then_hide(*args, **options):
        analysis = analyse(*args, **options)
        change_private(Video.objects.get(), add=[(0, 2000)])
        return analysis

    monkeypatch.setattr(predicting, "analyse", analyse_then_hide)
    Attempt.start(request_gaze(video, "centre").pk).run()
    assert not GazeSecond.objects.exists()


def test_bad_requests_are_refused(owner, outsider, study):
    url = address(video_rows(study))
    assert outsider.get(url).status_code == 404
    assert owner.post(url, {"method": "magic"}, format="json").status_code == 400
    assert owner.post(f"{url}truth/", {}).status_code == 400
    assert owner.get(f"{url}seconds/?start_ms=0&end_ms=61000").status_code == 400
    assert thumbnail(owner, url, "soon", 10**30).status_code == 400
    unready = address(video_rows(study, "new", state=Video.State.PREPARING))
    assert "still being prepared" in owner.post(unready, {}, format="json").json()["detail"]
