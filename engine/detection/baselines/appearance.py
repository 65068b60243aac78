"""A random forest on what a pretrained convolutional network sees in each second."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from engine.detection.baselines.cue import Baseline, Cue
from engine.detection.baselines.second import Second
from engine.detection.detector import Parameters, Sample
from engine.detection.learners import grow_forest
from engine.detection.seconds import seen_rows
from engine.detection.trees import Trees
from engine.errors import InputError
from engine.files import content_hash
from engine.pictures.resnet import ResNet
from engine.pictures.weights import FILE, RESNET, download
from engine.progress import Progress

SETTING = "LINGER_APPEARANCE_WEIGHTS"
REMEDY = f"Set {SETTING} to a ResNet-18 or -34: its name on Hugging Face, or a folder with its {FILE}."


def chosen_network() -> tuple[ResNet, str]:
    """The network, and its weights' hash."""
    return _network(os.environ.get(SETTING) or RESNET.repository)


@cache
def _network(name: str) -> tuple[ResNet, str]:
    if Path(name).is_dir():
        path = Path(name, FILE)
    else:
        path = RESNET.fetch() if name == RESNET.repository else download(name)
    try:
        weights = load_file(path)
    except (OSError, TypeError, SafetensorError) as error:
        raise InputError(f"{path} is missing, or is not a file of weights. {REMEDY}") from error
    if not ResNet.fits(weights):
        raise InputError(f"The weights {name} are of another kind of network. {REMEDY}")
    return ResNet(weights), content_hash(path)


def _fingerprint() -> int:
    return int(chosen_network()[1][:6], 16)


class AppearanceCue(Cue):
    def __init__(self) -> None:
        self._network, weights_hash = chosen_network()
        self.version = f"{self.version}-{weights_hash[:16]}"

    def __call__(self, second: Second) -> np.ndarray:
        return self._network(second.middle)


class Appearance(Baseline):
    cues = ("appearance",)
    learns = {"forest": Trees, "network": ()}

    def __init__(self) -> None:
        chosen_network()  # so that what is missing shows before any video is decoded

    def learn(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        return {"forest": grow_forest(*seen_rows(samples), trees, progress)[0], "network": _fingerprint()}

    def score(self, parameters: Parameters, sample: Sample) -> np.ndarray:
        if parameters["network"] != _fingerprint():
            raise InputError(f"This model was trained with other weights. Set {SETTING} to them, or retrain.")
        return parameters["forest"](sample.features)
