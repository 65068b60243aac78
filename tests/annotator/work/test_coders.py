"""Named coders: sharing out, their own lists, and what becomes of their work."""

import re
from collections import Counter
from random import Random

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.crowd.recruiting import demand
from annotator.results.exchange.imports import import_at_once, undo
from annotator.results.truth.models import VideoConsensus
from annotator.results.truth.queries import current_truth, stored_agreement
from annotator.studies.design.labels import add_labels
from annotator.studies.design.settings import save_design
from annotator.studies.models import Chunk
from annotator.studies.videos.library import edit_video
from annotator.studies.videos.private import change_private
from annotator.work import people
from annotator.work.coding import duties, roster
from annotator.work.coding.duties import Piece
from annotator.work.coding.sharing import share_out
from annotator.work.models import Assignment, Duty
from annotator.work.tokens import ticket_path
from engine.errors import InputError
from engine.formats.input_file import InputFile
from engine.scheme import LabelSpec
from tests.support.cast import run_jobs, video_rows
from tests.support.editor import Tab, mark, page_data
from tests.support.forms import form_on


@pytest.fixture
def team(study):
    return roster.add_coders(study, ["Ann", "Ben"])


@pytest.fixture
def page(study):
    return reverse("coders", args=[study.pk])


def add_videos(study, **counts):
    """So many of each condition, each a minute long."""
    for condition, count in counts.items():
        for _ in range(count):
            video = video_rows(study, f"{condition}-{study.videos.count()}", 60_000)
            edit_video(video, {"condition": condition})
    return list(study.videos.all())


def home(coder):
    return ticket_path(coder.tickets.get())


def tab(duty):
    return Tab(f"{home(duty.coder)}list/{duty.number}/", begin=False)


def doubled():
    return [
        video for video, count in Counter(duty.video for duty in Duty.objects.all()).items() if count == 2
    ]


def seats(video):
    return list(video.chunks.values_list("submitted", "wanted"))


def test_by_default_a_fifth_of_each_condition_goes_to_two_and_the_coders_get_as_much(
    owner, study, team, page
):
    add_videos(study, drug=10, saline=5)
    form_on(owner, page, "Share out").send()
    assert Counter(video.detail("condition") for video in doubled()) == {"drug": 2, "saline": 1}
    for coder in team:
        assert Counter(duty.video.detail("condition") for duty in coder.duties.all()) == {
            "drug": 6,
            "saline": 3,
        }


def test_the_draw_is_random_and_shows_in_no_lists_order(study, team):
    videos, drawn, positions = add_videos(study, drug=5), set(), set()
    for seed in range(20):
        share_out(study, team, videos, Random(seed))
        drawn |= set(doubled())
        positions |= set(Duty.objects.filter(video__in=doubled()).values_list("number", flat=True))
        Duty.objects.all().delete()
    assert (drawn, positions) == (set(videos), {1, 2, 3})


def test_videos_of_unlike_lengths_are_shared_by_time(study, team):
    videos = [video_rows(study, str(n), minutes * 60_000) for n, minutes in enumerate([1, 1, 1, 2, 5])]
    share_out(study, team, videos, double_percent=0)
    assert [row.given_ms for row in roster.coder_progress(study)] == [300_000, 300_000]


def test_later_videos_are_shared_out_and_earlier_work_stays(study, team):
    share_out(study, team, add_videos(study, drug=5), condition="condition")
    before = set(Duty.objects.values_list())
    assert share_out(study, team, list(study.videos.all())) == (0, 0)
    assert share_out(study, team, add_videos(study, drug=5, saline=1)) == (6, 2)
    assert set(Duty.objects.filter(video__in=[row[2] for row in before]).values_list()) == before
    assert share_out(study, team, list(study.videos.all()), double_percent=100) == (0, 8)


def test_a_lone_coder_is_told_that_double_coding_needs_another(owner, study, page):
    add_videos(study, drug=2)
    roster.add_coders(study, ["Ann"])
    assert "needs a second coder" in form_on(owner, page, "Share out").send().text
    assert not Duty.objects.exists()


def test_nothing_that_a_coder_sees_tells_names_conditions_or_second_coders(study, team):
    share_out(study, team, add_videos(study, drug=5), condition="condition")
    pages = [tab(duty).page.text for duty in team[0].duties.all()]
    assert not re.search("drug|Ben", "".join([*pages, Client().get(home(team[0])).text]))
    random_parts = r'/media/[^"]*|(value=|"film": )"\w+"'
    assert len({re.sub(r"\d+", "0", re.sub(random_parts, "", text)) for text in pages}) == 1
    duties.change_plan(study, hide_names=False)
    assert "drug-" in page_data(tab(team[0].duties.first()).page.text)["task"]["title"]


def test_coders_work_counts_and_finishes_a_video_that_the_crowd_is_then_not_given(study, team, person):
    video = video_rows(study)
    first, second = (duties.give(coder, Piece(video)) for coder in team)
    assert (person().task, demand(study).viewings) == (None, 0)
    tab(first).finish([mark(10_000, 20_000)])
    run_jobs()
    assert (seats(video), VideoConsensus.objects.get().provisional) == ([(1, 2), (1, 2)], True)
    tab(second).finish([mark(10_000, 20_000)])
    run_jobs()
    assert (seats(video), VideoConsensus.objects.get().provisional) == ([(2, 2), (2, 2)], False)
    assert list(current_truth([video])[video.pk]["engaged"].track.marked) == [(10_000, 20_000)]
    assert stored_agreement(study)["labels"]["engaged"]["kappa"] == 1


def test_the_crowd_gets_what_is_taken_back_or_what_the_plan_shares_with_it(study, team, video, person):
    duty = duties.give(team[0], Piece(video))
    duties.change_plan(study, crowd_too=True)
    assert seats(video) == [(0, 2), (0, 2)]
    duties.change_plan(study, crowd_too=False)
    assert seats(video) == [(0, 1), (0, 1)]
    duties.take_back(study, Duty.objects.filter(pk=duty.pk))
    assert seats(video) == [(0, 2), (0, 2)]
    assert person().task


def test_a_chunk_shows_its_coder_no_more_and_keeps_the_video_from_being_cut_anew(study, team, video):
    assert share_out(study, team, [video], unit="chunk", double_percent=0) == (2, 0)
    duty = Duty.objects.get(chunk=video.chunks.last())
    editor = tab(duty)
    assert (editor.task["clip"]["start_ms"], editor.task["title"]) == (140_000, "Chunk 1")
    editor.finish([mark(150_000, 160_000)])
    assert seats(video) == [(0, 1), (1, 1)]
    study.chunk_s = 60
    assert save_design(study) == 1


def test_a_whole_video_stays_its_coders_when_it_is_cut_anew(study, team, video):
    duties.give(team[0], Piece(video))
    study.chunk_s = 120
    save_design(study)
    assert seats(video) == [(0, 1)] * 3


def test_work_can_be_reopened_until_it_is_locked(owner, study, team, video, page):
    def truth():
        return list(current_truth([video])[video.pk]["engaged"].track.marked)

    duty = duties.give(team[0], Piece(video))
    tab(duty).finish([mark(10_000, 20_000)])
    add_labels(study, [LabelSpec("sits")])
    form_on(Client(), home(team[0]), "Reopen").send()
    editor = tab(duty)
    assert [label["key"] for label in editor.task["labels"]] == ["engaged", "sits"]
    editor.save([mark(30_000, 40_000)])
    assert truth() == [(10_000, 20_000)]

    form_on(owner, page, "Lock all 1").send()
    assert "locked" in editor.submit([mark(30_000, 40_000)]).json()["detail"]
    assert tab(duty).task is None
    form_on(owner, page, "Unlock").send()
    editor.finish([mark(30_000, 40_000)])
    assert (truth(), Assignment.objects.count()) == ([(30_000, 40_000)], 1)


def test_a_coder_waits_for_release_but_an_owner_needs_neither_that_nor_a_link(owner, study, team, page):
    video = video_rows(study, released=False)
    theirs = duties.give(team[0], Piece(video))
    form_on(owner, page, "Add myself").send()
    duty = duties.give(roster.coders_of(study).get(user=owner.user), Piece(video))
    assert "0 of 1 submitted" in form_on(owner, page, "Open my list").send(follow=True).text
    assert (bool(tab(duty).task), tab(theirs).task) == (True, None)
    form_on(owner, page, "Release 1").send()
    assert tab(theirs).task


def test_a_page_from_before_the_coder_began_deletes_no_draft(owner, study, team, video, page):
    form_on(owner, page, "Give").send()
    form = form_on(owner, page, "Take back the rest")
    stale = form_on(owner, page, "Give")
    stale.values = {"take_back": [str(Duty.objects.get().pk)]}
    tab(Duty.objects.get()).save([mark(10_000, 20_000)])
    assert stale.send().status_code == 400
    form.send()  # the rest, of which there is none
    assert Assignment.objects.get().marks


def test_an_excluded_coders_videos_are_shared_out_again(study, team, video):
    duty = duties.give(team[0], Piece(video))
    people.set_excluded(team[0], True)
    assert tab(duty).task is None
    assert share_out(study, team[1:], [video], double_percent=0) == (1, 0)
    assert seats(video) == [(0, 1), (0, 1)]


def test_what_a_coder_marked_in_another_tool_is_not_given_out_again(study, video):
    import_at_once(study, InputFile("ann.csv", b"video,annotator,start,end\nwalk,Ann,1,5\n"))
    team = roster.add_coders(study, ["ann", "Ben"])
    assert (study.annotators.count(), share_out(study, team, [video])) == (2, (0, 0))
    assert seats(video) == [(1, 1), (1, 1)]


def test_marks_imported_for_a_coders_duty_count_as_submitting_it(study, team, video):
    duty = duties.give(team[0], Piece(video))
    batch = import_at_once(study, InputFile("ann.csv", b"video,annotator,start,end\nwalk,Ann,1,5\n"))
    assert (duties.set_locked(study, Duty.objects.all(), True), seats(video)) == (1, [(1, 1), (1, 1)])
    undo(batch)
    assert tab(duty).task["draft"]["marks"] == []


def test_a_chunk_that_becomes_wholly_private_leaves_its_coders_list(study, team, video):
    first, second = video.chunks.all()
    for chunk in (first, second):
        duties.give(team[0], Piece(video, chunk))
    change_private(video, add=[first.interval])
    assert Duty.objects.get().chunk == second
    with pytest.raises(InputError, match="is private"):
        duties.give(team[0], Piece(video, first))


def test_a_script_can_do_it_all(owner, viewer, study, video):
    def send(method, path, **body):
        return getattr(owner, method)(f"/api/studies/{study.pk}/{path}", body, format="json")

    ann, ben = (send("post", "coders/", name=name).json() for name in ("Ann", "Ben"))
    given = send("post", "duties/", coder=ann["id"], video=video.pk, chunk=2).json()
    assert (given["chunk"], given["start_ms"], given["state"]) == (2, 140_000, "waiting")
    assert "part of walk" in send("post", "duties/", coder=ann["id"], video=video.pk).json()["detail"]
    assert send("post", "coding/share/", double_percent=0).json() == {"pieces": 1, "doubled": 0}
    assert send("patch", "coding/", hide_names=False).json()["hide_names"] is False
    assert send("patch", f"duties/{given['id']}/", locked=True).status_code == 400
    Tab(f"{ann['link']}list/1/", begin=False).finish()
    assert send("patch", f"duties/{given['id']}/", locked=True).json()["state"] == "locked"
    assert send("delete", f"duties/{given['id']}/").status_code == 400
    assert send("delete", f"duties/{Duty.objects.get(coder=ben['id']).pk}/").status_code == 204
    assert [(row["given"], row["done"]) for row in send("get", "coders/").json()["results"]] == [
        (1, 1),
        (0, 0),
    ]
    assert Chunk.objects.filter(coders=0).count() == 1


def test_the_pages_make_no_more_queries_for_more_videos(owner, study, team, page):
    def queries():
        share_out(study, team, add_videos(study, drug=4), condition="condition")
        with CaptureQueriesContext(connection) as made:
            owner.get(page + "?chunks=1")
            Client().get(home(team[0]))
        return len(made)

    assert queries() == queries()


def test_the_overview_leads_a_lab_from_sharing_out_to_its_reliability(owner, study, team, video):
    def next_step():
        run_jobs()
        return owner.get(reverse("overview", args=[study.pk])).context["next_step"].title

    assert next_step() == "Share out the videos"
    duty = duties.give(team[0], Piece(video))
    assert next_step() == "Wait for the coders"
    tab(duty).finish([mark(10_000, 20_000)])
    assert next_step() == "Check the reliability"


def test_a_coder_whose_link_was_revoked_is_left_out_of_sharing_by_default(owner, study, team, page):
    add_videos(study, drug=2)
    people.revoke(study, team[1].tickets.all())
    assert owner.get(page).context["sharing_form"].initial["coders"] == [str(team[0].pk)]
    owner.post(f"/api/studies/{study.pk}/coding/share/", {"double_percent": 0}, format="json")
    assert [coder.duties.count() for coder in team] == [2, 0]
