import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse

from annotator.results.truth.queries import is_current, stored_truth
from tests.support.cast import run_jobs
from tests.support.marking import spans, submit
from tests.support.viewings import seconds


@pytest.mark.usefixtures("transactional_db")
def test_results_stored_for_one_label_open_at_once_and_are_then_worked_out_again(owner, study, video, chunk):
    for name in ("ana", "ben"):
        submit(chunk, name, (10, 20), (50, 60))
    run_jobs()
    old = MigrationLoader(connection).project_state(("truth", "0001_initial")).apps
    said = {"answers": {"description": "a cup"}}
    call_command("migrate", "truth", "0001", verbosity=0)
    try:
        old.get_model("truth", "Correction").objects.create(
            video_id=video.pk, stretches=spans((5, 25)), marks=[spans((12, 18))[0] | said], version=3
        )
        figures = {"support": 1, "people": 2, "start_spread_ms": 0, "end_spread_ms": 0, "answers": {}}
        intervals = [span | figures for span in spans((10, 20), (50, 60))]
        old.get_model("truth", "VideoConsensus").objects.update(intervals=intervals, seen=[[0, 160_000]])
    finally:
        call_command("migrate", verbosity=0)

    marks = stored_truth([video])[video.pk]["engaged"].marks
    assert (seconds(marks), marks[0].answers, is_current(study)) == (
        [(12, 18), (50, 60)],
        said["answers"],
        False,
    )
    assert owner.get(reverse("api_correction", args=[study.pk, video.pk])).json()["version"] == 3
    run_jobs()
    assert owner.get(reverse("api_agreement", args=[study.pk])).json()["figures"]["alpha"] == 1
