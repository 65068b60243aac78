import csv
import io

import pytest
from django.urls import reverse

from annotator.jobs.attempt import Attempt
from annotator.results.truth import merging, queries
from annotator.results.truth.jobs import UPDATE_STUDY, UPDATE_VIDEO
from annotator.results.truth.models import VideoConsensus
from annotator.results.truth.queries import current_truth, is_current, stored_agreement, stored_truth
from annotator.results.truth.viewings import submitted_viewings
from annotator.results.truth.wanted import savings
from annotator.studies import events
from annotator.work import people
from benchmarks.support.crowds import CROWDS, simulate
from engine.formats import write_labels
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import record, submit
from tests.support.viewings import seconds


def truth(video):
    return seconds(stored_truth([video])[video.pk]["engaged"].track.marked)


def run(kind, **arguments):
    Attempt.start(kind.jobs(**arguments).first().pk).run()


def wanted(video):
    return list(video.chunks.values_list("wanted", flat=True))


def change(study, **settings):
    for name, value in settings.items():
        setattr(study, name, value)
    study.save()
    events.STUDY_CHANGED.announce(study)


@pytest.fixture
def noisy(study, video):
    viewings, _, _ = simulate(CROWDS["loose"], videos=1, seed=3, people=5, duration_ms=video.duration_ms)
    for viewing in viewings:
        annotator, _ = study.annotators.get_or_create(name=viewing.annotator)
        record(annotator, video.chunks.get(start_ms=viewing.seen.start_ms), viewing.marks)
    return video


def test_a_submission_updates_its_video_before_the_study_is_refitted(study, video, chunk):
    submit(chunk, "ana", (10, 20))
    run(UPDATE_VIDEO, video_id=video.pk)
    assert (truth(video), is_current(study)) == ([(10, 20)], False)
    run_jobs()
    assert is_current(study)


def test_a_consensus_is_provisional_until_every_chunk_is_complete(video):
    first, second = video.chunks.all()
    for name in "abc":
        assert not VideoConsensus.objects.filter(provisional=False)
        submit(first, name, (130, 160))
        submit(second, name, (140, 170))
        run_jobs()
    assert not VideoConsensus.objects.get().provisional
    assert truth(video) == [(130, 170)]


def test_imported_marks_complete_a_video_too(video):
    for name in "abc":
        submit(video, name, (10, 20))
    run_jobs()
    assert not VideoConsensus.objects.get().provisional


def test_rejected_excluded_recorder_and_practice_work_stays_out(study, video, chunk):
    study.annotators.create(name="wearer", role="recorder")
    submit(video, "wearer", (50, 60))
    submit(chunk, "learner", (50, 60), purpose="practice")
    submit(chunk, "ana", (10, 20))
    rejected, excluded = submit(chunk, "ben", (50, 60)), submit(chunk, "cy", (50, 60))
    run_jobs()
    assert truth(video) == [(50, 60)]

    people.review([rejected], "rejected")
    people.set_excluded(excluded.annotator, True)
    run_jobs()
    assert truth(video) == [(10, 20)]
    assert stored_agreement(study)["recorder"]["frame_f1"] == 0


def test_rejecting_the_only_work_leaves_nothing_known(study, video, chunk):
    assignment = submit(chunk, "ana", (10, 20))
    run_jobs()
    people.review([assignment], "rejected")
    run_jobs()
    assert (stored_truth([video]), stored_agreement(study)) == ({}, None)


def test_private_time_is_unseen_and_wants_nobody(video, chunk):
    submit(chunk, "ana", (130, 150))
    video.private_stretches = [[140_000, 300_000]]
    video.save()
    events.PRIVATE_CHANGED.announce(video)
    run_jobs()
    track = stored_truth([video])[video.pk]["engaged"].track
    assert (seconds(track.marked), seconds(track.seen), wanted(video)) == ([(130, 140)], [(0, 140)], [3, 0])


@pytest.mark.parametrize("rule", ["weighted", "majority"])
def test_the_stored_consensus_is_what_the_command_gives(study, noisy, linger, tmp_path, rule):
    change(study, consensus_rule=rule)
    before_the_jobs = current_truth([noisy])[noisy.pk]["engaged"].track
    run_jobs()
    write_labels(submitted_viewings([noisy]), tmp_path / "marks.csv")
    rows = csv.DictReader(io.StringIO(linger("consensus", tmp_path / "marks.csv", "--rule", rule).stdout))
    assert truth(noisy) == [(float(row["start"]), float(row["end"])) for row in rows]
    assert current_truth([noisy])[noisy.pk]["engaged"].track == before_the_jobs


def test_a_slow_refit_does_not_overwrite_a_newer_consensus(study, video, chunk, monkeypatch):
    submit(chunk, "ana", (10, 20))
    run(UPDATE_VIDEO, video_id=video.pk)
    merge_videos = merging.merge_videos

    def overtaken(*arguments):
        monkeypatch.undo()
        submit(video.chunks.last(), "ben", (200, 210))
        run(UPDATE_VIDEO, video_id=video.pk)
        return merge_videos(*arguments)

    monkeypatch.setattr(merging, "merge_videos", overtaken)
    run(UPDATE_STUDY, study=study.pk)
    assert (truth(video), is_current(study)) == ([(10, 20), (200, 210)], False)


def test_a_large_study_is_never_refitted_for_a_reader(study, video, chunk, monkeypatch):
    other = video_rows(study, "other")
    for each in (video, other):
        submit(each, "ana", (10, 20))
    run_jobs()
    submit(chunk, "ben", (10, 20), (30, 40))
    submit(chunk, "cy", (30, 40))
    merged, merge_videos = [], merging.merge_videos
    monkeypatch.setattr(queries, "QUICK_FIT_MS", 0)
    monkeypatch.delattr(merging, "fit_study")
    monkeypatch.setattr(
        merging, "merge_videos", lambda *given: merged.extend(given[1]) or merge_videos(*given)
    )

    found = current_truth([video, other])
    assert [seconds(by_label["engaged"].marks) for by_label in found.values()] == [
        [(10, 20), (30, 40)],
        [(10, 20)],
    ]
    assert merged == [video]


def test_stopping_early_asks_for_more_only_where_people_disagree(owner, study, video):
    change(study, annotators_per_chunk=10, stop_early=True)
    assert wanted(video) == [3, 3]
    easy, hard = video.chunks.all()
    for number, name in enumerate("abc"):
        submit(easy, name, (10, 60), (80, 100))
        submit(hard, name, (165 + 30 * number, 215 + 30 * number))
    run_jobs()
    assert wanted(video) == [3, 4]
    assert savings(study) == (1, 3, 7)
    assert "Tasks saved" in owner.get(reverse("agreement", args=[study.pk])).text

    change(study, stop_early=False)
    assert wanted(video) == [10, 10]


def test_a_new_video_starts_with_three_seats_when_stopping_early(study):
    change(study, stop_early=True)
    video = video_rows(study)
    events.VIDEO_READY.announce(video)
    assert wanted(video) == [3, 3]


def test_a_deleted_video_ends_its_job_quietly(video, chunk):
    submit(chunk, "ana", (10, 20))
    video.delete()
    run_jobs()
    assert not VideoConsensus.objects.exists()
