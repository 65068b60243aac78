"""A random forest on what a pretrained convolutional network sees in each second."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from engine.detection.baselines.cue import Baseline, Cue
from engine.detection.baselines.resnet import ResNet
from engine.detection.baselines.second import Second
from engine.detection.detector import Parameters, Sample
from engine.detection.learners import grow_forest
from engine.detection.seconds import seen_rows
from engine.detection.trees import Trees
from engine.errors import InputError
from engine.files import content_hash
from engine.progress import Progress

SETTING = "LINGER_APPEARANCE_WEIGHTS"
DEFAULT_WEIGHTS = "timm/resnet18.a1_in1k"
WEIGHTS_FILE = "model.safetensors"
REMEDY = (
    f"Set {SETTING} to a ResNet-18 or -34: its name on Hugging Face, or a folder with its {WEIGHTS_FILE}."
)


def chosen_network() -> tuple[ResNet, str]:
    """The network, and its weights' hash."""
    return _network(os.environ.get(SETTING) or DEFAULT_WEIGHTS)


@cache
def _network(name: str) -> tuple[ResNet, str]:
    try:
        from huggingface_hub import hf_hub_download
        from safetensors import SafetensorError
        from safetensors.numpy import load_file
    except ImportError as error:
        raise InputError(
            'The appearance method needs an extra. In Linger\'s folder, run: pip install ".[appearance]"'
        ) from error
    try:
        is_folder = Path(name).is_dir()
        path = Path(name, WEIGHTS_FILE) if is_folder else Path(hf_hub_download(name, WEIGHTS_FILE))
        weights = load_file(path)
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise InputError(f"The weights {name} could not be loaded: {error}\n{REMEDY}") from error
    if not {"conv1.weight", "layer4.1.bn2.weight"} <= weights.keys() or "layer1.0.conv3.weight" in weights:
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
