"""A model that learned two labels apart predicts their merged label wherever it finds either."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from annotator.results.detection.models import Prediction
from annotator.studies.models import Label, Scheme


def on_label_merged(source: Label) -> None:
    scheme = source.study.scheme
    stored = Prediction.objects.filter(
        model__study=source.study_id, label__in=(source.key, scheme.merges[source.key])
    )
    for model_id in set(stored.filter(label=source.key).values_list("model", flat=True)):
        rows = merged(stored.filter(model=model_id), scheme)
        stored.filter(model=model_id).delete()
        Prediction.objects.bulk_create(rows)


def merged(rows: Iterable[Prediction], scheme: Scheme) -> list[Prediction]:
    """One model's predictions under the scheme's present labels. Those of a deleted label are left out."""
    merges, groups = scheme.merges, {label.key: label.group for label in scheme.rows}
    parts = defaultdict(list)
    for row in rows:
        if row.label in groups:
            parts[row.video_id, merges.get(row.label, row.label)].append(row)
    for (_, key), (first, *others) in parts.items():
        for other in others:
            are_exclusive = bool(groups[first.label]) and groups[first.label] == groups[other.label]
            first.scores = _either(first.scores, other.scores, are_exclusive)
            first.marks = _united([*first.marks, *other.marks])
        first.label = key
    return [first for first, *_ in parts.values()]


def _either(first: bytes, second: bytes, are_exclusive: bool) -> bytes:
    """The chance of one label or the other. The chances of labels that exclude each other add up."""
    levels = np.array([np.frombuffer(scores, np.uint8) for scores in (first, second)])
    return (
        np.minimum(255, levels.sum(axis=0) if are_exclusive else levels.max(axis=0))
        .astype(np.uint8)
        .tobytes()
    )


def _united(marks: list[list[float]]) -> list[list[float]]:
    """Marks that meet become one, with the highest of their scores."""
    united: list[list[float]] = []
    for start_ms, end_ms, score in sorted(map(tuple, marks)):
        if united and start_ms <= united[-1][1]:
            united[-1] = [united[-1][0], max(united[-1][1], end_ms), max(united[-1][2], score)]
        else:
            united.append([start_ms, end_ms, score])
    return united
