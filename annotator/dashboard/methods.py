"""The report's methods paragraph.

It describes the work as it was done, even if the settings have changed since.
"""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import pairwise
from statistics import fmean
from typing import Any

from django.db.models import Max, Min

from annotator.dashboard.census import Census
from annotator.dashboard.lanes import lanes_of
from annotator.results.checking import status
from annotator.results.detection.models import Evaluation
from annotator.results.truth.models import Correction
from annotator.results.truth.wanted import bounds, labelled_chunks
from annotator.studies.models import Chunk, Scheme, Study, Video
from annotator.work.marks import lane_of
from annotator.work.models import CodingPlan
from engine.agreement.wording import RULE_SENTENCES, count, duration_text, in_words, reliability_paragraph
from engine.detection.verdict import MEASURES, HeldOutResult
from engine.scheme import LabelSpec

Figures = Mapping[str, Any]

MOST_QUESTIONS_NAMED = 5
SPLITS = {
    "recorder": "on recorders that were left out of training",
    "scenario": "on scenarios that were left out of training",
    "both": "on videos that shared neither recorder nor scenario with the training videos",
    "video": "on videos that were left out of training",
    "test": "on the videos of another study",
}


def methods_paragraph(
    study: Study, videos: Sequence[Video], agreement: Figures | None, evaluations: Sequence[Evaluation]
) -> str:
    if not videos:
        return ""
    work = Census(study)
    parts = [
        *(_material(study, videos), _scheme(study.scheme)),
        *(_showing(study, videos, work), _task(study.scheme, work), _chunking(study, work)),
        *(_coding(study, work), _other_work(work), _quality(study, work)),
        *([_merging(study, agreement)] if agreement else []),
        *(_corrections(study, agreement), status.sentences(study)),
        *(_detection(evaluation.figures) for evaluation in evaluations if evaluation.figures),
    ]
    sentences = [sentence for part in parts for sentence in part]
    return " ".join([*sentences, f"The figures were computed with Linger {version('linger-video')}."])


def _range(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _quoted(names: Sequence[str]) -> str:
    return in_words([f"“{name}”" for name in names])


def _material(study: Study, videos: Sequence[Video]) -> Iterator[str]:
    if study.simulated:
        yield "This study is simulated: its videos were rendered, and a program made the marks."
    recorders = {video.recorder for video in videos} - {""}
    scenarios = sorted({video.scenario for video in videos} - {""})
    by = f" by {count(len(recorders), 'recorder')}" if recorders else ""
    where = f" in {count(len(scenarios), 'scenario')} ({in_words(scenarios)})" if scenarios else ""
    length = duration_text(sum(video.duration_ms for video in videos) / 1000)
    yield f"The data set holds {count(len(videos), 'video')} ({length}){by}{where}."
    if private_ms := sum(video.private.total_ms for video in videos):
        length = duration_text(private_ms / 1000)
        yield f"Private stretches ({length}) were blacked out, and count in no result."


def _scheme(scheme: Scheme) -> Iterator[str]:
    if not (labels := [label for label in scheme if label.used]):
        return
    kinds: dict[str, list[str]] = {"intervals": [], "points in time": []}
    clauses = []
    for lane in lanes_of(labels):
        names = [label.name for label in lane.labels]
        if len(names) > 1:
            clauses.append(f"{_quoted(names)}, marked as mutually exclusive intervals")
        else:
            kinds["points in time" if lane.labels[0].is_point else "intervals"] += names
    clauses += [f"{_quoted(names)}, marked as {kind}" for kind, names in kinds.items() if names]
    yield f"The coding scheme had {count(len(labels), 'label')}: {'; '.join(clauses)}."


def _hearing(study: Study, work: Census) -> str:
    if study.sound_changed_at and work.began_before(study.sound_changed_at):
        return "with a change in who heard the sound after marking had begun"
    if study.sound == Study.Sound.TEAM:
        return "with sound for named coders and recorders only"
    return "with sound" if study.sound == Study.Sound.EVERYONE else "without sound"


def _showing(study: Study, videos: Sequence[Video], work: Census) -> Iterator[str]:
    ids = set(work.videos_marked_in_linger().values_list("pk", flat=True))
    if not (shown := [video for video in videos if video.pk in ids]):
        return
    rates = [video.fps for video in shown]
    side = max(max(video.width, video.height) for video in shown)
    which = "" if len(shown) == len(videos) else f" for {len(shown):,} of the videos"
    yield (
        f"Marking took place in Linger{which}, {_hearing(study, work)}, at "
        f"{_range(min(rates), max(rates))} frames a second and at most {side} pixels on the longer side."
    )


def _task(scheme: Scheme, work: Census) -> Iterator[str]:
    """Describe the task from the scheme snapshots that annotators were given."""
    if not (versions := [snapshot.specs for snapshot in work.snapshots()]):
        return
    changed = any(_rules(specs) != _rules(versions[-1]) for specs in versions)
    if changed:
        yield "The labels or their rules were changed during the study; the last version is described here."
    states = [spec for spec in versions[-1] if spec.kind == "state"]
    if shortest_s := [spec.shortest_ms / 1000 for spec in states if spec.shortest_ms]:
        subject = "Marks" if len(shortest_s) == len(states) else "For some labels, marks"
        by_label = ", depending on the label" * (len(set(shortest_s)) > 1)
        yield f"{subject} had to last at least {_range(min(shortest_s), max(shortest_s))} s{by_label}."
    asked = list(dict.fromkeys(each["text"] for spec in versions[-1] for each in spec.questions))
    if asked:
        named = f" ({_quoted(asked)})" * (len(asked) <= MOST_QUESTIONS_NAMED)
        subject = "Each mark came" if len(versions[-1]) == 1 else "Depending on their label, marks came"
        yield f"{subject} with {'up to ' * (len(versions[-1]) > 1)}{count(len(asked), 'question')}{named}."
    if merged := {spec.key for specs in versions for spec in specs} & scheme.merges.keys():
        yield f"Afterwards, the marks of {count(len(merged), 'further label')} were merged into these."
    kept = [spec for spec in versions[-1] if scheme.get(spec.key)]
    if _exclusive_sets(kept) != _exclusive_sets([scheme[spec.key].spec for spec in kept]):
        yield "Which labels exclude each other was changed after the marking. The results use the new groups."


def _exclusive_sets(specs: Sequence[LabelSpec]) -> set[frozenset[str]]:
    return {frozenset(other.key for other in specs if lane_of(other) == lane_of(spec)) for spec in specs}


def _rules(specs: Sequence[LabelSpec]) -> dict[str, Any]:
    """The parts of a scheme that define the task: everything but names, colours and keys."""
    return {spec.key: (spec.group, spec.shortest_ms, spec.questions) for spec in specs}


def _chunking(study: Study, work: Census) -> Iterator[str]:
    """Describe the chunks as they were cut. The settings may have changed since."""
    if not work.totals.on_chunks:
        return
    chunks = Chunk.objects.filter(video__in=work.videos_marked_in_chunks())
    times = list(chunks.values_list("video", "start_ms", "end_ms"))
    if overlaps_s := [round((a[2] - b[1]) / 1000) for a, b in pairwise(times) if a[0] == b[0]]:
        longest_s = max(-((start_ms - end_ms) // 1000) for _, start_ms, end_ms in times)
        yield (
            f"For this, the videos were cut into {len(times):,} chunks of at most {longest_s} s, which "
            f"overlapped by {_range(min(overlaps_s), max(overlaps_s))} s."
        )
    people, viewings = work.totals.annotators_of_chunks, work.totals.on_chunks
    yield f"There, {count(people, 'annotator')} submitted {count(viewings, 'chunk')} in all."
    got = labelled_chunks(chunks).filter(wanted__gt=0).aggregate(low=Min("submitted"), high=Max("submitted"))
    if got["high"]:
        rule = ", more being asked only while the consensus was uncertain" if study.stop_early else ""
        yield (
            f"The design called for {_range(*bounds(study))} per chunk{rule}, and chunks have received "
            f"{_range(**got)}."
        )


def _coding(study: Study, work: Census) -> Iterator[str]:
    """Describe the coders' work. The amount of double coding is reported with the reliability instead."""
    if not (duties := work.duties()):
        return
    ids, plan = {coder_id for coder_id, _ in duties}, CodingPlan.of(study)
    coders, owners = len(ids), study.annotators.filter(pk__in=ids, was_owner=True).count()
    units = in_words(
        sorted({"excerpts" if excerpt else "whole videos" for _, excerpt in duties}, reverse=True)
    )
    yield f"The work was assigned to {count(coders, 'coder')}, as {units}."
    if plan.drawn:
        within = f" within each level of “{plan.condition}”" * bool(plan.condition)
        yield f"Material for a second coder was drawn at random{within}."
    if owners:
        who = (
            "The coder" if coders == 1 else "The coders" if owners == coders else f"Of these coders, {owners}"
        )
        yield f"{who} also ran the study, and so had access to the videos’ details and to all marks."
    if owners < coders:
        who = "The other coders" if owners else "Coders"
        unseen = ["the videos’ names"] * (not plan.names_shown) + ["each other’s marks"]
        named = ", but could see the videos’ names" * plan.names_shown
        yield f"{who} were not shown {', '.join(unseen)} or which material was double-coded{named}."


def _other_work(work: Census) -> Iterator[str]:
    if people := work.imported_annotators():
        yield f"The marks of {count(people, 'annotator')} were imported from files."
    if people := work.totals.recorders:
        yield f"The marks of {count(people, 'recorder')} on their own videos were kept apart."


def _quality(study: Study, work: Census) -> Iterator[str]:
    totals = work.totals
    uses = {
        "practice chunk": totals.practice_chunks,
        "entry test": totals.entry_tests,
        "hidden check": totals.hidden_checks,
    }
    if used := [count(number, noun) for noun, number in uses.items() if number]:
        passing = f"; passing took an F1 of {study.pass_score:g}" if totals.entry_tests else ""
        yield f"Quality control used {in_words(used)}{passing}."
    dropped = {"rejected submission": totals.rejected, "excluded annotator": work.excluded_annotators()}
    if left_out := [count(number, noun) for noun, number in dropped.items() if number]:
        yield f"The results leave out {in_words(left_out)}."


def _merging(study: Study, agreement: Figures) -> Iterator[str]:
    yield reliability_paragraph(agreement)
    labels = list(agreement["labels"].values())
    if len(labels) == 1 and labels[0]["kind"] == "state" and labels[0]["frame_f1"] is not None:
        yield (
            f"Against the others’ consensus, annotators reached a frame F1 of {labels[0]['frame_f1']:.3f} "
            f"and a boundary F1 of {labels[0]['boundary_f1']:.3f}, averaged over videos."
        )
    if merged := agreement["double_coded_videos"]:
        yield RULE_SENTENCES[study.consensus_rule]
    found = [label["statistics"] for label in labels]
    totals = {
        noun: sum(statistics.get(f"{noun}s") or 0 for statistics in found) for noun in ("interval", "point")
    }
    marks = in_words([count(total, noun) for noun, total in totals.items() if total] or ["no marks"])
    share = found[0]["share"] if len(found) == 1 else None
    covering = f", covering {share:.1%} of the time seen" if share else ""
    yield f"{'The consensus has' if merged else 'The coding has'} {marks}{covering}."


def _corrections(study: Study, agreement: Figures | None) -> Iterator[str]:
    corrections = Correction.objects.filter(video__study=study).exclude(stretches=[])
    corrected, reconciled = corrections.count(), corrections.exclude(settled=[]).count()
    if reconciled:
        yield (
            f"In {count(reconciled, 'video')}, a researcher then reviewed disagreements against the video, "
            "and each decision replaced the merged marks at that moment."
        )
    if corrected > reconciled:
        videos = count(corrected - reconciled, "further video" if reconciled else "video")
        yield f"In {videos}, a researcher’s own marks take precedence wherever they were made."
    if agreement and agreement["double_coded_videos"]:
        yield (
            "Reliability was computed on the marks from before these changes."
            if corrected
            else "No disagreement was reconciled by hand."
        )


def _detection(evaluation: Figures) -> Iterator[str]:
    methods = evaluation["methods"]
    first = next(iter(methods.values()))
    basis = "pooled over the test videos" if "labels" in first else "means over videos"  # as 0.1.0 stored it
    folds = count(len(evaluation["folds"]), "fold")
    split = evaluation["split"]
    where = SPLITS.get(split, f"on values of “{split}” that were left out of training")
    yield f"Detectors were tested {where} ({folds}), and their figures are {basis}."
    rows = [*first.get("groups", ()), *first.get("labels", {}).values()]
    for measure, name in MEASURES.items():
        scores = [
            f"{scores[measure]:.3f} for “{key}”"
            for key, scores in methods.items()
            if scores.get(measure) is not None
        ]
        trivials = [row["trivial"] or 0 for row in rows if row.get(measure) is not None]
        if not scores:
            continue
        over = f", as a mean over {'groups' if measure == 'accuracy' else 'labels'}," * (len(trivials) > 1)
        trivial = HeldOutResult((), measure, 0, fmean(trivials or [0]))
        against = f", against {trivial.trivial:.3f} for {trivial.trivial_name}" * bool(trivials)
        yield f"{name[0].upper()}{name[1:]}{over} was {in_words(scores)}{against}."
