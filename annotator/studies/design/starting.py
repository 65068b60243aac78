"""What a scheme can start from: the preset, nothing, another study, or a file."""

import json
from dataclasses import dataclass, field

from django.core.files.uploadedfile import UploadedFile

from annotator.accounts.models import User
from annotator.studies.design import rules
from annotator.studies.design.fitting import fit_to_rules, fold_groups
from annotator.studies.design.serializers import FILE_FORMAT, read_wishes
from annotator.studies.models import Scheme, Study
from annotator.studies.models.study import ENGAGEMENT, ENGAGEMENT_INSTRUCTIONS
from engine.errors import InputError
from engine.formats.input_file import MAX_TREE_BYTES, InputFile
from engine.formats.registry import read_scheme
from engine.scheme import LabelSpec

PRESET, EMPTY = "engagement", "empty"


@dataclass(frozen=True)
class Start:
    labels: list[LabelSpec] = field(default_factory=list)
    instructions: str = ""
    notes: list[str] = field(default_factory=list)  # what had to change to fit


def starts_for(user: User, besides: Study | None = None) -> list[tuple[str, str]]:
    """The choices of the "Start from" menu, as (value, title) pairs."""
    studies = (
        Study.objects.filter(members__user=user, restored_to=None)
        .exclude(pk=besides.pk if besides else 0)
        .order_by("-pk")
    )
    copies = [(str(pk), f"The labels of “{name}”") for pk, name in studies.values_list("pk", "name")]
    return [(PRESET, "The engagement preset"), (EMPTY, "An empty scheme"), *copies]


def read_start(user: User, start: str, file: UploadedFile | None = None) -> Start:
    """The labels to start from. An uploaded file takes precedence over the menu."""
    if file:
        return _from_file(InputFile(file.name or "The file", file.read(MAX_TREE_BYTES + 1)))
    if start not in dict(starts_for(user)):
        raise InputError(f"Start from a file, “{PRESET}”, “{EMPTY}” or the id of one of your studies.")
    if start in (PRESET, EMPTY):
        return Start(fit_to_rules([ENGAGEMENT])[0], ENGAGEMENT_INSTRUCTIONS) if start == PRESET else Start()
    study = Study.objects.get(pk=start)
    return Start(fit_to_rules(study.scheme.specs)[0], study.instructions)


def scheme_file(scheme: Scheme) -> str:
    """The scheme as a file. It leaves out the labels' keys, which mean nothing outside their study."""
    labels = [{name: value for name, value in label.items() if name != "key"} for label in scheme.as_json]
    return json.dumps({"format": FILE_FORMAT, "labels": labels}, indent=2, ensure_ascii=False) + "\n"


def _from_file(source: InputFile) -> Start:
    source.limit_size(MAX_TREE_BYTES)
    found = _linger_scheme(source) if FILE_FORMAT in source.head else read_scheme(source)
    if found is None:
        raise source.error("it is not a Linger scheme, a BORIS project, or an ELAN template or document.")
    if not found:
        raise source.error("it defines no labels.")
    found, foldings = fold_groups(found)
    if len(found) > rules.MAX_LABELS:
        raise source.error(f"it has {len(found)} labels, and a scheme can have {rules.MAX_LABELS}.")
    labels, notes = fit_to_rules(found)
    return Start(labels, notes=[*(notice.worded() for notice in source.warnings), *foldings, *notes])


def _linger_scheme(source: InputFile) -> list[LabelSpec]:
    if (data := source.json) is None:
        raise source.error("it must begin with {. Remove what stands before that.")
    try:
        return [wish.spec for wish in read_wishes(data) if not wish.retired]
    except InputError as error:
        raise source.error(str(error)) from error
