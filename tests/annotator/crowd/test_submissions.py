from annotator.crowd.models import Entry, Submission
from annotator.crowd.views.visitors import MAX_UNKNOWN_A_MINUTE
from annotator.studies.models import Chunk
from annotator.work.erasing import erase_identity
from annotator.work.models import Annotator, Assignment
from tests.support.crowd import Visitor, act, age, judge, local, page, recruit, sync


def test_forged_prolific_ids_get_nothing_and_soon_cost_no_calls(client, owner, study, prolific):
    recruit(owner, study, "prolific")
    path = local(prolific.accept("ann")[1]).replace("=ann", "=eve")
    statuses = [client.get(path).status_code for _ in range(MAX_UNKNOWN_A_MINUTE + 1)]
    assert statuses == [403] * MAX_UNKNOWN_A_MINUTE + [429]
    assert prolific.count(r"GET submissions/\w") == MAX_UNKNOWN_A_MINUTE
    assert not Annotator.objects.exists()


def test_an_outage_at_arrival_asks_for_a_reload_and_a_reload_needs_no_platform(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific")
    prolific.fail("GET", 503, times=3)
    ann = Visitor("ann", recruitment, prolific)
    assert (ann.page.status_code, ann.open().status_code) == (503, 200)
    prolific.fail("GET", 503, times=3)
    assert ann.open().status_code == 200
    assert Submission.objects.count() == 1


def test_the_code_comes_only_after_all_clips(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific", clips=2, reward="5")
    ann = Visitor("ann", recruitment, prolific).begin().mark_clip()
    assert recruitment.completion_code not in ann.farewell().text
    assert f"/submissions/complete?cc={recruitment.completion_code}" in ann.mark_clip().farewell().text


def test_someone_who_runs_out_of_clips_is_finished_for_good(owner, study):
    recruitment = recruit(owner, study, "link", clips=5)
    ann = Visitor("ann", recruitment).work()
    Chunk.objects.create(video=study.videos.get(), start_ms=0, end_ms=5000, wanted=1)
    assert ann.begin().tab.task is None
    assert recruitment.completion_code in ann.open().text


def test_someone_who_takes_part_twice_gets_another_clip(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific", repeats=2)
    for _ in range(2):
        Visitor("ann", recruitment, prolific).work().hand_in()
    assert Annotator.objects.get().assignments.values("chunk").distinct().count() == 2


def test_a_preview_reserves_nothing(client, owner, study, mturk):
    recruit(owner, study, "mturk")
    response = client.get(local(mturk.preview_url()))
    assert response.status_code == 200
    assert "frame-ancestors *" in response["Content-Security-Policy"]
    assert not Annotator.objects.exists()


def test_a_link_admits_only_its_places_and_frees_those_of_idlers(owner, study):
    recruitment = recruit(owner, study, "link", places=1)
    ann, bob = Visitor("ann", recruitment), Visitor("bob", recruitment)
    assert "no free place" in bob.page.text
    age(minutes=31)
    sync(recruitment)
    assert (bob.open().status_code, ann.begin().tab.task, ann.open().status_code) == (200, None, 403)
    act(owner, recruitment, "places", places=2)
    assert ann.open().status_code == 200
    assert ann.begin().tab.task


def test_a_paused_link_lets_those_at_work_finish(owner, study):
    recruitment = recruit(owner, study, "link", code="THEIRS")
    ann = Visitor("ann", recruitment)
    act(owner, recruitment, "pause")
    sync(recruitment)
    assert Visitor("bob", recruitment).page.status_code == 403
    assert "THEIRS" in ann.work().page.text


def test_unfinished_work_of_someone_who_left_is_offered_for_pay(owner, study):
    recruitment = recruit(owner, study, "link", clips=2)
    Visitor("ann", recruitment).begin().mark_clip()
    Visitor("only-looked", recruitment).begin()
    age(hours=5)
    sync(recruitment)
    queue = page(owner, study, "review")
    assert queue.count("may deserve") == queue.count("may deserve $1.50") == 1


def test_an_excluded_worker_is_hidden_from_the_hit_until_let_back_in(owner, study, mturk):
    ann = Visitor("ann", recruit(owner, study, "mturk"), mturk)
    mturk.give_back(ann.remote_id)
    for action, is_in in (("exclude", False), ("include", True)):
        judge(owner, ann, action)
        sync(ann.recruitment)
        assert mturk.may_accept("ann") == (ann.open().status_code == 200) == is_in


def test_an_erased_id_is_nowhere_and_does_not_come_back(owner, study, prolific):
    ann = Visitor("5f3aa9", recruit(owner, study, "prolific"), prolific).work().hand_in()
    judge(owner, ann, "approve")
    sync(ann.recruitment)
    judge(owner, ann, "bonus", amount="1", message="Thank you, 5F3AA9.", key="b" * 32)
    sync(ann.recruitment)
    erase_identity(Annotator.objects.get())
    sync(ann.recruitment)
    assert (Annotator.objects.get().identity, Assignment.objects.count()) == ("", 1)
    assert Entry.objects.last().message == "Thank you, annotator-001."
    download = owner.get(f"/studies/{study.pk}/recruit/decisions.csv?ids=on").text
    assert "5f3aa9" not in download
    assert ann.remote_id not in download + str(Submission.objects.values().get())


def test_a_link_can_send_people_on_with_their_id(owner, study):
    recruitment = recruit(owner, study, "link", redirect_url="https://sona.test/credit?survey_code={id}")
    assert (
        Visitor("4711", recruitment).work().page["Refresh"]
        == "2; url=https://sona.test/credit?survey_code=4711"
    )
