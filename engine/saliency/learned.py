"""What draws the eye, as a pretrained network sees it, near where the head is about to point."""

from collections import deque
from itertools import accumulate

import numpy as np

from engine.pictures.dinov2 import load_network
from engine.saliency.fused import head_prior
from engine.saliency.readout import Readout, patch_tokens
from engine.saliency.scene import Scene

LOOK_S = 0.25
"""The network looks this often, which is about as often as eyes move."""


def gaze_map(readout: Readout, content: np.ndarray, coming_turn: np.ndarray) -> np.ndarray:
    """The root of the probability, which orders places alike and shows more than the peak when drawn."""
    logits = content + readout.of_place(coming_turn) + np.log(head_prior(coming_turn))
    return np.exp((logits - logits.max()) / 2)


class Learned:
    """Between two looks, their maps of content move with the picture and one fades into the other."""

    def __init__(self, readout: Readout | None = None) -> None:
        self._network = load_network()
        self._readout = readout or Readout.shipped()
        self._contents: deque[np.ndarray] = deque()  # of the scenes to come, up to the next look

    def __call__(self, scene: Scene) -> np.ndarray:
        content = self._contents.popleft() if self._contents else self._look(scene)
        if not self._contents:
            stretch = [each for each in scene.coming if each.time_s - each.step_s / 2 < scene.time_s + LOOK_S]
            self._contents.extend(self._faded(content, stretch) if stretch else ())
        return gaze_map(self._readout, content, scene.coming_turn)

    def _faded(self, before: np.ndarray, stretch: list[Scene]) -> list[np.ndarray]:
        """The content of each scene, from that of the scene `before` them to a new look at the last."""
        _, *onward = accumulate(stretch, lambda content, scene: scene.carried(content), initial=before)
        last = self._look(stretch[-1])
        *backward, _ = accumulate(
            stretch[::-1], lambda content, scene: scene.carried_back(content), initial=last
        )
        pairs = enumerate(zip(onward, backward[::-1], strict=True), 1)
        return [old + (new - old) * (step / len(stretch)) for step, (old, new) in pairs]

    def _look(self, scene: Scene) -> np.ndarray:
        if not np.ptp(scene.grey):  # every blank frame counts as a cut, and private time is all blank
            return np.zeros(scene.grey.shape, np.float32)
        return self._readout.of_content(patch_tokens(self._network, scene.picture))
