"""Giving a test's study another scheme."""

from dataclasses import replace

from annotator.studies.design import labels
from annotator.studies.design.revising import Wish
from engine.scheme import Kind, LabelSpec

WALKS = [
    *(LabelSpec(name, group="activity") for name in ("walking", "waiting", "handling")),
    LabelSpec("glance", Kind.POINT),
]


def set_scheme(study, *specs):
    """Replace the study's labels, before anything is marked. A spec may be just a name."""
    study.labels.all().delete()
    return labels.add_labels(study, [LabelSpec(spec) if isinstance(spec, str) else spec for spec in specs])


def change_label(study, key, retired=False, merge_into="", **fields):
    """Change a label's fields. It keeps its key, as a label with marks would."""
    scheme = study.read_scheme()
    if "name" in fields:
        scheme.use([key])
    wish = Wish(replace(scheme[key].spec, **fields), retired, merge_into)
    labels.save_scheme(study, [wish if label.key == key else Wish.of(label) for label in scheme])
