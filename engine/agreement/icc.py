"""The intraclass correlation of single ratings, for absolute agreement (Shrout and Fleiss, 1979)."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.agreement.estimates import Estimate

Ratings = Sequence[Mapping[str, float]]
"""For each video, a number from each of two or more people."""

FEWEST_VIDEOS = 3
"""With any marks. Videos in which nobody marked anything would agree perfectly."""
TWO_WAY, ONE_WAY = "ICC(2,1)", "ICC(1,1)"


def icc_form(ratings: Ratings) -> str | None:
    """Two-way if the same people rated every video.

    Otherwise one-way, as rater and video effects cannot be separated.
    """
    if sum(any(by_coder.values()) for by_coder in ratings) < FEWEST_VIDEOS:
        return None
    return TWO_WAY if all(by_coder.keys() == ratings[0].keys() for by_coder in ratings) else ONE_WAY


def icc(ratings: Ratings) -> Estimate:
    form = icc_form(ratings)
    if not form or len({value for by_coder in ratings for value in by_coder.values()}) == 1:
        return Estimate()
    if all(len(set(by_coder.values())) == 1 for by_coder in ratings):
        return Estimate(1.0)
    if form == TWO_WAY:
        return _two_way(np.array([[by_coder[name] for name in ratings[0]] for by_coder in ratings], float))
    return _one_way([np.array(list(by_coder.values()), float) for by_coder in ratings])


def _two_way(table: np.ndarray) -> Estimate:
    """The two-way ICC of n videos by k people. The interval uses Satterthwaite's degrees of freedom."""
    n, k = table.shape
    rows, columns = table.mean(axis=1, keepdims=True), table.mean(axis=0)
    videos, people = k * rows.var(ddof=1), n * columns.var(ddof=1)
    error = ((table - rows - columns + table.mean()) ** 2).sum() / ((n - 1) * (k - 1))

    def given(video_square: float) -> float:
        return float((video_square - error) / (video_square + (k - 1) * error + k * (people - error) / n))

    value = given(videos)
    of_people, of_error = k * value * people, (n * (1 + (k - 1) * value) - k * value) * error
    if videos < 1e-12 or of_people + of_error <= 0:
        return Estimate(value)
    freedom = (of_people + of_error) ** 2 / (of_people**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1)))
    return Estimate(value, *(given(videos * factor) for factor in _f_factors(n - 1, freedom)))


def _one_way(videos: Sequence[np.ndarray]) -> Estimate:
    sizes, means = (
        np.array([len(values) for values in videos]),
        np.array([values.mean() for values in videos]),
    )
    n, total = len(videos), sizes.sum()
    between = sizes @ (means - sizes @ means / total) ** 2 / (n - 1)
    within = sum(len(values) * values.var() for values in videos) / (total - n)
    k = (total - sizes @ sizes / total) / (n - 1)  # the number of people, if every video has as many

    def given(square: float) -> float:
        return float((square - within) / (square + (k - 1) * within))

    if between < 1e-12:
        return Estimate(given(between))
    return Estimate(given(between), *(given(between * factor) for factor in _f_factors(n - 1, total - n)))


def _f_factors(video_freedom: float, error_freedom: float) -> tuple[float, float]:
    """What the videos' mean square is multiplied by at the two ends of a 95% interval."""
    from scipy.special import fdtri

    return 1 / fdtri(video_freedom, error_freedom, 0.975), fdtri(error_freedom, video_freedom, 0.975)
