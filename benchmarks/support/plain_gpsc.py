"""gpsc as one would write it with scikit-image and scikit-learn: the peer in the gaze benchmark."""

import warnings

import numpy as np
from scipy.sparse.csgraph import dijkstra
from skimage import color, filters, graph, measure, segmentation
from sklearn.cross_decomposition import CCA
from sklearn.linear_model import orthogonal_mp
from sklearn.preprocessing import normalize

from engine.saliency.dictionary import MAX_ROUNDS
from engine.saliency.methods import DEFAULT_SPARSITY
from engine.saliency.superpixels import COLOUR_BINS, GEODESIC_SIGMA, SIDE_PX, SLIC_STEPS, colour_bins


def plain_gpsc(rgb: np.ndarray) -> np.ndarray:
    lab = color.rgb2lab(rgb)
    count = rgb[..., 0].size // SIDE_PX**2
    labels = segmentation.slic(rgb, count, compactness=20, max_num_iter=SLIC_STEPS, start_label=0)
    regions = measure.regionprops(labels + 1, np.dstack([rgb / 255, lab / 100]))
    colours = np.array([region.intensity_mean for region in regions])
    places = np.array([region.centroid for region in regions]) / labels.shape
    bins = colour_bins(rgb)
    counts = [np.bincount(bins[labels == label], minlength=COLOUR_BINS) for label in range(len(regions))]
    with warnings.catch_warnings(action="ignore"):
        features = normalize(np.hstack(CCA(6).fit_transform(colours, normalize(counts, "l1"))))
        connectivity = _boundary_connectivity(labels, 100 * colours[:, 3:])
        evidence = unlike_background = np.sqrt(_errors(features, connectivity >= np.median(connectivity)))
        salient = None
        for _ in range(MAX_ROUNDS):
            centroid = np.average(places, axis=0, weights=evidence)
            saliency = evidence * np.exp(-8 * ((places - centroid) ** 2).sum(axis=1))
            earlier, salient = salient, saliency > saliency.mean()
            if np.array_equal(earlier, salient):
                break
            evidence = unlike_background * np.exp(-_errors(features, salient))
    return filters.gaussian(saliency[labels], 0.05 * rgb.shape[1])


def _boundary_connectivity(labels: np.ndarray, lab: np.ndarray) -> np.ndarray:
    steps = np.zeros((len(lab), len(lab)))
    for first, second in graph.RAG(labels).edges:
        steps[first, second] = np.linalg.norm(lab[first] - lab[second]) + 1e-9
    likeness = np.exp(-0.5 * (dijkstra(steps, directed=False) / GEODESIC_SIGMA) ** 2)
    return (
        likeness[:, np.union1d(labels[[0, -1]], labels[:, [0, -1]])].sum(axis=1) / likeness.sum(axis=1) ** 0.5
    )


def _errors(features: np.ndarray, in_dictionary: np.ndarray) -> np.ndarray:
    """Those outside the dictionary are coded in one call; each member needs a dictionary without itself."""

    def errors(atoms: np.ndarray, targets: np.ndarray) -> np.ndarray:
        codes = orthogonal_mp(atoms.T, targets.T, n_nonzero_coefs=DEFAULT_SPARSITY)
        return np.linalg.norm(targets - codes.T @ atoms, axis=-1)

    result = np.empty(len(features))
    result[~in_dictionary] = errors(features[in_dictionary], features[~in_dictionary])
    for member in np.flatnonzero(in_dictionary):
        result[member] = errors(
            features[in_dictionary & (np.arange(len(features)) != member)], features[member]
        )
    return result
