import pytest
from django.test import Client

from annotator.work import people
from annotator.work.erasing import erase_identity
from annotator.work.models import Annotator, Assignment, Ticket
from annotator.work.tokens import open_link_path, ticket_path
from tests.support.cast import video_rows
from tests.support.editor import Tab, let_time_pass, mark
from tests.support.forms import form_in, form_on


@pytest.fixture
def links(study):
    return f"/studies/{study.pk}/links/"


def test_each_name_gets_one_link_however_often_it_is_given(owner, links):
    for _ in range(2):
        page = owner.post(
            links, {"kind": "personal", "names": "Kim\r\n\r\n Ola \nKim\nkim\nOLA"}, follow=True
        )

    assert sorted(Ticket.objects.values_list("annotator__identity", flat=True)) == ["Kim", "Ola"]
    assert all(ticket_path(ticket) in page.text for ticket in Ticket.objects.all())


def test_a_revoked_link_stops_working_and_a_new_one_finds_the_draft(owner, links, video, person):
    tab = person("Kim")
    tab.save([mark(0, 1000)])
    owner.post(f"{links}people/{tab.assignment.annotator_id}/revoke/")

    assert tab.client.get(tab.home).status_code == tab.save().status_code == 403
    assert video.chunks.first().taken == 0
    owner.post(links, {"kind": "personal", "names": "Kim"})
    assert Tab(ticket_path(Ticket.objects.get(revoked_at=None))).task["draft"]["marks"] == [mark(0, 1000)]


def test_erasing_an_identity_keeps_the_marks(owner, links, video, person):
    tab = person("Kim Lund")
    tab.post("report", {"text": "Too dark. Kim Lund", "skip": False})
    done = tab.assignment
    tab.finish([mark(0, 1000)])

    page = owner.post(f"{links}people/{done.annotator_id}/erase/", follow=True)
    assert "Kim Lund" not in page.text
    assert Assignment.objects.get(pk=done.pk).marks == [mark(0, 1000)]
    assert video.chunks.first().submitted == 1


def test_erasing_a_recorder_renames_them_on_their_videos(study):
    own = video_rows(study, recorder="Ann Berg")
    erase_identity(people.admit(study, recorder="Ann Berg").annotator)

    own.refresh_from_db()
    assert own.recorder == "recorder-001"


def test_a_token_reaches_only_its_own_work(video, person):
    mine, theirs = person(), person()
    mine.task["url"] = f"{mine.home}tasks/{theirs.assignment.pk}/"

    assert mine.save().status_code == mine.client.get(mine.task["url"] + "clip").status_code == 404
    assert mine.client.get(f"{mine.home}videos/{video.pk}/clip").status_code == 404
    assert "not known" in mine.client.get(f"/a/{'0' * 32}/").text


def test_taking_a_video_back_stops_its_pictures_and_keeps_the_work(study, video, person):
    tab = person()
    study.videos.update(released=False)

    assert tab.client.get(tab.task["url"] + "clip").status_code == 409
    assert tab.submit([mark(0, 1000)]).json()["submitted"] == "here"


def test_annotators_pages_set_no_cookie_send_no_referer_and_can_be_framed(video, person):
    tab = person()

    assert not tab.client.cookies
    assert tab.page["Referrer-Policy"] == "no-referrer"
    assert "frame-ancestors *" in tab.page["Content-Security-Policy"]


def test_no_chunk_is_given_without_consent_to_the_present_wording(study, video):
    study.consent = "You may stop at any time."
    study.save()
    path = ticket_path(people.admit(study))
    for place in (path, open_link_path(study.open_links.create())):
        assert "You may stop" in Tab(place, begin=False).client.post(place, follow=True).text
    assert not Assignment.objects.exists()

    tab = Tab(path)
    assert Annotator.objects.get().consent == "You may stop at any time."
    study.consent = "We keep your marks for ten years."
    study.save()
    assert tab.finish()["next"] is None
    assert "ten years" in tab.client.get(path).text


@pytest.mark.parametrize("by_open_link", [False, True])
def test_consent_is_recorded_only_for_the_text_that_was_on_the_page(study, video, by_open_link):
    studies, client = type(study).objects, Client()
    studies.update(consent="You may stop at any time.")
    path = open_link_path(study.open_links.create()) if by_open_link else ticket_path(people.admit(study))
    form = form_on(client, path, "Begin")
    studies.update(consent="We keep your marks for ten years.")

    asked_again = form.send(consent="on")
    assert "was changed while you were reading" in asked_again.text
    assert not Annotator.objects.exclude(consent="").exists()
    form_in(client, asked_again, "Begin").send(consent="on")
    assert Annotator.objects.get().consent == "We keep your marks for ten years."


def test_the_address_of_stop_for_now_leads_back_to_the_work(video, person):
    tab = person()
    tab.save([mark(0, 1000)])
    tab.client.post(f"{tab.home}stop/")

    assert Tab(f"{tab.home}stop/", begin=False).task["draft"]["marks"] == [mark(0, 1000)]


def arrivals(link, count, address=None):
    tabs = (Tab(open_link_path(link), REMOTE_ADDR=address or f"192.0.2.{n}") for n in range(count))
    return [tab for tab in tabs if tab.task]


def test_an_open_link_makes_nobody_before_begin_and_nobody_beyond_its_cap(study):
    video_rows(study)
    link = study.open_links.create(cap=3, quota=1)
    Tab(open_link_path(link), begin=False)
    assert not Annotator.objects.exists()

    for tab in arrivals(link, 5):
        assert tab.finish()["next"] is None
    let_time_pass(hours=1)
    assert not arrivals(link, 1)
    assert Annotator.objects.count() == 3


def test_a_flood_holds_half_of_the_seats_and_sees_half_of_the_video(study, video):
    link = study.open_links.create(cap=100)
    for _ in range(3):
        assert len(arrivals(link, 6)) == 2
        let_time_pass(minutes=31)

    assert set(Assignment.objects.values_list("start_ms", flat=True)) == {0}


def test_one_address_leaves_room_for_others(study):
    video_rows(study, duration_ms=900_000)
    link = study.open_links.create(cap=22)

    assert len(arrivals(link, 12, address="198.51.100.1")) == 11
    assert len(arrivals(link, 1)) == 1


@pytest.mark.parametrize("cap", [2, 3])
def test_a_small_link_admits_all_its_people_at_once_from_one_lab(study, cap):
    study.annotators_per_chunk = cap
    video_rows(study, duration_ms=60_000)

    assert len(arrivals(study.open_links.create(cap=cap), cap + 1, address="198.51.100.1")) == cap


def test_beginning_and_stopping_cannot_make_people_without_end(study, video):
    link = study.open_links.create(cap=1)
    for _ in range(5):
        for tab in arrivals(link, 1):
            tab.client.post(tab.home + "stop/")

    assert Annotator.objects.count() == 3


def test_saving_without_ever_submitting_does_not_hold_an_admission(study):
    video_rows(study)
    link = study.open_links.create(cap=1)
    [squatter] = arrivals(link, 1)
    for _ in range(5):
        let_time_pass(minutes=20)
        squatter.save()

    assert arrivals(link, 1)
    assert squatter.finish([mark(0, 1000)])["next"] is None  # kept, but the link is now full


def test_closing_an_open_link_can_spare_those_who_are_in(study, owner, links, video):
    link = study.open_links.create()
    [tab] = arrivals(link, 1)

    owner.post(f"{links}open/{link.pk}/close/")
    assert not arrivals(link, 1)
    assert tab.save().status_code == 200
    form_on(owner, links, "Revoke all").send()
    assert tab.save().status_code == 403
