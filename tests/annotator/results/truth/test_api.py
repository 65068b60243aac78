import pytest
from django.urls import reverse

from annotator.results.truth.queries import current_truth
from annotator.work import handout, people
from tests.support.cast import run_jobs
from tests.support.marking import spans, submit
from tests.support.viewings import seconds


@pytest.fixture
def correction_url(study, video):
    return reverse("api_correction", args=[study.pk, video.pk])


@pytest.fixture
def reference_url(study, chunk):
    return reverse("api_reference", args=[study.pk, chunk.pk])


def truth(video):
    return seconds(current_truth([video])[video.pk]["engaged"].track.marked)


def test_consensus_comes_with_support_answers_and_state(viewer, study, video, chunk):
    for name, words in (("ana", "a cup"), ("ben", "mug")):
        submit(chunk, name, (10, 20, {"touched": "Yes", "description": words}))
    run_jobs()
    [listed] = viewer.get(reverse("api_consensus_list", args=[study.pk])).json()["results"]
    assert listed == viewer.get(reverse("api_consensus", args=[study.pk, video.pk])).json()
    assert (listed["provisional"], listed["current"], listed["seen"]) == (True, True, spans((0, 160)))
    assert listed["consensus"][0]["answers"]["touched"] == [["Yes", 2]]
    assert listed["truth"][0]["answers"] == {"touched": "Yes", "description": "a cup | mug"}

    figures = viewer.get(reverse("api_agreement", args=[study.pk])).json()["figures"]
    assert (figures["alpha"], list(figures["questions"])) == (1, ["touched"])
    assert viewer.get(reverse("api_profiles", args=[study.pk])).json()["results"][0]["agreement"] == 1


def test_a_correction_survives_recomputing_and_the_rest_follows_the_crowd(
    owner, study, video, chunk, correction_url
):
    submit(chunk, "ana", (10, 20), (50, 60))
    run_jobs()
    owner.put(correction_url, {"stretches": spans((5, 25)), "marks": spans((12, 18))}, format="json")
    for name in ("ben", "cy"):
        submit(chunk, name, (10, 20), (70, 80))
    assert truth(video) == [(12, 18), (70, 80)]
    run_jobs()
    answer = owner.get(reverse("api_consensus", args=[study.pk, video.pk])).json()
    assert [(mark["start_ms"], mark["score"]) for mark in answer["truth"]] == [(12_000, 1), (70_000, 0.667)]
    assert answer["consensus"][0]["start_ms"] == 10_000

    owner.put(correction_url, {"stretches": [], "marks": []}, format="json")
    assert truth(video) == [(10, 20), (70, 80)]


def test_a_stale_correction_is_refused_and_a_repeated_one_is_not(owner, video, correction_url):
    first = {"version": 0, "stretches": spans((0, 30)), "marks": spans((1, 5))}
    assert [owner.put(correction_url, first, format="json").json()["version"] for _ in range(2)] == [1, 1]
    assert owner.put(correction_url, first | {"marks": []}, format="json").status_code == 409
    assert truth(video) == [(1, 5)]


@pytest.mark.parametrize(
    "body",
    [
        {"stretches": spans((0, 301)), "marks": []},
        {"stretches": spans((0, 30)), "marks": spans((5, 5))},
        {"stretches": spans((0, 30)), "marks": spans((1, 5), (4, 9))},
        {"stretches": spans((0, 30)), "marks": spans((20, 40))},
        {"stretches": spans((0, 30)), "marks": [{"start_ms": 1, "end_ms": 2, "answers": {"a\0": "b"}}]},
        {"marks": []},
        [],
    ],
)
def test_a_bad_correction_is_refused_whole(owner, correction_url, body):
    assert owner.put(correction_url, body, format="json").status_code == 400
    assert owner.get(correction_url).json() == {"version": 0, "stretches": [], "marks": []}


def test_only_owners_get_at_corrections_and_references(viewer, outsider, correction_url, reference_url):
    assert [client.get(correction_url).status_code for client in (viewer, outsider)] == [403, 404]
    assert [viewer.put(url, {}, format="json").status_code for url in (correction_url, reference_url)] == [
        403,
        403,
    ]


def test_a_practice_clip_goes_out_first_and_its_reference_stands_in(
    owner, study, video, chunk, reference_url
):
    owner.put(reference_url, {"use": "practice", "marks": spans((10, 20))}, format="json")
    for name in "abc":
        submit(video.chunks.last(), name, (200, 210))
    run_jobs()
    assert truth(video) == [(10, 20), (200, 210)]
    assert not study.videos.get().consensus.provisional
    assert video.chunks.first().wanted == 0

    video.chunks.filter(start_ms__gt=0).update(wanted=4)
    assert handout.take(people.admit(study)).purpose == "practice"

    assert owner.delete(reference_url).status_code == 204
    assert (truth(video), video.chunks.first().wanted) == ([(200, 210)], 3)


def test_mending_a_reference_mends_the_scores(owner, chunk, reference_url):
    owner.put(reference_url, {"use": "test", "marks": spans((100, 120))}, format="json")
    assignment = submit(chunk, "ana", (10, 20), purpose="test")
    chunk.video.study.annotators.update(failed_test=True)
    assert assignment.score == 0

    owner.put(reference_url, {"use": "test", "marks": spans((10, 20))}, format="json")
    assignment = chunk.assignments.get()
    assert (assignment.score, assignment.annotator.failed_test) == (1, False)


def test_a_reference_that_changed_since_it_was_read_is_not_overwritten(owner, reference_url):
    read = owner.put(reference_url, {"use": "check", "marks": []}, format="json").json()
    first, again, stale = (
        owner.put(reference_url, read | {"marks": spans(span)}, format="json")
        for span in ((1, 2), (1, 2), (3, 4))
    )

    assert [answer.status_code for answer in (first, again, stale)] == [200, 200, 409]
    assert owner.get(reference_url).json() == first.json()


def test_a_reference_must_lie_in_its_chunk(owner, reference_url):
    answer = owner.put(reference_url, {"use": "check", "marks": spans((150, 170))}, format="json")
    assert "from 0.000 to 160.000 s" in answer.json()["detail"]


def test_the_editor_gets_touching_corrections_back_apart(owner, study, video, chunk, correction_url):
    submit(chunk, "ana", (20, 40))
    run_jobs()
    marks = [
        span | {"answers": {"description": words}}
        for span, words in zip(spans((1, 5), (5, 9)), "ab", strict=True)
    ]
    owner.put(correction_url, {"stretches": spans((0, 30)), "marks": marks}, format="json")
    task = owner.get(reverse("correct", args=[study.pk, video.pk])).context["task"]
    rest = {"start_ms": 30_000, "end_ms": 40_000, "answers": {}}
    assert task["marks"] == [mark | {"label": "engaged"} for mark in (*marks, rest)]


def test_a_script_can_exclude_a_person(owner, study, video, chunk):
    submit(chunk, "ana", (10, 20))
    url = reverse("api_exclusion", args=[study.pk, submit(chunk, "ben", (50, 60)).annotator_id])
    assert owner.put(url, {"excluded": True}, format="json").json() == {"excluded": True}
    assert truth(video) == [(10, 20)]


def test_newly_private_time_is_withheld_before_the_job_has_run(viewer, study, video, chunk):
    submit(chunk, "ana", (10, 20, {"description": "a PIN"}), (25, 40, {"description": "the PIN pad"}))
    run_jobs()
    video.private_stretches = [[5_000, 30_000]]
    video.save()
    answer = viewer.get(reverse("api_consensus", args=[study.pk, video.pk]))
    assert "PIN" not in answer.text
    assert [(mark["start_ms"], mark["end_ms"]) for mark in answer.json()["consensus"]] == [(30_000, 40_000)]
