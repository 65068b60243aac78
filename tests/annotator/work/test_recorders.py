from django.test import Client

from annotator.studies.videos.library import edit_video
from annotator.work import counting, people
from annotator.work.models import Ticket
from annotator.work.recorders import recorded_by
from annotator.work.tokens import ticket_path
from tests.support.cast import video_rows
from tests.support.editor import Tab, let_time_pass, mark
from tests.support.forms import form_on


def test_a_recorder_marks_only_their_own_videos_whole_and_before_release(study, owner, video):
    own = video_rows(study, "mine", 3_600_000, recorder="ann", released=False)
    owner.post(f"/studies/{study.pk}/links/", {"kind": "recorder", "recorder": "ann"})
    home = ticket_path(Ticket.objects.get())

    assert Tab(f"{home}videos/{video.pk}/").page.status_code == 404
    Tab(f"{home}videos/{own.pk}/").save([mark(0, 400_000)])
    let_time_pass(days=3)
    later = Tab(f"{home}videos/{own.pk}/")
    assert later.task["clip"]["end_ms"] == 3_600_000
    assert later.submit(later.task["draft"]["marks"], watched=[]).json()["next"] is None
    assert later.assignment.marks == [mark(0, 400_000)]
    assert not own.chunks.exclude(taken=0).exists()
    assert "Submitted" in later.client.get(home).text

    later.client.post(f"{home}videos/{own.pk}/", {"reopen": ""})
    assert Tab(f"{home}videos/{own.pk}/").task["draft"]["marks"] == [mark(0, 400_000)]


def test_a_recorder_hides_time_in_their_own_video_only(study, video, client):
    own = video_rows(study, "mine", recorder="ann")
    home = ticket_path(people.admit(study, recorder="ann"))
    body = {"stretches": [{"start_ms": 1500, "end_ms": 2500}]}

    for each, status, private in [(video, 404, []), (own, 200, [[1000, 3000]])]:
        assert client.post(f"{home}videos/{each.pk}/hide", body, "application/json").status_code == status
        each.refresh_from_db()
        assert each.private_stretches == private


def test_what_a_recorder_submitted_stands_while_they_have_it_open_again(study):
    own = video_rows(study, recorder="Ann")
    home = ticket_path(people.admit(study, recorder="Ann"))

    def submitted():
        return list(counting.submitted(own.assignments.all()).values_list("marks", flat=True))

    Tab(f"{home}videos/{own.pk}/").finish([mark(0, 2000)])
    for form in [form_on(Client(), home, "Reopen") for _ in range(2)]:  # in two tabs
        form.send()
    tab = Tab(f"{home}videos/{own.pk}/")
    tab.save([mark(0, 3000)])
    assert submitted() == [[mark(0, 2000)]]
    tab.finish([mark(0, 3000)])
    assert (submitted(), own.assignments.count()) == ([[mark(0, 3000)]], 1)


def reach(ticket):
    ticket.annotator.refresh_from_db()
    return [video.name for video in recorded_by(ticket.annotator)]


def test_a_corrected_name_takes_the_recorders_link_with_it(study):
    videos = [video_rows(study, name, recorder="Ana") for name in "ab"]
    ticket = people.admit(study, recorder="Ana")
    for video in videos:
        edit_video(video, recorder="Anna Berg")
    assert reach(ticket) == ["a", "b"]
    people.ensure_links(study, recorder="Anna Berg")
    assert Ticket.objects.count() == 1


def test_a_video_that_goes_to_another_person_takes_no_link_with_it(study):
    first, second, _ = (
        video_rows(study, name, recorder=who) for name, who in zip("abc", ["Ann", "Ann", "Bo"], strict=True)
    )
    ticket = people.admit(study, recorder="Ann")
    edit_video(first, recorder="Cy")
    assert reach(ticket) == ["b"]
    edit_video(second, recorder="Bo")
    assert reach(ticket) == []


def test_letter_case_makes_no_second_recorder_and_can_be_corrected(study):
    first, second = video_rows(study, "a", recorder="ann"), video_rows(study, "b")
    ticket = people.admit(study, recorder="ann")
    edit_video(second, recorder="ANN")
    assert second.recorder == "ann"
    edit_video(first, recorder="Ann")
    assert set(study.videos.values_list("recorder", flat=True)) == {"Ann"}
    assert reach(ticket) == ["a", "b"]
