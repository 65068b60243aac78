"""How soon the app's consensus follows a submission, in a study of 1,000 simulated hours."""

import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from annotator.cli.installation import open_installation
from benchmarks.support.harness import Figure

HOURS, VIDEOS, CROWD = 1000, 2001, 1000


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        open_installation(Path(folder))
        yield from _measure()


def _measure() -> Iterator[Figure]:
    from annotator.jobs.models import Job
    from annotator.jobs.worker import background_worker
    from annotator.results.truth.models import Analysis
    from annotator.studies import events
    from annotator.studies.models import Video
    from benchmarks.support.study import fill

    fill(HOURS, VIDEOS, CROWD, long_videos=1)
    long, usual = Video.objects.order_by("pk")[:2]
    with background_worker():
        events.STUDY_CHANGED.announce(long.study)
        busy_s = []
        while not (analysis := Analysis.objects.only("finished_from", "took_s").get()).finished_from:
            busy_s.append(_submit_and_wait(usual))
            time.sleep(5)
            if failed := Job.objects.filter(state=Job.State.FAILED).first():
                sys.exit(f"{failed.title}: {failed.error}")
        long_s = _submit_and_wait(long)
    name = f"Submission to consensus, {HOURS:,} simulated hours"
    beside = f"the slowest of {len(busy_s)}, while the whole study was being refitted"
    yield Figure(name, max(busy_s), "s", at_most=2, beside=beside)
    beside = f"{long.consensus.people} people"
    yield Figure("The same on a five-hour video", long_s, "s", at_most=2, beside=beside)
    yield Figure("Refit, agreement and profiles of that study", analysis.took_s, "CPU-s", at_most=20)
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    yield Figure("Its peak memory", peak_mb, "MB", at_most=600)


def _submit_and_wait(video) -> float:
    from annotator.results.truth.models import Analysis, VideoConsensus
    from tests.support.marking import record

    annotator = video.study.annotators.create(name=f"late {time.time_ns()}")
    began_s = time.perf_counter()
    record(annotator, video.chunks.first(), [])
    changes = Analysis.objects.values_list("changes", flat=True).get()
    while not VideoConsensus.objects.filter(video=video, made_from__gte=changes).exists():
        time.sleep(0.02)
    return time.perf_counter() - began_s
