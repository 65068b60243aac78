"""How soon the app's consensus follows a submission, in a study of 1,000 simulated hours."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from annotator.cli.installation import open_installation
from annotator.demo.annotators import crowd_viewings, make_crowd
from annotator.demo.script import Walk, make_recorder, plan_corpus, plan_walk
from benchmarks.harness import Figure

HOURS = 1000
PEOPLE = 1000


def run() -> Iterator[Figure]:
    # Django is set up once in a process, so this installation gets a process of its own.
    output = subprocess.run([sys.executable, "-m", __name__], check=True, stdout=subprocess.PIPE).stdout
    return (Figure(**json.loads(line)) for line in output.splitlines())


def _measure(hours: int) -> Iterator[Figure]:
    from annotator.jobs.events import Event, announce
    from annotator.jobs.models import Job
    from annotator.jobs.worker import background_worker
    from annotator.results.truth.models import Analysis
    from annotator.studies.models import Study

    study = Study.objects.create(name="Benchmark")
    long_walk = plan_walk("five hours", "mall", make_recorder("long", 7), 5 * 3600, 7)
    _fill(study, [long_walk, *plan_corpus(minutes=60 * hours, seed=7, recorders=hours // 10, walks_each=20)])
    usual, long = study.videos.exclude(name=long_walk.name).first(), study.videos.get(name=long_walk.name)

    with background_worker():
        announce(Event.STUDY_CHANGED, study)
        busy_s = []
        while not (analysis := Analysis.objects.only("finished_from", "took_s").get()).finished_from:
            busy_s.append(_submit_and_wait(usual))
            time.sleep(5)
            if failed := Job.objects.filter(state=Job.State.FAILED).first():
                sys.exit(f"{failed.title}: {failed.error}")
        long_s = _submit_and_wait(long)
    beside = f"the slowest of {len(busy_s)}, while the whole study was being refitted"
    yield Figure(
        f"Submission to consensus, {hours:,} simulated hours", max(busy_s), "s", at_most=2, beside=beside
    )
    yield Figure(
        "The same on a five-hour video", long_s, "s", at_most=2, beside=f"{long.consensus.people} people"
    )
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    yield Figure(
        "Refit, agreement and profiles of that study", analysis.took_s, "CPU-s", beside=f"{peak_mb:.0f} MB"
    )


def _fill(study, walks: list[Walk]) -> None:
    from annotator.work.models import Assignment
    from engine.chunks import plan_chunks

    crowd = make_crowd(size=PEOPLE, spammers=PEOPLE // 20, seed=7)
    annotators = {person.name: study.annotators.create(name=person.name) for person in crowd}
    for walk in walks:
        video = study.videos.create(name=walk.name, content_hash=walk.name, duration_ms=walk.duration_ms)
        chunks = {
            seen: video.chunks.model(video=video, wanted=10, **seen._asdict())
            for seen in plan_chunks(walk.duration_ms)
        }
        video.chunks.bulk_create(chunks.values())
        Assignment.objects.bulk_create(
            Assignment(
                annotator=annotators[viewing.annotator],
                video=video,
                chunk=chunks[viewing.seen],
                fps=video.fps,
                state=Assignment.State.SUBMITTED,
                marks=[mark.interval._asdict() | {"answers": dict(mark.answers)} for mark in viewing.marks],
                **viewing.seen._asdict(),
            )
            for viewing in crowd_viewings(walk, crowd, per_chunk=10)
        )


def _submit_and_wait(video) -> float:
    from annotator.results.truth.models import Analysis, VideoConsensus
    from annotator.work import saving

    annotator = video.study.annotators.create(name=f"late {time.time_ns()}")
    began_s = time.perf_counter()
    saving.record(annotator, video.chunks.first(), [])
    changes = Analysis.objects.values_list("changes", flat=True).get()
    while not VideoConsensus.objects.filter(video=video, made_from__gte=changes).exists():
        time.sleep(0.02)
    return time.perf_counter() - began_s


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        open_installation(Path(folder))
        for figure in _measure(int(sys.argv[1]) if sys.argv[1:] else HOURS):
            print(json.dumps(asdict(figure)))
