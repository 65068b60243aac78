"""What the benchmarks of detectors on real and on simulated video share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.support.harness import Figure
from engine.detection.corpus import Corpus
from engine.detection.describing import Labelled, describe
from engine.detection.evaluation import EvaluationResult
from engine.detection.footage import Footage, flow_duration_ms
from engine.detection.model import train
from engine.detection.scoring import TestedVideo, pooled_scores
from engine.detection.seconds import inside, middles_ms
from engine.detection.splits import folds_for
from engine.detection.verdict import results_in
from engine.formats import load_labels, read_videos, write_labels, write_videos
from engine.intervals import Intervals
from engine.marks import Mark, VideoInfo, Viewing
from engine.pictures import PICTURE_FPS, PICTURE_WIDTH
from engine.pictures.features import features_file
from engine.video import MOTION_FPS
from engine.video.cache import cache_folder
from engine.video.motion import MOTION_VERSION
from tests.support.videos import write_video

CURVE_FOLDS = 3
SEED = 2

LabelledFlow = tuple[np.ndarray, Intervals]


def read_labelled(folder: Path, labels: str) -> Corpus:
    read = load_labels([folder / labels], videos=read_videos(folder / "videos.csv"))
    videos = read.videos.values()
    return Corpus(
        [Footage(v.name, v.path, v.duration_ms, v.recorder, v.scenario) for v in videos], read.viewings
    )


def calibration_error(evaluation: EvaluationResult) -> float:
    """How far the scores lie from the share of such seconds that have the label, in ten bins."""
    scores, truths = [], []
    for video, truth in evaluation.tested.labelled:
        times_ms = middles_ms(video.duration_ms)
        for label, prediction in evaluation.predictions["temporal"][video.name].labels.items():
            seen = inside(truth[label].seen, times_ms)
            scores += prediction.scores[seen].tolist()
            truths += inside(truth[label].marked, times_ms)[seen].tolist()
    tenths = (10 * np.array(scores)).astype(int).clip(0, 9)
    return np.abs(np.bincount(tenths, np.subtract(scores, truths))).sum() / len(scores)


def learning_curve(
    name: str, corpus: Corpus, split: str, minutes: Sequence[int], pictures: bool = True
) -> Iterator[Figure]:
    """Each fold trains on so many minutes of its videos, taken in a seeded order."""
    videos = describe(corpus.labelled, ["temporal"], pictures)["temporal"]
    for labelled_min in minutes:
        tested = []
        for seed, fold in enumerate(folds_for(corpus.videos, split, CURVE_FOLDS)):
            taught = _first_minutes(corpus.only(fold.train).labelled, labelled_min, seed)
            if taught is None:
                return
            model = train(taught, groups=corpus.rule.groups, pictures=pictures)
            tested += [
                TestedVideo(model.predict(v).labels, v.truth) for v in videos if v.footage.name in fold.test
            ]
        (result,) = results_in(pooled_scores(tested, corpus.labels))
        title = f"{name}: {result.measure_name} from {labelled_min} labelled minutes"
        least = result.trivial if labelled_min >= 3 else None
        yield Figure(title, result.score, at_least=least, beside=f"trivial {result.trivial:.3f}")


def _first_minutes(labelled: Sequence[Labelled], minutes: int, seed: int) -> list[Labelled] | None:
    """The first minutes of these videos, or None if they are too short."""
    taken, left_ms = [], 60_000 * minutes
    for index in np.random.default_rng(seed).permutation(len(labelled)):
        video, truth = labelled[index]
        start_ms, end_ms = next(iter(truth.values())).seen[0]
        time = Intervals([(start_ms, min(end_ms, start_ms + left_ms))])
        taken.append((video, {label: track.within(time) for label, track in truth.items()}))
        if not (left_ms := left_ms - time.total_ms):
            return taken
    return None


def write_long_corpus(
    flows: list[LabelledFlow], folder: Path, count: int, length_s: float, pictures: bool = True
) -> list[Path]:
    """Stand-ins for videos, whose cached motion is that of the walks, reshuffled and with noise.

    Their picture features are noise, which costs as much as real ones.
    """
    random = np.random.default_rng(SEED)
    infos, viewings, frames = [], [], round(length_s * MOTION_FPS)
    walks_each = -(-frames // min(len(flow) + 1 for flow, _ in flows))
    for number in range(count):
        pieces, marks, offset_ms = [], [], 0
        for index in np.resize(random.permutation(len(flows)), walks_each):
            flow, marked = flows[index]
            marks += [Mark(offset_ms + start_ms, offset_ms + end_ms) for start_ms, end_ms in marked]
            pieces += [flow, flow[-1:]]
            offset_ms += flow_duration_ms(flow)
        long = np.concatenate(pieces)[:frames]
        long *= 1 + 0.2 * random.standard_normal(long.shape, np.float32)
        path = folder / f"long-{number}.mp4"
        write_video(path, 1 + number / 15)
        if pictures:
            noise = random.standard_normal((frames * PICTURE_FPS // MOTION_FPS, PICTURE_WIDTH), np.float32)
            np.save(features_file(cache_folder(path)), noise.astype(np.float16))
        np.save(cache_folder(path) / f"motion-{MOTION_VERSION}.npy", long)
        infos.append(VideoInfo(path.name, None, flow_duration_ms(long), f"recorder-{number // 3}"))
        (whole,) = Intervals([(0, flow_duration_ms(long))])
        viewings.append(Viewing(path.name, "truth", tuple(marks)).within(whole))
    write_videos(infos, folder / "videos.csv")
    write_labels(viewings, folder / "labels.csv")
    # Repeated walks are easy to learn. Labels that fit no video give the largest trees and most proposals.
    unrelated = [replace(viewing, marks=viewings[index - 1].marks) for index, viewing in enumerate(viewings)]
    write_labels(unrelated, folder / "unrelated.csv")
    return [folder / info.name for info in infos]
