import pytest

from annotator.jobs.models import Job
from annotator.results.detection.library import request_evaluation
from annotator.results.detection.queries import figures_of
from annotator.studies.lifecycle import create_study
from annotator.work.erasing import erase_identity
from tests.support.cast import run_jobs
from tests.support.flows import HALTS_S
from tests.support.marking import submit

pytestmark = pytest.mark.sqlite_only

QUICK = ["stillness", "always"]


def test_the_page_gives_the_table_the_curves_and_the_files(owner, viewer, study, add_walk, api):
    for name in ("a", "b"):
        submit(add_walk(name, recorder=f"={name}"), "bob", *HALTS_S)
    owner.post(f"/studies/{study.pk}/evaluation/", {"split": "recorder", "methods": QUICK})
    assert "Waiting" in viewer.get(f"/studies/{study.pk}/evaluation/").text
    run_jobs()

    page = viewer.get(f"/studies/{study.pk}/evaluation/").text
    assert "0.565 ±0.00" in page
    assert "one annotator against the others" in page
    assert page.count("data:image/svg+xml") == 3
    (listed,) = viewer.get(f"{api}/evaluations/").data["results"]
    figures = viewer.get(f"{api}/evaluations/{listed['id']}/json/").data
    assert figures["methods"]["always"]["frame_f1"] == pytest.approx(0.565, abs=0.001)
    assert "always,pooled,'=a,0.5646" in viewer.get(f"{api}/evaluations/{listed['id']}/csv/").text


def test_only_splits_that_can_work_are_offered(owner, study, add_walk):
    add_walk("a", scenario="mall")
    assert "Evaluate</button>" not in owner.get(f"/studies/{study.pk}/evaluation/").text
    add_walk("b", scenario="mall")
    page = owner.post(f"/studies/{study.pk}/evaluation/", {"split": "scenario", "methods": QUICK}).text
    assert ("Too few different videos" in page, "Across videos" in page, "Across scenarios" in page) == (
        True,
        True,
        False,
    )
    request_evaluation(study, "scenario", QUICK)
    run_jobs()
    assert "at least two scenarios" in owner.get(f"/studies/{study.pk}/evaluation/").text


def test_one_study_is_tested_on_another_of_the_same_owner(owner, study, add_walk, api):
    other = create_study("Other", owner.user)
    add_walk("here"), add_walk("there", to=other)
    asked = owner.post(f"{api}/evaluations/", {"test_study": other.pk, "methods": QUICK}, format="json")
    run_jobs()
    figures = owner.get(f"{api}/evaluations/{asked.data['id']}/json/").data
    assert figures["folds"] == [{"name": "test set", "train": ["here"], "test": ["there"]}]


def test_nobody_tests_on_a_study_that_is_not_theirs(owner, outsider, study, api):
    theirs = outsider.user.memberships.get().study_id
    assert owner.post(f"{api}/evaluations/", {"test_study": theirs}, format="json").status_code == 404
    owner.post(f"/studies/{study.pk}/evaluation/", {"split": theirs, "methods": QUICK})
    assert not study.evaluations.exists()


def test_the_studys_own_rule_gives_the_truth(owner, study, add_walk, api):
    study.consensus_rule = "majority"
    study.save()
    for name in ("a", "b"):
        submit(add_walk(name), "bob", HALTS_S[0])
    asked = owner.post(f"{api}/evaluations/", {"split": "video", "methods": ["always"]}, format="json")
    run_jobs()
    figures = owner.get(f"{api}/evaluations/{asked.data['id']}/json/").data
    assert figures["methods"]["always"]["frame_precision"] == pytest.approx(9.2 / 60)


def test_an_erased_recorders_name_leaves_folds_and_messages(study, add_walk):
    for name in ("a", "b"):
        add_walk(name, recorder="Rita")
        request_evaluation(study, "recorder", ["always"])
        run_jobs()
    add_walk("c", recorder="Ritalin")
    evaluation = request_evaluation(study, "recorder", ["always"])
    run_jobs()
    erase_identity(study.annotators.create(name="recorder-001", role="recorder", recorder="Rita"))
    evaluation.refresh_from_db()
    assert [fold["name"] for fold in figures_of(evaluation)["folds"]] == ["recorder-001", "Ritalin"]
    assert "Rita" not in str([*Job.objects.values(), evaluation.figures])
