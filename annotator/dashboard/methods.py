"""The report's methods paragraph: a study's real settings and figures, in sentences."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import pairwise
from typing import Any

from django.db.models import Count, Max, Min, Q
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from annotator.results.detection.models import Evaluation
from annotator.results.truth.models import Correction
from annotator.results.truth.places import bounds, labelled_chunks
from annotator.studies.models import Chunk, Study, Video
from annotator.work.counting import counted, in_role, submitted
from annotator.work.models import Assignment, Purpose, Reference
from engine.marks import Role

Figures = Mapping[str, Any]

RULES = {
    "weighted": "weighting each annotator's vote by their sensitivity and specificity, which were estimated "
    "over the whole study (after Dawid and Skene)",
    "majority": "keeping the time that more than half had marked, and fitting each run to the single mark "
    "that matched it best (after Su and Grauman)",
}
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
    parts = [_material(study, videos), _task(study), _labelling(study), _quality(study)]
    if agreement:
        parts.append(_merging(study, agreement))
    parts += [_detection(evaluation.figures) for evaluation in evaluations if evaluation.figures]
    return " ".join(sentence for part in parts for sentence in part)


def duration_text(duration_ms: float) -> str:
    for unit, unit_ms in (("h", 3_600_000), ("min", 60_000)):
        if duration_ms >= 1.5 * unit_ms:
            return f"{duration_ms / unit_ms:,.1f} {unit}"
    return f"{duration_ms / 1000:.0f} s"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def _range(low: object, high: object) -> str:
    return f"{low}" if low == high else f"{low} to {high}"


def _material(study: Study, videos: Sequence[Video]) -> Iterator[str]:
    if study.simulated:
        yield "This study is simulated: its videos were rendered, and a program made the marks."
    recorders = {video.recorder for video in videos} - {""}
    scenarios = sorted({video.scenario for video in videos} - {""})
    by = f" by {_count(len(recorders), 'recorder')}" if recorders else ""
    where = (
        f" in {_count(len(scenarios), 'scenario')} ({get_text_list(scenarios, 'and')})" if scenarios else ""
    )
    length = duration_text(sum(video.duration_ms for video in videos))
    yield f"The data set holds {_count(len(videos), 'video')} ({length}){by}{where}."
    if private_ms := sum(video.private.total_ms for video in videos):
        yield f"Private stretches ({duration_text(private_ms)}) were blacked out, and count in no result."
    rates = [video.fps for video in videos]
    side = max(max(video.width, video.height) for video in videos)
    yield (
        f"Videos were shown in Linger {version('linger-video')} without sound, at "
        f"{_range(min(rates), max(rates))} frames a second and at most {side} pixels on the longer side."
    )
    yield from _chunking(study)


def _chunking(study: Study) -> Iterator[str]:
    """From the chunks themselves: the settings may have changed since they were cut."""
    chunks = list(Chunk.objects.filter(video__study=study).values_list("video", "start_ms", "end_ms"))
    overlaps_s = [round((a[2] - b[1]) / 1000) for a, b in pairwise(chunks) if a[0] == b[0]]
    if overlaps_s:
        longest_s = max(-((start_ms - end_ms) // 1000) for _, start_ms, end_ms in chunks)
        yield (
            f"They were cut into {len(chunks):,} chunks of at most {longest_s} s, which overlapped by "
            f"{_range(min(overlaps_s), max(overlaps_s))} s."
        )


def _task(study: Study) -> Iterator[str]:
    shortest = f" of at least {study.min_interval_ms / 1000:g} s" if study.min_interval_ms else ""
    yield f"The task was to mark every “{study.label}” interval{shortest}."
    if asked := [f"“{question['text']}”" for question in study.questions]:
        yield f"Each came with {_count(len(asked), 'question')} ({get_text_list(asked, 'and')})."


def _labelling(study: Study) -> Iterator[str]:
    work = submitted(Assignment.objects.filter(video__study=study))
    counts = counted(work).aggregate(
        people=Count("annotator", distinct=True),
        labels=Count("pk", filter=Q(chunk__isnull=False)),
        imported=Count("annotator", distinct=True, filter=Q(chunk__isnull=True)),
    )
    counts["recorders"] = in_role(work, Role.RECORDER).values("annotator").distinct().count()
    if counts["people"]:
        yield f"In all, {_count(counts['people'], 'annotator')} took part."
    if counts["labels"]:
        chunks = labelled_chunks(Chunk.objects.filter(video__study=study, withdrawn=False))
        got = chunks.aggregate(fewest=Min("submitted"), most=Max("submitted"))
        rule = ", more being asked only while the consensus was uncertain" if study.stop_early else ""
        yield (
            f"The design called for {_range(*bounds(study))} per chunk{rule}; chunks have received "
            f"{_range(got['fewest'], got['most'])}, making {_count(counts['labels'], 'label')}."
        )
    if counts["imported"]:
        yield f"The marks of {_count(counts['imported'], 'annotator')} were imported from files."
    if counts["recorders"]:
        yield f"The marks of {_count(counts['recorders'], 'recorder')} on their own videos were kept apart."


def _quality(study: Study) -> Iterator[str]:
    uses = list(Reference.objects.filter(chunk__video__study=study).values_list("use", flat=True))
    names = {Purpose.PRACTICE: "practice clip", Purpose.TEST: "entry test", Purpose.CHECK: "hidden check"}
    if used := [_count(uses.count(use), name) for use, name in names.items() if use in uses]:
        passing = f"; passing took a frame F1 of {study.pass_score:g}" if Purpose.TEST in uses else ""
        yield f"Quality control used {get_text_list(used, 'and')}{passing}."
    dropped = {
        "rejected submission": Assignment.objects.filter(video__study=study, review="rejected").count(),
        "excluded annotator": study.annotators.filter(excluded=True).count(),
    }
    if left_out := [_count(number, noun) for noun, number in dropped.items() if number]:
        yield f"The results leave out {get_text_list(left_out, 'and')}."


def _merging(study: Study, agreement: Figures) -> Iterator[str]:
    yield f"Marks were merged by {RULES[study.consensus_rule]}."
    found = agreement["statistics"]
    intervals = _count(found["intervals"], "interval")
    yield f"The consensus has {intervals}, covering {found['share']:.1%} of the time seen."
    if corrected := Correction.objects.filter(video__study=study).exclude(stretches=[]).count():
        yield f"A researcher then corrected it in {_count(corrected, 'video')}."
    if agreement["frame_f1"] is not None:
        yield (
            f"Against the others' consensus, annotators reached a frame F1 of {agreement['frame_f1']:.3f} "
            f"and a boundary F1 of {agreement['boundary_f1']:.3f}."
        )
    if agreement["alpha"] is not None:
        low, high = agreement["alpha_low"], agreement["alpha_high"]
        interval = "" if low is None else f" (95% interval {low:.3f} to {high:.3f})"
        yield f"Krippendorff's alpha over time was {agreement['alpha']:.3f}{interval}."


def _detection(evaluation: Figures) -> Iterator[str]:
    scores = [f"{own['frame_f1']:.3f} for {method}" for method, own in evaluation["methods"].items()]
    yield (
        f"Detectors were tested {SPLITS[evaluation['split']]} ({_count(len(evaluation['folds']), 'fold')}); "
        f"the mean frame F1 was {get_text_list(scores, 'and')}."
    )
