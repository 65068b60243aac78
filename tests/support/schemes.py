"""Giving a test's study another scheme."""

from annotator.studies.design import labels
from engine.scheme import Kind, LabelSpec

WALKS = [
    *(LabelSpec(name, group="activity") for name in ("walking", "waiting", "handling")),
    LabelSpec("glance", Kind.POINT),
]


def set_scheme(study, *specs):
    """In place of the study's labels, before anything is marked. A spec may be just a name."""
    study.labels.all().delete()
    return labels.add_labels(study, [LabelSpec(spec) if isinstance(spec, str) else spec for spec in specs])


def change_label(study, key, **fields):
    labels.change_label(study.labels.get(key=key), **fields)
    study.forget_scheme()
