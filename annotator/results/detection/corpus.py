"""A study as the engine's detectors take it."""

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.results.truth.viewings import corrected_viewings, reference_viewings, submitted_viewings
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Study, Video
from engine.detection.corpus import Corpus
from engine.detection.footage import Footage
from engine.marks import Role
from engine.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class StoredFootage(Footage):
    video: Video

    def fingerprint(self) -> str:
        return self.video.content_hash

    def motion(self, progress: Progress = silent) -> np.ndarray:
        with media.fetched(self.video.motion_key) as path:
            return np.load(path, mmap_mode="r")

    def video_file(self) -> AbstractContextManager[Path]:
        self.video.refresh_from_db()  # a new private stretch replaces the proxy
        if not self.video.proxy_key:
            raise FileNotFoundError(f"{self.name} is having private time blacked out")  # the job tries again
        return media.fetched(self.video.proxy_key)

    @contextmanager
    def cue_folder(self) -> Iterator[Path]:
        """Cues are stored beside the proxy that they come from, and so are deleted with it."""
        proxy_key = self.video.proxy_key
        stored = f"{posixpath.dirname(proxy_key)}/cues"
        with scratch_folder() as folder:
            for key in media.keys(stored):
                with media.fetched(key) as path:
                    shutil.copyfile(path, folder / posixpath.basename(key))
            known = set(folder.iterdir())
            yield folder
            for path in set(folder.iterdir()) - known:
                media.put(path, f"{stored}/{path.name}")
        if not Video.objects.filter(pk=self.video.pk, proxy_key=proxy_key).exists():
            media.delete_folder(stored)  # the proxy went while the cues were being made

    def gaze_file(self) -> AbstractContextManager[Path | None]:
        gaze = self.video.true_gaze.exclude(proxy_frames_key="").last()
        return media.fetched(gaze.proxy_frames_key) if gaze else nullcontext()


def footage_of(video: Video) -> StoredFootage:
    described = (video.duration_ms, video.recorder, video.scenario)
    return StoredFootage(video.name, Path(video.proxy_key), *described, video=video)


def corpus_of(study: Study) -> Corpus:
    """From the marks themselves and not the stored consensus, which may lag behind them."""
    videos = list(study.videos.filter(state=Video.State.READY))
    crowd = [viewing for viewing in submitted_viewings(videos) if viewing.role == Role.CROWD]
    viewings = crowd + corrected_viewings(videos) + reference_viewings(videos)
    return Corpus(list(map(footage_of, videos)), viewings, study.consensus_rule, study.min_interval_ms)
