import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.results.truth.editing import save_reference
from annotator.results.truth.flags import review_flags
from annotator.results.truth.queries import others_consensus
from annotator.work import people
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import spans, submit
from tests.support.viewings import seconds

TRUE = ((10, 40), (200, 240))


def flags(study, assignments):
    raised = review_flags(study, [[assignment] for assignment in assignments])
    return {each.pk: [flag[:2] for flag in found] for each, found in zip(assignments, raised, strict=True)}


@pytest.fixture
def honest(video):
    return [
        submit(chunk, name, marks)
        for name in ("ana", "ben", "cy")
        for chunk, marks in zip(video.chunks.all(), TRUE, strict=True)
    ]


@pytest.mark.parametrize(
    ("marks", "fields", "reason", "disagreement"),
    [
        ([], {}, "Marked nothing, where the others marked 19%.", True),
        ([(0, 160)], {}, "Marked 100% of the chunk, where the others marked 19%.", True),
        ([(90, 120)], {}, "Agrees only 0.00 with the others.", True),
        ([(10, 40)], {"active_s": 16}, "Spent only 6 s on each minute of video.", False),
        ([(10, 40)], {"watched": [[0, 80_000]]}, "Watched only 50% of the video.", False),
    ],
)
def test_each_flag_gives_its_reason_and_decides_nothing(
    study, chunk, honest, marks, fields, reason, disagreement
):
    odd = submit(chunk, "odd", *marks, **fields)
    run_jobs()
    assert flags(study, [odd, *honest]) == {odd.pk: [(reason, disagreement)]} | {
        assignment.pk: [] for assignment in honest
    }
    odd = chunk.assignments.get(pk=odd.pk)
    assert (odd.review, odd.annotator.excluded) == ("pending", False)


def test_disagreeing_with_one_other_person_raises_no_flag(study, chunk):
    pair = [submit(chunk, "ana", (10, 40)), submit(chunk, "ben", (90, 120))]
    run_jobs()
    assert not any(flags(study, pair).values())
    assert seconds(others_consensus(pair[0])["engaged"].marked) == [(90, 120)]


def test_a_failed_hidden_check_flags_the_persons_other_work(study, video, chunk):
    save_reference(chunk, "check", spans((10, 40)))
    submit(chunk, "odd", (90, 120), purpose="check")
    other = submit(video.chunks.last(), "odd")
    assert flags(study, [other])[other.pk] == [("Scores 0.00 on hidden checks, where 0.60 passes.", False)]


def test_poor_agreement_overall_flags_even_a_chunk_that_went_well(study, video, chunk, honest):
    lucky = submit(chunk, "odd", (10, 40))
    submit(video.chunks.last(), "odd", (245, 300))
    run_jobs()
    [[flag]] = review_flags(study, [[lucky]])
    assert flag.disagreement
    assert flag.reason.endswith("with the others overall, where 1.00 is typical.")


def test_a_profile_keeps_rejected_work_on_record(study, video, honest):
    eager = [
        submit(chunk, "eager", [ms / 1000 for ms in chunk.interval], active_s=80)
        for chunk in video.chunks.all()
    ]
    people.review(eager, "rejected")
    run_jobs()
    profile = study.annotators.get(name="eager").profile
    assert (profile.chunks, profile.active_ms, profile.pace, profile.watched_share) == (2, 160_000, 0.5, 1)
    assert profile.bias == pytest.approx(250 / 320)
    assert len(profile.flags) == 2
    assert seconds(others_consensus(eager[0])["engaged"].marked) == [(10, 40)]


def test_a_careless_person_gets_one_flag_of_each_kind(study, video, honest):
    careless = [submit(chunk, "odd", active_s=10, watched=[]) for chunk in video.chunks.all()]
    run_jobs()
    [raised] = review_flags(study, [careless])
    assert [flag.title for flag in raised] == [
        "Watched little",
        "Too fast",
        "Marked nothing",
        "Disagrees often",
    ]
    assert raised[0].reason == "Chunk 1: Watched only 0% of the video. Likewise chunk 2."


def test_bias_is_against_the_others_mean_and_every_page_gives_a_person_one_figure(owner, study, video):
    for each in (video, video_rows(study, "other", 60_000)):
        for name, end_s in (("ana", 20), ("ben", 30), ("cy", 50 if each == video else 25)):
            submit(each, name, (10, end_s))
    run_jobs()
    profiles = owner.get(reverse("api_profiles", args=[study.pk])).json()["results"]
    assert profiles[0]["bias"] == pytest.approx((20 - (40 + 55) / 2) / 360)
    assert sum(profile["bias"] for profile in profiles) == pytest.approx(0)
    for profile in profiles:
        assert profile["compared_ms"] == 360_000
        urls = [reverse(name, args=[study.pk]) for name in ("agreement", "annotators", "report")]
        for url in (*urls, reverse("annotator", args=[study.pk, profile["annotator"]])):
            assert f"{profile['agreement']:.3f}" in owner.get(url).text


def test_a_profile_leads_an_owner_to_the_name_the_work_and_erasure(owner, viewer, study, chunk):
    person = people.admit(study, "Ann Lindqvist").annotator
    work = submit(chunk, person.name, (10, 20))
    url, review = (
        reverse("annotator", args=[study.pk, person.pk]),
        reverse("crowd:assignment", args=[study.pk, work.pk]),
    )
    ways = ("Ann Lindqvist", review, reverse("erase_person", args=[study.pk, person.pk]))
    assert all(way in owner.get(url).text for way in ways)
    assert not any(way in viewer.get(url).text for way in ways)
    assert owner.get(review, follow=True).context["assignment"] == work


def test_an_owner_can_exclude_and_include_from_the_profile(owner, viewer, study, honest):
    url = reverse("annotator", args=[study.pk, honest[0].annotator_id])
    assert viewer.post(url, {"excluded": "yes"}).status_code == 403
    assert "Include again" in owner.post(url, {"excluded": "yes"}, follow=True).text
    assert "Excluded" not in owner.post(url, {"excluded": "no"}, follow=True).text


def test_pages_work_empty_and_full_with_a_constant_number_of_queries(owner, study):
    def query_counts(*urls):
        counts = []
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                assert owner.get(url).status_code == 200
            counts.append(len(queries))
        return counts

    def grow(name, names):
        video = video_rows(study, name, scenario=name)
        save_reference(video.chunks.last(), "check", [])
        for annotator in names:
            submit(video.chunks.first(), annotator, (10, 20, {"touched": "Yes"}))
        run_jobs()

    urls = [
        reverse(name, args=[study.pk])
        for name in ("agreement", "annotators", "references", "api_consensus_list")
    ]
    query_counts(*urls)
    grow("mall", ["<b>ana</b>", "ben"])
    urls.append(reverse("annotator", args=[study.pk, study.annotators.get(name="ben").pk]))
    few = query_counts(*urls)
    grow("park", ["ben", "cy", "di", "ed"])
    assert query_counts(*urls) == few
    assert "&lt;b&gt;ana" in owner.get(urls[0]).text
