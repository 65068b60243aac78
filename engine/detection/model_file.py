"""Model files: an .npz archive of text and numeric arrays.

Files come from other people. So nothing is unpickled, and the arrays are checked before they are used. The
archive may not be compressed, so that a small file cannot fill the memory.
"""

import json
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from engine.detection.detector import Layout, Parameters
from engine.detection.familiarity import WIDTHS, Experience, Impressions
from engine.detection.label_set import MAX_LABELS, LabelSet
from engine.detection.model import Model
from engine.detection.registry import TRAINABLE, learner_named
from engine.detection.trees import Trees
from engine.detection.verdict import HELD_OUT, MEASURES, Verdict
from engine.errors import InputError
from engine.files import written_whole
from engine.pictures import PICTURE_FEATURES
from engine.video.motion import MOTION_VERSION

FORMAT = "linger-model"
FORMAT_VERSION = 2  # raise it whenever the meaning of a method's features changes

MAX_MODEL_BYTES = 8 << 30
MAX_ARRAYS = 4096
MAX_NUMBER = 1 << 40
TREE_FIELDS = [field.name for field in fields(Trees)]


class OutdatedModelError(InputError):
    """A sound model file that this version of Linger cannot use. Training again is the remedy."""


def save_model(model: Model, destination: Path) -> None:
    content: dict[str, Any] = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "motion_version": MOTION_VERSION,
        "trained_with": f"Linger {version('linger-video')}, scikit-learn {version('scikit-learn')}",
        "method": model.method,
        "fingerprints": np.array(model.fingerprints, "S64"),
        "labelled_ms": model.labelled_ms,
        "picture_features": PICTURE_FEATURES if model.pictures else "",
        "labels": json.dumps([model.labels.names, model.labels.groups, sorted(model.labels.points)]),
    }
    if model.verdict:
        content["verdict"] = json.dumps(model.verdict.as_json())
    if model.experience:
        content |= {
            f"experience.{kind}": rows for kind, rows in model.experience.impressions._asdict().items()
        }
        content["experience.reach"] = model.experience.reach
    for name in learner_named(model.method).layout(model.labels):
        value = model.parameters[name]
        if isinstance(value, Trees):
            content |= {f"parameters.{name}.{field}": getattr(value, field) for field in TREE_FIELDS}
        else:
            content[f"parameters.{name}"] = value if np.ndim(value) else float(value)
    with written_whole(destination) as aside, aside.open("wb") as file:
        np.savez(file, **content)


def load_model(path: Path, name: str | None = None) -> Model:
    """`name` is what messages call the file, if not its path."""
    name = name or str(path)
    with path.open("rb") as file:
        try:
            return _model(_arrays(file, path.stat().st_size), name)
        except InputError:
            raise
        except Exception as error:  # zipfile and NumPy each have many ways to fail
            raise InputError(
                f"{name} is not a Linger model, or is damaged ({str(error)[:100]}). "
                "Copy or download it again, or make a new one with `linger train`."
            ) from error


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def _arrays(file: BinaryIO, packed_bytes: int) -> dict[str, Any]:
    """Each part by name. One that holds a single value is given as that value."""
    with ZipFile(file) as archive:
        _check_size(archive.infolist(), packed_bytes)
        arrays = {
            part.removesuffix(".npy"): np.lib.format.read_array(archive.open(part), allow_pickle=False)
            for part in archive.namelist()
        }
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}


def _check_size(members: list[ZipInfo], packed_bytes: int) -> None:
    _require(packed_bytes <= MAX_MODEL_BYTES, f"it is over {MAX_MODEL_BYTES >> 30} GB")
    _require(len(members) <= MAX_ARRAYS, "it has too many parts")
    _require(all(member.compress_type == ZIP_STORED for member in members), "it is compressed")
    _require(sum(member.compress_size for member in members) <= packed_bytes, "its parts overlap")


def _model(content: dict[str, Any], name: str) -> Model:
    _require(content.get("format") == FORMAT, "it does not say that it is one")
    method, versions = content["method"], (content["format_version"], content["motion_version"])
    _require([type(each) for each in (method, *versions)] == [str, int, int], "its heading is unreadable")
    if versions[0] == 1:
        content, versions = _upgraded(content), (2, versions[1])
    pictures = content.get("picture_features")
    if (
        versions != (FORMAT_VERSION, MOTION_VERSION)
        or method not in TRAINABLE
        or pictures not in ("", PICTURE_FEATURES)
    ):
        raise OutdatedModelError(
            f"{name} was made by another version of Linger (method {method[:40]!r}, format {versions[0]}, "
            f"motion {versions[1]}; this version has format {FORMAT_VERSION}, motion {MOTION_VERSION}). "
            "Train it again with `linger train VIDEOS LABELS -o MODEL`."
        )
    fingerprints, labelled_ms = content["fingerprints"], content["labelled_ms"]
    _require(fingerprints.ndim == 1 and fingerprints.dtype == "S64", "its list of videos is malformed")
    _require(type(labelled_ms) is int and 0 <= labelled_ms < MAX_NUMBER, "its labelled time is wrong")
    labels = _labels(content["labels"])
    return Model(
        method,
        _parameters(content, learner_named(method).layout(labels)),
        tuple(fingerprints.astype(str).tolist()),
        labelled_ms,
        labels,
        bool(pictures),
        _verdict(content["verdict"], labels) if "verdict" in content else None,
        _experience(content) if "experience.reach" in content else None,
    )


def _upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """Convert a file of format 1, which has one label without a name."""
    renamed = {name.replace("parameters.", "parameters.0.", 1): value for name, value in content.items()}
    always = {"parameters.marked": np.ones(1)}
    return renamed | always | {"picture_features": "", "labels": json.dumps([[""], [], []])}


def _labels(text: str) -> LabelSet:
    names, groups, points = json.loads(text)
    labels = LabelSet(tuple(names), tuple(map(tuple, groups)), frozenset(points))
    chosen = [name for choice in labels.choices for name in choice]
    sound = all(type(name) is str for name in names) and sorted(chosen) == sorted(set(names))
    _require(
        sound and 0 < len(names) <= MAX_LABELS and labels == labels.only(names), "its labels are malformed"
    )
    return labels


def _verdict(text: str, labels: LabelSet) -> Verdict:
    verdict = Verdict.from_json(json.loads(text))
    sound = all(
        each.labels in labels.choices
        and each.measure in MEASURES
        and 0 <= each.score <= 1
        and 0 <= each.trivial <= 1
        for each in verdict.results
    )
    _require(sound and verdict.split in HELD_OUT, "its scores are malformed")
    return verdict


def _experience(content: dict[str, Any]) -> Experience:
    rows = (
        _numbers(content, f"experience.{kind}", (len(content[f"experience.{kind}"]), width))
        for kind, width in WIDTHS.items()
    )
    return Experience(
        Impressions(*rows), tuple(_numbers(content, "experience.reach", (len(WIDTHS),)).tolist())
    )


def _parameters(content: dict[str, Any], layout: Layout) -> Parameters:
    parameters: Parameters = {}
    for name, expected in layout.items():
        if isinstance(expected, tuple):
            parameters[name] = _numbers(content, f"parameters.{name}", expected)
        else:
            trees = parameters[name] = Trees(
                *(content[f"parameters.{name}.{field}"] for field in TREE_FIELDS)
            )
            _require(type(trees.width) is int and trees.is_sound(), f"its part {name!r} is malformed")
    return parameters


def _numbers(content: dict[str, Any], name: str, shape: tuple[int, ...]) -> np.ndarray:
    value = np.asarray(content[name])
    sound = value.dtype.kind == "f" and value.shape == shape and float(abs(value).max(initial=0)) < MAX_NUMBER
    _require(sound, f"its part {name.removeprefix('parameters.')!r} is malformed")
    return value
