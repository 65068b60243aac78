"""Ejaz, Mehmood and Baik (2013): static contrast and temporal gradients, fused so that motion comes first."""

import numpy as np

from engine.detection.baselines.cue import Baseline, MeanOfMap
from engine.detection.baselines.second import Second
from engine.saliency.maps import blurred, resized

SURROUND_SIGMAS = (0.02, 0.05, 0.12)
FULL_CONTRAST = 50
"""The Lab distance that counts as 1."""
FULL_CHANGE = 0.1
"""The change of brightness between two frames that counts as 1."""


class VideoAttentionCue(MeanOfMap):
    def saliency(self, second: Second) -> np.ndarray:
        lab = resized(second.scene.lab)
        contrasts = [np.linalg.norm(lab - blurred(lab, sigma), axis=2) for sigma in SURROUND_SIGMAS]
        static = np.minimum(np.mean(contrasts, axis=0) / FULL_CONTRAST, 1)
        temporal = blurred(np.minimum(second.scene.flicker / FULL_CHANGE, 1), SURROUND_SIGMAS[0])
        spread = np.ptp(temporal)
        priority = spread * np.exp(1 - spread)  # rises steeply from 0 to 1
        return priority * temporal + (1 - priority) * static


class VideoAttention(Baseline):
    cues = ("video-attention",)
