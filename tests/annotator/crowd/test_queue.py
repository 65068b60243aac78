import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.crowd import queue
from annotator.studies.design.labels import add_labels
from annotator.studies.models import Chunk, Study
from annotator.work.models import Assignment
from annotator.work.people import admit
from engine.marks import Mark
from engine.scheme import LabelSpec
from tests.support.cast import run_jobs
from tests.support.crowd import Visitor, give_bonus, page, recruit, sync
from tests.support.editor import labelled
from tests.support.fake_platform import Paid
from tests.support.forms import form_on
from tests.support.marking import record
from tests.support.schemes import WALKS, change_label, set_scheme


def label(study, start_s=10, end_s=60):
    """A clip from someone with a personal link."""
    marks = [Mark(start_s * 1000, end_s * 1000)]
    return record(admit(study).annotator, Chunk.objects.first(), marks, active_ms=200_000)


def decide(owner, study, assignment, action, **form):
    url = reverse("crowd:judge", args=[study.pk, f"a{assignment.pk}"])
    return owner.post(url, {"action": action, **form}, follow=True)


def approve_unflagged(owner, study):
    url = reverse("crowd:approve_unflagged", args=[study.pk])
    return owner.post(url, {"keys": " ".join(owner.get(url).context["keys"])}, follow=True)


def reviews():
    return list(Assignment.objects.order_by("pk").values_list("review", flat=True))


def test_a_study_that_pays_nothing_is_reviewed_without_any_permission(owner, study):
    first, second = label(study), label(study)
    assert decide(owner, study, first, "approve").context["item"].key == f"a{second.pk}"
    assert (
        "Nothing is waiting" in decide(owner, study, second, "reject", ground="too fast", message="No").text
    )
    assert reviews() == ["approved", "rejected"]
    decide(owner, study, second, "undo")
    assert reviews() == ["approved", "pending"]


def test_the_page_sets_their_marks_beside_the_others(owner, study):
    odd, *_ = label(study, 100, 150), label(study), label(study), label(study)
    run_jobs()
    response = owner.get(reverse("crowd:judge", args=[study.pk, f"a{odd.pk}"]))
    playback = response.context["playback"]
    (lane,) = playback["lanes"]
    assert (lane["marks"], lane["others"]) == (odd.marks, [{"start_ms": 10_000, "end_ms": 60_000}])
    assert "Agrees only" in response.text
    assert owner.get(playback["renew"]).json()["end_ms"] == odd.end_ms


def test_approving_all_leaves_the_flagged_undecided(owner, study):
    label(study, 100, 150), label(study), label(study), label(study)
    run_jobs()
    approve_unflagged(owner, study)
    assert reviews() == ["pending", "approved", "approved", "approved"]


def test_approving_all_pays_only_finished_unflagged_submissions(owner, study, prolific):
    recruitment = recruit(owner, study, "prolific", places=4)
    Visitor("careful", recruitment, prolific).work().hand_in()
    Visitor("hasty", recruitment, prolific).work(active_ms=1000).hand_in()
    Visitor("no-work", recruitment, prolific).hand_in()
    Visitor("not-back-yet", recruitment, prolific).work()
    sync(recruitment)
    assert "Approve 1 and pay $4.00" in page(owner, study, "approve_unflagged")
    approve_unflagged(owner, study)
    sync(recruitment)
    assert (prolific.ledger, queue.waiting_count(study)) == ([Paid("careful", "reward", 300)], 3)


def test_the_queue_goes_round_in_both_directions(owner, study):
    keys = [Visitor("ann", recruit(owner, study, "link")).work().submission.key]
    keys += [f"a{label(study).pk}" for _ in range(2)]
    assert [queue.neighbour(study, key) for key in keys] == keys[1:] + keys[:1]
    assert [queue.neighbour(study, key, backward=True) for key in keys] == keys[-1:] + keys[:-1]


def test_another_studys_work_cannot_be_reached(study, outsider):
    clip, elsewhere = label(study), Study.objects.get(name="Elsewhere")
    assert decide(outsider, elsewhere, clip, "approve").status_code == 404
    outsider.post(
        reverse("crowd:approve_unflagged", args=[elsewhere.pk]), {"keys": f"a{clip.pk} x a² s" + "9" * 30}
    )
    assert reviews() == ["pending"]


@pytest.mark.parametrize("name", ["review", "approve_unflagged", "recruit", "ledger", "decisions"])
def test_queries_do_not_grow_with_the_work(owner, study, name):
    recruitment, counts = recruit(owner, study, "link"), []
    for names in (["ann"], ["bob", "cy"]):
        for number, each in enumerate(names):
            give_bonus(owner, Visitor(each, recruitment).work(), key=f"{len(names)}{number:031}")
            label(study)
        with CaptureQueriesContext(connection) as queries:
            page(owner, study, name)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_flagged_work_at_the_front_does_not_hide_the_rest(owner, study, monkeypatch):
    monkeypatch.setattr(queue, "MAX_AT_ONCE", 1)
    label(study), label(study), label(study)
    Assignment.objects.filter(pk=Assignment.objects.earliest("pk").pk).update(active_ms=1000)
    approve_unflagged(owner, study)
    assert reviews() == ["pending", "approved", "pending"]


def test_skipping_to_the_end_is_not_approved_unseen(owner, study):
    ann = Visitor("ann", recruit(owner, study, "link", clips=2)).begin().mark_clip()
    ann.tab.post("report", {"text": "Dull", "skip": True})
    ann.farewell()
    approve_unflagged(owner, study)
    assert "Skipped 1, and so finished after 1 of 2 chunks" in page(owner, study, "review")


def test_a_decision_applies_only_to_the_work_that_its_page_showed(owner, study):
    clip = label(study)
    stale = form_on(owner, reverse("crowd:judge", args=[study.pk, f"a{clip.pk}"]), "Approve")
    decide(owner, study, clip, "reject", ground="too fast", message="No")
    assert "has changed" in stale.send(follow=True).text
    assert reviews() == ["rejected"]


def test_the_page_has_a_lane_for_each_label_that_the_person_was_asked_for(owner, study):
    set_scheme(study, *WALKS)
    theirs = [labelled("waiting", 10_000, 20_000), labelled("glance", 30_000)]
    agreed = [labelled("walking", 10_000, 20_000), labelled("glance", 50_000)]
    odd, *_ = (
        record(admit(study).annotator, Chunk.objects.first(), marks) for marks in (theirs, agreed, agreed)
    )
    change_label(study, "waiting", name="standing")
    add_labels(study, [LabelSpec("added later")])
    response = owner.get(reverse("crowd:judge", args=[study.pk, f"a{odd.pk}"]))
    starts = {
        lane["name"]: [[span["start_ms"] for span in lane[who]] for who in ("marks", "others")]
        for lane in response.context["playback"]["lanes"]
    }
    assert starts == {
        "walking": [[], [10_000]],
        "standing": [[10_000], []],
        "handling": [[], []],
        "glance": [[30_000], [50_000]],
    }
    assert "<b>standing</b>" in response.text
