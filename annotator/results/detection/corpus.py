"""A study as the engine's detectors take it."""

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotator.results.truth.viewings import rule_of, truth_viewings
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Study, Video
from engine.detection.corpus import Corpus
from engine.detection.footage import Footage
from engine.pictures import PICTURE_FEATURES
from engine.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class StoredFootage(Footage):
    video: Video

    def fingerprint(self) -> str:
        return self.video.content_hash

    def frame_rate(self) -> float:
        return self.video.fps

    def whole_motion(self, progress: Progress = silent) -> np.ndarray:
        with media.fetched(self.video.motion_key) as path:
            return np.load(path, mmap_mode="r")

    @property
    def has_pictures(self) -> bool:
        return bool(self.video.proxy_key) and media.exists(self._pictures_key)

    def pictures(self, progress: Progress = silent) -> np.ndarray:
        if self.has_pictures:
            with media.fetched(self._pictures_key) as path:
                return np.load(path, mmap_mode="r")
        from engine.pictures.features import cached_features

        with self.video_file() as path, self.cue_folder() as folder:
            return cached_features(path, folder, progress)

    @property
    def _cues_key(self) -> str:
        return f"{posixpath.dirname(self.video.proxy_key)}/cues"

    @property
    def _pictures_key(self) -> str:
        return f"{self._cues_key}/{PICTURE_FEATURES}.npy"

    def video_file(self) -> AbstractContextManager[Path]:
        self.video.refresh_from_db()  # a new private stretch replaces the proxy
        if not self.video.proxy_key:
            raise FileNotFoundError(f"{self.name} is having private time blacked out")  # the job tries again
        return media.fetched(self.video.proxy_key)

    @contextmanager
    def cue_folder(self) -> Iterator[Path]:
        """Cues are stored beside the proxy that they come from, and so are deleted with it."""
        proxy_key, stored = self.video.proxy_key, self._cues_key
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
    described = (video.duration_ms, video.recorder, video.scenario, video.private, video.columns)
    return StoredFootage(video.name, Path(video.proxy_key), *described, video=video)


def corpus_of(study: Study) -> Corpus:
    """The study as training data. It is built from the marks, as the stored consensus may be out of date."""
    videos = list(study.videos.filter(state=Video.State.READY))
    return Corpus(list(map(footage_of, videos)), truth_viewings(videos), rule_of(study))


def named_corpus(study: Study) -> Corpus:
    """Like `corpus_of`, but with label names instead of keys, as files and other studies need."""
    corpus, names = corpus_of(study), {label.key: label.name for label in study.scheme}
    groups = tuple(tuple(names[key] for key in group) for group in corpus.rule.groups)
    viewings = [replace(viewing, label=names[viewing.label]) for viewing in corpus.viewings]
    return Corpus(corpus.videos, viewings, replace(corpus.rule, groups=groups))
