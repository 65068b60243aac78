"""Seo and Milanfar (2009): a place is salient if its structure in space and time is unlike that around it."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter

from engine.detection.baselines.cue import Baseline, MeanOfMap
from engine.detection.baselines.second import Second
from engine.saliency.channels import intensity
from engine.saliency.maps import resized

GRID = (40, 30)
KERNEL_OFFSETS = np.array(list(product((-1, 0, 1), repeat=3)), np.float32)
NEIGHBOURHOOD = (3, 7, 7)
"""In frames, rows and columns."""
FLAT_GRADIENT = 0.05
"""Much weaker gradients leave a kernel round."""
FALL_OFF = 0.07


def steering_kernels(volume: np.ndarray) -> np.ndarray:
    """For each voxel, how near each adjacent one is when distance is measured across the local gradients."""
    gradients = np.stack(np.gradient(volume), axis=-1)
    along_offsets = uniform_filter((gradients @ KERNEL_OFFSETS.T) ** 2, (3, 3, 3, 1))
    kernels = np.exp(-along_offsets / (along_offsets.mean(axis=-1, keepdims=True) + FLAT_GRADIENT**2))
    return kernels / np.linalg.norm(kernels, axis=-1, keepdims=True)


class SelfResemblanceCue(MeanOfMap):
    def saliency(self, second: Second) -> np.ndarray:
        volume = np.stack([intensity(resized(each, GRID)) for each in second.around_middle(range(-2, 3))])
        kernels = steering_kernels(volume)[1:-1]
        margins = [(0, 0), *((side // 2, side // 2) for side in NEIGHBOURHOOD[1:]), (0, 0)]
        around = sliding_window_view(np.pad(kernels, margins, "reflect"), NEIGHBOURHOOD, axis=(0, 1, 2))[0]
        cosines = np.einsum("yxk,yxktij->yxtij", kernels[1], around)
        resemblance = uniform_filter(cosines, (3, 3, 1, 1, 1))  # compares patches of kernels, not single ones
        return 1 / np.exp((resemblance - 1) / FALL_OFF**2).sum(axis=(2, 3, 4))


class SelfResemblance(Baseline):
    cues = ("self-resemblance",)
