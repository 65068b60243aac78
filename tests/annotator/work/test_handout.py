from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection

from annotator.studies.videos.private import change_private
from annotator.work import handout, people
from annotator.work.models import Assignment
from annotator.work.tokens import ticket_path
from tests.support.cast import video_rows
from tests.support.editor import Tab, let_time_pass, mark


def seats(video):
    return list(video.chunks.values_list("taken", "submitted"))


def test_each_chunk_goes_to_the_wanted_number_of_different_people(video, person):
    for _ in range(3):
        tab = person()
        while tab.task:
            tab.finish()

    assert sorted(Assignment.objects.values_list("start_ms", "annotator__name")) == [
        (0, "annotator-001"),
        (0, "annotator-002"),
        (140_000, "annotator-001"),
        (140_000, "annotator-002"),
    ]
    assert seats(video) == [(2, 2), (2, 2)]
    assert "no chunks for you" in tab.page.text


def test_the_video_nearest_to_finished_goes_first(study, video, person):
    later = video_rows(study, "later")
    later.chunks.filter(start_ms=0).update(taken=2)

    assert person().assignment.video == later


def test_priority_outranks_being_nearly_finished(study, video, person):
    video_rows(study, "short", 10_000)
    video.chunks.filter(start_ms=140_000).update(priority=1)

    assert person().assignment.start_ms == 140_000


def test_unreleased_and_withdrawn_video_is_not_handed_out(study, video, person):
    video_rows(study, "kept back", released=False)
    video.chunks.update(withdrawn=True)

    assert person().task is None


def test_beginning_twice_gives_the_same_chunk(video, person):
    first = person()

    assert Tab(first.home).task["key"] == first.task["key"]
    assert seats(video) == [(1, 0), (0, 0)]


def test_one_person_with_two_tickets_never_gets_a_chunk_twice(video, person):
    first = person("prolific:1", quota=1)
    first.finish()

    assert first.task is None
    assert person("prolific:1", quota=1).assignment.start_ms == 140_000


@pytest.mark.django_db(transaction=True)
def test_a_race_overbooks_nothing(study, video):
    tickets = [people.admit(study) for _ in range(6)]

    def take(ticket):
        try:
            return handout.take(ticket)
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(take, tickets * 2))

    assert Counter(Assignment.objects.values_list("start_ms", flat=True)) == {0: 2, 140_000: 2}
    assert Assignment.objects.values("annotator").distinct().count() == 4


@pytest.mark.django_db(transaction=True)
def test_marking_private_time_during_a_hand_out_waits_for_it(study, video, monkeypatch):
    def hide():
        try:
            change_private(video, add=[(1000, 2000)])
        finally:
            connection.close()

    def hide_then_assign(*arguments, assign=handout.assign, **fields):
        wait([hiding := pool.submit(hide)], timeout=0.3)
        begun.append(hiding)
        return assign(*arguments, **fields)

    begun = []
    monkeypatch.setattr(handout, "assign", hide_then_assign)
    with ThreadPoolExecutor(1) as pool:
        assert handout.take(people.admit(study)).start_ms == 0
        begun[0].result()
    assert video.chunks.first().withdrawn


@pytest.fixture
def one_seat(study):
    study.annotators_per_chunk = 1
    study.save()
    return video_rows(study, duration_ms=60_000)


def test_an_idle_seat_is_freed_after_thirty_minutes(one_seat, person):
    working = person()
    let_time_pass(minutes=29)
    working.save()
    let_time_pass(minutes=29)
    assert person().task is None

    let_time_pass(minutes=2)
    assert person().task


def test_a_submission_after_the_seat_went_to_another_is_kept(one_seat, person):
    slow = person()
    let_time_pass(minutes=31)
    person().finish()

    assert slow.save([mark(1000, 3000)]).status_code == 200
    returned = Tab(slow.home, begin=False)
    assert returned.task["draft"]["marks"] == [mark(1000, 3000)]
    returned.finish([mark(1000, 3000)])
    assert seats(one_seat) == [(2, 2)]


def test_stopping_frees_the_seat_and_coming_back_takes_it_again(one_seat, person):
    tab = person()
    tab.client.post(tab.home + "stop/")
    assert seats(one_seat) == [(0, 0)]

    assert Tab(tab.home).task["key"] == tab.task["key"]
    assert seats(one_seat) == [(1, 0)]


def test_rejecting_and_excluding_free_seats_and_can_be_undone(one_seat, person):
    tab = person()
    done = tab.assignment
    tab.finish()

    people.review([done], Assignment.Review.REJECTED, "Nothing was marked.")
    assert seats(one_seat) == [(0, 0)]
    people.review([done], Assignment.Review.APPROVED)
    assert seats(one_seat) == [(1, 1)]
    people.set_excluded(done.annotator, True)
    assert seats(one_seat) == [(0, 0)]
    people.set_excluded(done.annotator, False)
    assert seats(one_seat) == [(1, 1)]


def test_an_excluded_person_gets_no_more_video(video, person):
    tab = person()
    people.set_excluded(tab.assignment.annotator, True)

    assert tab.client.get(tab.task["url"] + "clip").status_code == 403
    assert Tab(tab.home).task is None


def test_a_problem_reaches_the_researcher_and_skipping_has_a_limit(study, owner, person):
    video = video_rows(study, duration_ms=3_600_000)
    tab, seen = person(), []
    while tab.task:
        seen.append(tab.assignment.start_ms)
        tab.task = tab.post("report", {"text": "<b>Black</b>", "skip": True}).json()["next"]

    assert len(set(seen)) == handout.MAX_SKIPS + 1
    assert set(seats(video)) == {(0, 0)}
    assert "&lt;b&gt;Black" in owner.get(f"/studies/{study.pk}/links/").text


def test_a_ticket_leads_to_its_finish_only_after_work(study, video):
    ticket = people.admit(study, quota=1, finish_route="stop_annotating")
    tab = Tab(ticket_path(ticket))
    assert tab.task["title"] == "Chunk 1 of 1"
    assert not handout.finished(ticket)

    tab.finish()
    assert handout.finished(ticket)
    assert tab.client.get(tab.home).url == tab.home + "stop/"
