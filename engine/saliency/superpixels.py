"""Small regions of even colour, and what is known of each."""

from functools import cached_property

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from engine.saliency.maps import cell_centres, resized

SIDE_PX = 9
COMPACTNESS = 20.0
SLIC_STEPS = 3
LEVELS = 4
"""Of each of red, green and blue, in the colour histogram."""
COLOUR_BINS = LEVELS**3
GEODESIC_SIGMA = 10.0


def colour_bins(rgb: np.ndarray) -> np.ndarray:
    """Each pixel's bin in the colour histogram."""
    return (rgb // (256 // LEVELS)) @ np.array([LEVELS**2, LEVELS, 1])


class Superpixels:
    """SLIC superpixels of one picture. Every array but `labels` has a row for each."""

    def __init__(self, rgb: np.ndarray, lab: np.ndarray) -> None:
        slic = cv2.ximgproc.createSuperpixelSLIC(lab, cv2.ximgproc.SLIC, SIDE_PX, COMPACTNESS)
        slic.iterate(SLIC_STEPS)
        slic.enforceLabelConnectivity()
        labels = slic.getLabels().astype(np.intp)
        self.labels = (np.cumsum(np.bincount(labels.ravel()) > 0) - 1)[labels]  # SLIC may skip numbers
        self.areas = np.bincount(self.labels.ravel())
        self.lab = self.means(lab)
        self._rgb = rgb

    def __len__(self) -> int:
        return len(self.areas)

    def means(self, picture: np.ndarray) -> np.ndarray:
        """Each superpixel's mean in each channel of `picture[height, width, channels]`."""
        labels = self.labels.ravel()
        sums = [np.bincount(labels, channel) for channel in picture.reshape(len(labels), -1).T]
        return np.column_stack(sums) / self.areas[:, None]

    def painted(self, values: np.ndarray) -> np.ndarray:
        """The map that gives each superpixel its value."""
        return resized(values.astype(np.float32)[self.labels])

    @cached_property
    def places(self) -> np.ndarray:
        height, width = self.labels.shape
        return self.means(np.dstack(np.meshgrid(cell_centres(width), cell_centres(height))))

    @cached_property
    def colours(self) -> np.ndarray:
        """Mean RGB and Lab, on like scales."""
        return np.hstack([self.means(self._rgb) / 255, self.lab / 100])

    @cached_property
    def histograms(self) -> np.ndarray:
        bins = self.labels * COLOUR_BINS + colour_bins(self._rgb)
        counts = np.bincount(bins.ravel(), minlength=len(self) * COLOUR_BINS)
        return counts.reshape(len(self), -1) / self.areas[:, None]

    @cached_property
    def colour_steps(self) -> np.ndarray:
        """The Lab distance between each two that touch, and infinity between the others."""
        touch = np.zeros((len(self), len(self)), bool)
        touch[self.labels[:, :-1], self.labels[:, 1:]] = True
        touch[self.labels[:-1], self.labels[1:]] = True
        return np.where(touch | touch.T, cdist(self.lab, self.lab), np.inf)

    @cached_property
    def boundary_connectivity(self) -> np.ndarray:
        """How much of the frame's border each one's region of like colour takes up (Zhu et al. 2014)."""
        pairs = np.nonzero(np.isfinite(self.colour_steps))
        graph = csr_array((self.colour_steps[pairs], pairs))  # a stored zero is a step that costs nothing
        likeness = np.exp(-0.5 * (dijkstra(graph, limit=3 * GEODESIC_SIGMA) / GEODESIC_SIGMA) ** 2)
        border = np.union1d(self.labels[[0, -1]], self.labels[:, [0, -1]])
        return likeness[:, border].sum(axis=1) / np.sqrt(likeness.sum(axis=1))
