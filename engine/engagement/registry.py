"""Every detector by name. Importing this module loads none of them."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.engagement.detector import Detector


class Method(NamedTuple):
    """`target` is a class in this package. An oracle is shown the truth, so it can only be evaluated."""

    target: str
    summary: str
    oracle: bool = False


METHODS = {
    "context": Method("context:Context", "Head motion before and after each moment"),
    "paper-frame": Method("paper_frame:PaperFrame", "Su and Grauman's forest on each second's motion"),
    "paper-interval": Method("paper_interval:PaperInterval", "Su and Grauman's forest on whole intervals"),
    "paper-oracle": Method("paper_interval:PaperOracle", "The same, told the true boundaries", oracle=True),
    "stillness": Method("stillness:Stillness", "The less the picture moves, the more engaged"),
    "random": Method("chance:Random", "A guess with the labels' lengths and gaps"),
    "always": Method("chance:Always", "Engaged all the time"),
}
TRAINABLE = [name for name, method in METHODS.items() if not method.oracle]

DEFAULT_METHOD = "context"
DEFAULT_COMPARISON = ("context", "stillness", "always")
DEFAULT_TREES = 2400
MAX_TREES = 10_000
SPLITS = ("recorder", "scenario", "both", "video")


def detector_named(name: str) -> Detector:
    if name not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose from: {', '.join(METHODS)}.")
    return resolve_name(f"engine.engagement.{METHODS[name].target}")()
