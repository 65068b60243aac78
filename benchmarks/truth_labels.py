"""What a mark costs the app in a study of 20 labels, beside one of a single label. All marks are simulated.

Three coders each see ten videos of half an hour whole. The scheme is measured twice: with each of its labels
as busy as the single one, and with the single label's number of marks shared out among all twenty.
"""

import gc
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from annotator.cli.installation import open_installation
from benchmarks.support.crowds import coded_scheme
from benchmarks.support.harness import Figure, cpu_seconds

VIDEOS, CODERS, LABELS, EVENTS = 10, 3, 20, 100
DURATION_MS = 1_800_000
PAGES = ("agreement", "annotators", "api_consensus_list")
VIDEO_PAGES = ("correct", "timeline", "api_timeline")
LISTS = ("overview", "timelines", "report")


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        open_installation(Path(folder))
        gc.set_threshold(50_000)  # as in the server
        one = _costs("one", 1, EVENTS)
        for title, events in (("each as busy", LABELS * EVENTS), ("sharing the same marks", EVENTS)):
            for name, cost_us in _costs(title, LABELS, events).items():
                beside = f"{cost_us:.0f} against {one[name]:.0f} CPU-µs a mark"
                yield Figure(f"{name}, 20 labels {title}", cost_us / one[name], "× one", 1, beside=beside)


def _costs(name: str, labels: int, events: int) -> dict[str, float]:
    """In microseconds a mark."""
    from django.test import Client
    from django.urls import reverse

    from annotator.jobs.attempt import Attempt
    from annotator.results.truth import jobs, merging
    from annotator.results.truth.viewings import voting_viewings

    study, marks = _study(name, labels, events)
    videos, client = merging.prepared_videos(study), Client(headers={"host": "localhost"})
    client.force_login(study.members.get().user, backend="django.contrib.auth.backends.ModelBackend")

    def consensus() -> None:
        merged = merging.merge_videos(study, videos, voting_viewings(videos), merging.fit_study(study))
        [merging.as_stored(result) for results in merged.values() for result in results.values()]

    def refit() -> None:
        jobs.on_study_changed(study)
        Attempt.start(jobs.UPDATE_STUDY.jobs(study=study.pk).first().pk).run()

    def pages() -> None:
        urls = [reverse(page, args=[study.pk]) for page in PAGES]
        urls += [reverse(page, args=[study.pk, videos[0].pk]) for page in VIDEO_PAGES]
        assert {client.get(url).status_code for url in urls} == {200}

    def lists() -> None:
        assert {client.get(reverse(page, args=[study.pk])).status_code for page in LISTS} == {200}

    works = {"Consensus": consensus, "Consensus, agreement and profiles": refit, "Pages of results": pages}
    works["Overview, timelines and report"] = lists
    return {title: 1e6 * cpu_seconds(work, repeats=2) / marks for title, work in works.items()}


def _study(name: str, labels: int, events: int):
    """The study, and how many marks it has."""
    from annotator.accounts.models import User
    from annotator.studies.lifecycle import create_study
    from engine.scheme import LabelSpec
    from tests.support.cast import video_rows
    from tests.support.marking import record

    owner, _ = User.objects.get_or_create(email="owner@example.org")
    study = create_study(name, owner, [LabelSpec(f"label{number}") for number in range(labels)])
    viewings, durations = coded_scheme(VIDEOS, labels, CODERS, events=events)
    keys = dict(zip(sorted({viewing.label for viewing in viewings}), study.scheme.keys, strict=True))
    work = defaultdict(list)
    for viewing in viewings:
        scale = DURATION_MS / durations[viewing.video]
        for mark in viewing.marks:
            start_ms, end_ms = (round(scale * time_ms) for time_ms in mark.interval)
            if start_ms < end_ms:
                span = {"label": keys[viewing.label], "start_ms": start_ms, "end_ms": end_ms}
                work[viewing.video, viewing.annotator].append(span)
    videos = {video: video_rows(study, video, DURATION_MS) for video in durations}
    for (video, coder), marks in work.items():
        record(study.annotators.get_or_create(name=coder)[0], videos[video], marks)
    return study, sum(map(len, work.values()))
