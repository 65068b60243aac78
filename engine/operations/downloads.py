from contextlib import ExitStack
from functools import cache

from engine.pictures.weights import DINOV2
from engine.progress import Bars


def fetch_picture_weights(bars: Bars) -> None:
    """With a bar, if they have to be downloaded. Raises NoWeightsError."""
    title = f"Downloading {DINOV2.repository}, {DINOV2.size / 1e6:.0f} MB"
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(bars(title)))  # it appears with the first bytes
        DINOV2.fetch(lambda share: bar()(share))
