"""What people said about time that then became private is shown nowhere, to nobody, and is not lost."""

import re
from itertools import pairwise
from operator import itemgetter

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotator.results.exchange import imports
from annotator.results.truth.editing import save_reference
from annotator.studies.design.examples import add_example
from annotator.studies.models import Video
from annotator.studies.videos.private import change_private
from annotator.work import people, recorders
from annotator.work.marks import in_order
from annotator.work.models import Assignment
from annotator.work.privacy import extent, keep_hidden, public_marks
from annotator.work.tokens import ticket_path
from engine.formats.input_file import InputFile
from engine.formats.safe_csv import table_bytes
from engine.intervals import Intervals
from engine.marks import Mark
from tests.support import furnished
from tests.support.cast import film_rows, run_jobs, video_rows
from tests.support.downloads import ready
from tests.support.editor import Tab, labelled, mark
from tests.support.furnished import IN_PRIVATE, PRIVATE
from tests.support.marking import record, spans
from tests.support.shown import everything_shown

INSIDE_MS = 17_500
TRACES = re.compile(rf"{IN_PRIVATE}|_ms\W+{INSIDE_MS}\b|\b17\.500\b")


def plant(made):
    """Put the marker into a caption and every kind of stored mark. Some marks are only partly private."""
    study, video, answers = made.study, made.video, {"kind": "no", "note": f"{IN_PRIVATE} (planted)"}
    reaching, inside = Mark(14_000, 16_500, None, answers), Mark(INSIDE_MS, 18_500, None, answers)
    Assignment.objects.filter(pk=made.draft.pk).delete()
    draft = record(made.annotator.annotator, video.chunks.last(), [reaching, inside])
    Assignment.objects.filter(pk=draft.pk).update(state="working", ticket=made.annotator)
    made.draft = draft

    made.recorder.annotator.assignments.all().delete()
    record(made.recorder.annotator, video, [reaching, inside])
    recorders.reopen(made.recorder, video)
    for name in ("first", "second"):
        record(people.admit(study, name).annotator, video.chunks.last(), [reaching, inside])
    rows = [[video.name, "imported", 14, 16.5, IN_PRIVATE], [video.name, "imported", 17.5, 18.5, IN_PRIVATE]]
    imports.import_at_once(
        study, InputFile("marks.csv", table_bytes(["video", "annotator", "start", "end", "note"], rows))
    )
    save_reference(video.chunks.last(), "", spans((17.5, 18.5)))
    add_example(study.examples.create(video=video, start_ms=15_000, end_ms=17_000, caption=IN_PRIVATE))


def traces(made):
    shown = everything_shown(made, search="planted")
    return {where: found[0] for where, text in shown.items() if (found := TRACES.search(text))}


@pytest.mark.sqlite_only
@pytest.mark.usefixtures("owner")  # this fixture deletes the stored files afterwards
def test_no_route_export_or_link_tells_of_private_time():
    made = furnished.furnish()
    change_private(made.video, remove=[PRIVATE])
    run_jobs()
    plant(made)
    run_jobs()
    ready(made.owner, made.study)
    # The search means something only if it finds the marker while the time is public.
    places = "\n".join(f"{role} {path}" for role, path in traces(made))
    expected = ("/review/", "/correct/", "/correction/", "/reference/", "/consensus/", "/timeline/", "?q=")
    expected += ("/marks/?to=elan", "/corrected/", "/examples/", "/file/", ticket_path(made.annotator) + "\n")
    assert [place for place in (*expected, ticket_path(made.recorder)) if place not in places] == []

    change_private(made.video, add=[PRIVATE])
    assert traces(made) == {}  # at once, while the stored results still hold it
    run_jobs()
    assert traces(made) == {}  # and when the films are back, so that the editors open again


def hide(video, *stretch):
    video.private_stretches = [stretch] if stretch else []
    video.save()
    film_rows(video)


def times(marks):
    return [(each["start_ms"], each["end_ms"], bool(each["answers"])) for each in marks]


@given(edges=st.sets(st.integers(0, 40)), private=st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40))))
def test_what_is_shown_and_sent_back_unchanged_is_stored_as_it_was(edges, private):
    video = Video(private_stretches=list(Intervals(private)))
    states = [labelled("state", *pair, said="so") for pair in pairwise(sorted(edges))]
    stored = in_order([*states, *(labelled("point", edge, said="so") for edge in sorted(edges))])
    shown = public_marks(stored, video)
    assert Intervals(map(extent, shown)) == Intervals(map(extent, stored)) - video.private
    assert all(each in stored or not each["answers"] for each in shown)
    assert len({each["id"] for each in shown}) == len(shown)
    by_id = itemgetter("id")
    assert sorted(keep_hidden(shown, stored, video), key=by_id) == sorted(stored, key=by_id)


def test_saving_a_draft_keeps_what_private_time_hid(study):
    video, path = video_rows(study, duration_ms=60_000), ticket_path(people.admit(study))
    Tab(path).save([mark(2000, 10_000), mark(12_000, 14_000), mark(19_600, 30_000), mark(40_000, 42_000)])
    video.private_stretches = [[4000, 6000], [11_000, 20_000], [30_000, 31_000]]
    video.save()
    film_rows(video)
    tab = Tab(path)
    shown = tab.task["draft"]["marks"]
    assert times(shown) == [
        (2000, 4000, False),
        (6000, 10_000, False),
        (20_000, 30_000, False),
        (40_000, 42_000, True),
    ]

    assert tab.save([*shown[:2], mark(20_000, 25_000), mark(50_000, 52_000)]).json() == {}
    hide(video)
    assert times(Tab(path).task["draft"]["marks"]) == [
        (2000, 10_000, True),
        (12_000, 14_000, True),
        (20_000, 25_000, True),
        (50_000, 52_000, True),
    ]


def test_a_draft_that_private_time_cut_to_a_sliver_can_still_be_submitted(study):
    video, path = video_rows(study, duration_ms=60_000), ticket_path(people.admit(study))
    Tab(path).save([mark(3600, 5000, touched="Yes")])
    hide(video, 4000, 6000)
    tab = Tab(path)
    assert tab.task["draft"]["marks"] == []
    assert tab.submit().status_code == 200


def test_saving_a_correction_keeps_what_private_time_hid(owner, study):
    video = video_rows(study)
    url = reverse("api_correction", args=[study.pk, video.pk])
    marks = [span | {"answers": {"description": "a PIN"}} for span in spans((10, 20), (22, 24))]
    owner.put(url, {"stretches": spans((0, 60)), "marks": marks}, format="json")
    hide(video, 15_000, 30_000)
    shown = owner.get(url).json()
    assert times(shown["marks"]) == [(10_000, 15_000, False)]

    saved = owner.put(url, shown | {"marks": shown["marks"] + spans((40, 50))}, format="json")
    assert "PIN" not in saved.text
    hide(video)
    assert times(owner.get(url).json()["marks"]) == [
        (10_000, 20_000, True),
        (22_000, 24_000, True),
        (40_000, 50_000, False),
    ]


def test_an_open_editor_cannot_save_over_marks_that_have_become_public(owner, study):
    video, path = video_rows(study, duration_ms=60_000), ticket_path(people.admit(study))
    url = reverse("api_correction", args=[study.pk, video.pk])
    owner.put(url, {"stretches": spans((0, 60)), "marks": spans((12, 14))}, format="json")
    Tab(path).save([mark(12_000, 14_000)])
    hide(video, 10_000, 20_000)
    tab, shown = Tab(path), owner.get(url).json()
    change_private(video, remove=[(10_000, 20_000)])

    assert times(tab.save([mark(30_000, 32_000)]).json()["newer"]["marks"]) == [(12_000, 14_000, True)]
    assert owner.put(url, shown | {"marks": spans((30, 32))}, format="json").status_code == 409
