"""Consensus against references and against crowd-kit's DawidSkene; stopping early; speed at scale."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.support.crowds import CROWDS, Simulated, coded_scheme, marked_walks, simulate, spam
from benchmarks.support.harness import LINGER, Figure, command_cost, cpu_seconds, outside_data
from engine.chunks import plan_chunks
from engine.formats import load_labels, read_videos, write_labels
from engine.intervals import Interval, Intervals
from engine.labels.merging import merge
from engine.labels.reliability import fit_reliability
from engine.labels.rule import Rule, parse_groups
from engine.labels.stopping import doubts, people_wanted
from engine.labels.truth import find_truth, true_tracks
from engine.labels.votes import Votes, collect_votes
from engine.marks import Mark, Track, Viewing, by_label
from engine.metrics import score_videos

# DawidSkene takes many minutes on the last two sets' short clips unless they are sampled more coarsely.
PEER_FPS = {"wetlab": 10, "wear": 10, "otani_charades": 5, "otani_activitynet": 1}
SETS = tuple(PEER_FPS)
SIMULATED_PEER_FPS = (1, 10)
SPAMMERS = {kind: (kind,) * 3 for kind in ("everything", "nothing", "random")}
EARLIER_F1S = {
    "wetlab": (0.749, 0.774),
    "wear": (0.990, 0.971),
    "otani_charades": (0.666, 0.667),
    "otani_activitynet": (0.540, 0.451),
}
"""Frame and boundary F1 of `weighted` in Linger 0.1.0, which no later rule may fall behind."""
ORDERS = 100

Queues = dict[tuple[str, Interval], list[Viewing]]
"""For each chunk, its viewings in their order of arrival."""


class Labelled(Simulated):
    def f1s(self, rule: str = "weighted", viewings: list[Viewing] | None = None) -> np.ndarray:
        return self.f1s_of(tracks_of(viewings or self.viewings, self.durations, rule))

    def f1s_of(self, tracks: dict[str, Track]) -> np.ndarray:
        """Frame and boundary F1."""
        scores = score_videos(tracks, self.truth)
        return np.array((scores.frame.f1, scores.boundary.f1))

    def some(self, count: int, random: np.random.Generator) -> list[str]:
        return random.choice(sorted({v.annotator for v in self.viewings}), count, replace=False).tolist()


def run() -> Iterator[Figure]:
    if folder := outside_data():
        sets = {name: _read(folder / "intervals" / name) for name in SETS}
        yield from _accuracy(sets)
        for name in SETS[:2]:
            yield from _spammers(name, sets[name])
            yield from _replay(name, sets[name])
            yield from _pairs_of_experts(name, sets[name])
        yield from _trained_coders(folder / "coders/open_field")
    else:
        yield Figure.lacking("Accuracy, spammers and stopping early on real crowds", "LINGER_TEST_DATA")
    for name, crowd in CROWDS.items():
        simulated = Labelled(*simulate(crowd, videos=12, seed=101, people=5))
        yield _gain(f"simulated {name} crowd of five", simulated.f1s(), simulated.f1s("majority"))
    usual = Labelled(*marked_walks(14))
    yield from _against_fixed_numbers(usual)
    yield from _against_dawid_skene(
        (f"14 simulated hours at {fps} fps", usual, fps) for fps in SIMULATED_PEER_FPS
    )
    yield from _at_scale()
    yield from _many_labels()


def tracks_of(viewings: list[Viewing], durations: dict[str, int], rule: str = "weighted") -> dict[str, Track]:
    """The consensus on one label."""
    merged = merge(viewings, durations, Rule(rule))
    return {video: result.track for video, results in merged.items() for result in results.values()}


def _read(folder: Path) -> Labelled:
    files = [folder / "annotations.csv"], [folder / "reference.csv"]
    corpus = load_labels(*files, videos=read_videos(folder / "videos.csv"))
    truth = true_tracks(corpus.labels[1], corpus.durations_ms)
    return Labelled(
        corpus.viewings, {video: by_label[""] for video, by_label in truth.items()}, corpus.durations_ms
    )


def _pair(f1s: np.ndarray) -> str:
    return f"{f1s[0]:.3f} / {f1s[1]:.3f}"


def _gain(name: str, weighted: np.ndarray, majority: np.ndarray) -> Figure:
    beside = f"frame / boundary F1: weighted {_pair(weighted)}, majority {_pair(majority)}"
    return Figure(
        f"Weighted less majority, worse F1, {name}", min(weighted - majority), at_least=-0.005, beside=beside
    )


def _accuracy(sets: dict[str, Labelled]) -> Iterator[Figure]:
    rows = []
    for name, labelled in sets.items():
        rows.append((labelled.f1s(), labelled.f1s("majority")))
        yield _gain(name, *rows[-1])
        yield Figure(
            f"Weighted less that of 0.1.0, worse F1, {name}",
            min(rows[-1][0] - EARLIER_F1S[name]),
            at_least=-0.005,
        )
    weighted, majority = np.mean(rows, axis=(0, 2))
    beside = f"weighted {weighted:.3f}, majority {majority:.3f}"
    yield Figure(
        "Weighted less majority, mean F1 of the four sets", weighted - majority, at_least=0.02, beside=beside
    )
    yield from _against_dawid_skene(
        (f"{name} at {fps} fps", sets[name], fps) for name, fps in PEER_FPS.items()
    )


def _time_over_mean(viewings: list[Viewing], tracks: dict[str, Track]) -> float:
    """The consensus's marked time over the mean person's. Everyone must have seen every video."""
    mean_ms = sum(viewing.marked.total_ms for viewing in viewings) / len(
        {viewing.annotator for viewing in viewings}
    )
    return sum(track.marked.total_ms for track in tracks.values()) / mean_ms


def _pairs_of(viewings: list[Viewing]) -> list[list[Viewing]]:
    names = sorted({viewing.annotator for viewing in viewings})
    return [[viewing for viewing in viewings if viewing.annotator in pair] for pair in combinations(names, 2)]


def _two_coders(name: str, viewings: list[Viewing], durations: dict[str, int]) -> Figure:
    errors = [abs(_time_over_mean(two, tracks_of(two, durations)) - 1) for two in _pairs_of(viewings)]
    return Figure(f"Two coders' consensus off their mean time, worst pair, {name}", max(errors), at_most=0.05)


def _trained_coders(folder: Path) -> Iterator[Figure]:
    corpus = load_labels([folder / "labels.csv"], videos=read_videos(folder / "videos.csv"))
    for label, viewings in by_label(corpus.viewings).items():
        if sum(len(viewing.marks) for viewing in viewings) < 100:
            continue
        both = [tracks_of(viewings, corpus.durations_ms, rule) for rule in ("weighted", "majority")]
        ours, theirs = (sum(len(track.marked) for track in tracks.values()) for tracks in both)
        beside = f"{ours} against {theirs}"
        yield Figure(
            f"Events over majority's, open_field, {label}", ours / theirs, at_least=0.97, beside=beside
        )
        ours, theirs = (abs(_time_over_mean(viewings, tracks) - 1) for tracks in both)
        title, beside = f"Time off the coders' mean, open_field, {label}", f"majority {theirs:.3f}"
        yield Figure(title, ours, at_most=max(0.05, theirs), beside=beside)
        yield _two_coders(f"open_field, {label}", viewings, corpus.durations_ms)


def _pairs_of_experts(name: str, labelled: Labelled) -> Iterator[Figure]:
    experts = [viewing for viewing in labelled.viewings if viewing.annotator.startswith("expert")]
    yield _two_coders(f"{name} experts", experts, labelled.durations)
    alone = [
        [viewing for viewing in experts if viewing.annotator == who]
        for who in {viewing.annotator for viewing in experts}
    ]
    one, two = (
        np.mean([labelled.f1s(viewings=team) for team in teams], axis=0)
        for teams in (alone, _pairs_of(experts))
    )
    beside = f"two {_pair(two)}, one {_pair(one)}"
    yield Figure(f"Two experts less one, worse F1, {name}", min(two - one), at_least=0, beside=beside)
    blanket = [Viewing(video, "all", (Mark(0, end_ms),)) for video, end_ms in labelled.durations.items()]
    spoiled = np.mean([labelled.f1s(viewings=team + blanket) for team in alone], axis=0)
    yield Figure(
        f"F1 that an expert loses to a partner who marks everything, {name}", max(one - spoiled), at_most=0.01
    )


def _against_dawid_skene(cases: Iterable[tuple[str, Labelled, int]]) -> Iterator[Figure]:
    """Its accuracy and its cost come from one and the same fit. Making its table of frames is not timed."""
    if not find_spec("crowdkit"):
        yield Figure.lacking("Accuracy and speed against DawidSkene", "crowd-kit")
        return
    import crowdkit.aggregation  # noqa: F401 - nor is loading it

    for name, labelled, fps in cases:
        frames, began_s = _frames(labelled, fps), time.process_time()
        tracks = _dawid_skene(frames, labelled, fps)
        theirs_s = time.process_time() - began_s
        ours_s = cpu_seconds(partial(find_truth, labelled.viewings, labelled.durations))
        ours, theirs = labelled.f1s(), labelled.f1s_of(tracks)
        beside = f"frame / boundary F1: weighted {_pair(ours)}, DawidSkene {_pair(theirs)}"
        yield Figure(
            f"Weighted less DawidSkene, mean F1, {name}", np.mean(ours - theirs), at_least=0, beside=beside
        )
        beside = f"{ours_s:.2f} CPU-s against {theirs_s:.2f}"
        yield Figure(
            f"Times as fast as DawidSkene, {name}", theirs_s / ours_s, "x", at_least=10, beside=beside
        )


def _votes_by_video(viewings: list[Viewing], durations: dict[str, int]) -> dict[str, Votes]:
    """For viewings of a single label."""
    return {
        video: votes
        for video, labels in collect_votes(viewings, durations).items()
        for votes in labels.values()
    }


def _frames(labelled: Labelled, fps: int):
    """The same votes as crowd-kit takes them: a row for each frame and person."""
    import pandas as pd

    columns, first_task, workers = [], 0, defaultdict(lambda: len(workers))
    for votes in _votes_by_video(labelled.viewings, labelled.durations).values():
        times_ms = _frame_middles_ms(votes.duration_ms, fps)
        for name, given in votes.labellings.items():
            seen, marked = (
                np.searchsorted(np.ravel(list(time)), times_ms, side="right") % 2
                for time in (given.track.seen, given.track.marked)
            )
            frames = np.flatnonzero(seen)
            columns.append((first_task + frames, np.full(len(frames), workers[name]), marked[frames]))
        first_task += len(times_ms)
    return pd.DataFrame(np.concatenate(columns, axis=1).T, columns=["task", "worker", "label"])


def _frame_middles_ms(duration_ms: int, fps: int) -> np.ndarray:
    return np.arange(500 / fps, duration_ms, 1000 / fps)


def _dawid_skene(frames, labelled: Labelled, fps: int) -> dict[str, Track]:
    """Run DawidSkene with its default settings, and drop runs under a second, which helps it."""
    from crowdkit.aggregation import DawidSkene

    labels = DawidSkene().fit_predict(frames).sort_index().to_numpy()
    tracks = {}
    for video in sorted({viewing.video for viewing in labelled.viewings}):
        of_video, labels = np.split(labels, [len(_frame_middles_ms(labelled.durations[video], fps))])
        changes_ms = np.flatnonzero(np.diff(of_video, prepend=0, append=0)) * 1000 // fps
        marked = Intervals(map(tuple, changes_ms.reshape(-1, 2).tolist())).at_least(1000)
        tracks[video] = Track(marked, Intervals([(0, labelled.durations[video])]))
    return tracks


def _spammers(name: str, labelled: Labelled) -> Iterator[Figure]:
    random, losses = np.random.default_rng(1), defaultdict(list)
    for _ in range(30):
        ten = labelled.some(10, random)
        clean = labelled.f1s(viewings=[v for v in labelled.viewings if v.annotator in ten])
        for title, kinds in (SPAMMERS | {"one of each": tuple(SPAMMERS)}).items():
            spoiled = [v for v in labelled.viewings if v.annotator in ten[3:]] + [
                Viewing(video, spammer, spam(kind, duration_ms, random))
                for spammer, kind in zip(ten[:3], kinds, strict=True)
                for video, duration_ms in labelled.durations.items()
            ]
            losses[title].append(clean - labelled.f1s(viewings=spoiled))
    means = {title: np.mean(loss, axis=0) for title, loss in losses.items()}
    beside = "; ".join(f"{title} {_pair(loss)}" for title, loss in means.items())
    yield Figure(
        f"Worst F1 lost to three spammers in ten, {name}",
        np.max([*means.values()]),
        at_most=0.01,
        beside=beside,
    )


def stop_early(queues: Queues, durations: dict[str, int]) -> list[Viewing]:
    """The viewings that a study of 3 to 10 would have asked for. It knows only those it has so far."""
    counts, open_chunks = dict.fromkeys(queues, 3), set(queues)
    while True:
        taken = [viewing for key, queue in queues.items() for viewing in queue[: counts[key]]]
        if not open_chunks:
            return taken
        videos = _votes_by_video(taken, durations)
        reliability = fit_reliability(videos.values())
        for key in list(open_chunks):
            [doubt] = doubts(videos[key[0]], [key[1]], reliability)
            have, counts[key] = counts[key], people_wanted(counts[key], doubt, 3, 10)
            if counts[key] == have:
                open_chunks.remove(key)


def _replay(name: str, labelled: Labelled) -> Iterator[Figure]:
    random, used, early, full = np.random.default_rng(2), [], [], []
    by_person = {(viewing.video, viewing.annotator): viewing for viewing in labelled.viewings}
    for _ in range(ORDERS):
        ten = labelled.some(10, random)
        queues = {
            (video, chunk): [by_person[video, person].within(chunk) for person in random.permutation(ten)]
            for video, duration_ms in labelled.durations.items()
            for chunk in plan_chunks(duration_ms)
        }
        taken = stop_early(queues, labelled.durations)
        used.append(len(taken) / (10 * len(queues)))
        early.append(labelled.f1s(viewings=taken))
        full.append(labelled.f1s("majority", [viewing for queue in queues.values() for viewing in queue]))
    ours, theirs = np.mean(early, axis=0), np.mean(full, axis=0)
    yield Figure(f"Share of labels used when stopping early, {name}", np.mean(used), at_most=0.5)
    beside = f"stopping early {_pair(ours)}, majority of ten {_pair(theirs)}"
    yield Figure(
        f"Stopping early less majority of ten, worse F1, {name}",
        min(ours - theirs),
        at_least=-0.005,
        beside=beside,
    )


def _against_fixed_numbers(usual: Labelled) -> Iterator[Figure]:
    crowds = {
        "the demo's crowd": usual,
        "mixed crowd": Labelled(*simulate(CROWDS["mixed"], 27, seed=102)),
    }
    for name, labelled in crowds.items():
        queues: Queues = defaultdict(list)
        for viewing in labelled.viewings:
            queues[viewing.video, viewing.seen].append(viewing)
        taken = stop_early(queues, labelled.durations)
        cost, early = len(taken) / len(queues), labelled.f1s(viewings=taken)
        fewer, more = (
            labelled.f1s(viewings=[viewing for queue in queues.values() for viewing in queue[:count]])
            for count in (int(cost), int(cost) + 1)
        )
        fixed = fewer + cost % 1 * (more - fewer)
        beside = (
            f"{cost:.1f} people a chunk: stopping early {_pair(early)}, fixed (interpolated) {_pair(fixed)}"
        )
        title = f"Stopping early less a fixed number at equal cost, worse F1, simulated, {name}"
        yield Figure(title, min(early - fixed), at_least=0, beside=beside)


def _at_scale() -> Iterator[Figure]:
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        for hours in (100, 1000):
            labels, merged = Path(folder, f"{hours}.csv"), Path(folder, "consensus.csv")
            write_labels(marked_walks(hours).viewings, labels)
            costs[hours] = command_cost(*LINGER, "consensus", labels, "-o", merged)
    name = "linger consensus, 1,000 simulated hours, ten people, three answers a mark"
    yield Figure(name, costs[1000].cpu_s, "CPU-s", at_most=30)
    yield Figure("Its peak memory", costs[1000].peak_mb, "MB", at_most=2000)
    yield Figure("Its cost over that of 100 hours", costs[1000].cpu_s / costs[100].cpu_s, "x", at_most=12)


def _many_labels() -> Iterator[Figure]:
    """Each label has as many marks as the one, or all twenty share as many. A tenth is noise."""

    def cost_us(labels: int, events: int, grouped: bool = False) -> float:
        viewings, durations = coded_scheme(36_000 // events, labels, people=3, events=events)
        rule = Rule(groups=parse_groups(["all"] * grouped, viewings))
        marks = sum(len(viewing.marks) for viewing in viewings)
        return 1e6 * cpu_seconds(lambda: find_truth(viewings, durations, rule), 3) / marks

    one_us = cost_us(1, events=120)
    cases = {
        "20 labels as dense as the one": cost_us(20, events=2400),
        "the same in one group": cost_us(20, events=2400, grouped=True),
        "20 labels that share the one's marks": cost_us(20, events=120),
    }
    for title, case_us in cases.items():
        beside = f"{case_us:.1f} CPU-µs a mark against {one_us:.1f}"
        yield Figure(
            f"Cost of a mark's consensus over that with one label, {title}",
            case_us / one_us,
            "x",
            at_most=1.1,
            beside=beside,
        )
