import pytest

from engine.detection.model import train
from tests.support.flows import corpus_of, walk


@pytest.fixture(scope="session")
def context_model():
    """Trained on one video of one minute."""
    return train(corpus_of(walk()).labelled, "context")
