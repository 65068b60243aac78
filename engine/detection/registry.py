"""Every detector by name. Importing this module loads none of them."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.detection.learner import Learner


class DetectionMethod(NamedTuple):
    """`target` is a `Detector` or a `Learner` in this package.

    An oracle is shown the truth, so it can only be evaluated.
    """

    target: str
    summary: str
    oracle: bool = False
    reads_pictures: bool = False
    """Whether it uses the pretrained picture features, where it may."""


METHODS = {
    "temporal": DetectionMethod(
        "temporal.detector:Temporal", "Motion and pictures over time", reads_pictures=True
    ),
    "context": DetectionMethod("context:Context", "Head motion before and after each moment"),
    "paper-frame": DetectionMethod(
        "paper_frame:PaperFrame", "Su and Grauman's forest on each second's motion"
    ),
    "paper-interval": DetectionMethod(
        "paper_interval:PaperInterval", "Su and Grauman's forest on whole intervals"
    ),
    "paper-oracle": DetectionMethod(
        "paper_interval:PaperOracle", "The same, told the true boundaries", oracle=True
    ),
    "stillness": DetectionMethod("stillness:Stillness", "The less the picture moves, the higher the score"),
    "random": DetectionMethod("chance:Random", "A guess with the labels' lengths and gaps"),
    "always": DetectionMethod("chance:Always", "The label, or a group's commonest, all the time"),
    "gbvs": DetectionMethod("baselines.gbvs:GbvsBaseline", "Harel's graph-based saliency, with motion"),
    "self-resemblance": DetectionMethod(
        "baselines.self_resemblance:SelfResemblance", "Seo's odd patches of video"
    ),
    "surprise": DetectionMethod("baselines.surprise:Surprise", "Itti and Baldi's Bayesian surprise"),
    "salient-object": DetectionMethod(
        "baselines.salient_object:SalientObject", "Rahtu's objects, found by colour"
    ),
    "video-attention": DetectionMethod(
        "baselines.video_attention:VideoAttention", "Ejaz's contrast and change"
    ),
    "video-saliency": DetectionMethod("baselines.video_saliency:VideoSaliency", "Rudoy's hops of gaze"),
    "appearance": DetectionMethod("baselines.appearance:Appearance", "A forest on a pretrained network"),
    "important-regions": DetectionMethod(
        "baselines.important_regions:ImportantRegions", "Lee's objects near hands"
    ),
}
TRAINABLE = [name for name, method in METHODS.items() if not method.oracle]

DEFAULT_METHOD = "temporal"
DEFAULT_COMPARISON = ("temporal", "stillness", "always")
DEFAULT_TREES = 2400
MAX_TREES = 10_000
SPLITS = ("recorder", "scenario", "both", "video")


def learner_named(name: str) -> Learner:
    from engine.detection.each_label import EachLabel
    from engine.detection.learner import Learner

    if name not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose from: {', '.join(METHODS)}.")
    method = resolve_name(f"engine.detection.{METHODS[name].target}")()
    return method if isinstance(method, Learner) else EachLabel(method)
