import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.pictures.dinov2 import PATCH_PX, WIDTH, fitting_size, load_network, quantised


@pytest.mark.parametrize("name", ["landscape", "portrait"])
def test_tokens_are_those_of_the_reference_implementation(picture_weights, name):
    with np.load(Path(__file__).with_name("reference.npz")) as recorded:
        picture, expected = recorded[name], recorded[f"{name}_tokens"].astype(np.float32)
    whole, patches = load_network()(picture)
    assert patches.shape == (picture.shape[0] // PATCH_PX, picture.shape[1] // PATCH_PX, WIDTH)
    tokens = np.vstack([whole, patches.reshape(-1, WIDTH)])
    lengths, expected_lengths = np.linalg.norm(tokens, axis=1), np.linalg.norm(expected, axis=1)
    cosines = (tokens * expected).sum(axis=1) / lengths / expected_lengths
    assert cosines[0] > 0.97
    assert cosines.mean() > 0.97
    assert np.median(lengths / expected_lengths) == pytest.approx(1, abs=0.02)


def test_no_two_neighbouring_products_can_overflow_sixteen_bits():
    matrix = np.random.default_rng(0).normal(size=(384, 200)).astype(np.float32)
    matrix[:, 0], matrix[:, 1] = 3, 0
    integers, scales = quantised(matrix)
    pairs = integers.astype(int).reshape(-1, 2, 200)
    assert 255 * max(pairs.clip(min=0).sum(axis=1).max(), -pairs.clip(max=0).sum(axis=1).min()) < 2**15
    assert (np.abs(integers * scales - matrix) <= 0.501 * scales).all()


@pytest.mark.parametrize(
    ("aspect", "grid"),
    [(4 / 3, (16, 12)), (3 / 4, (12, 16)), (16 / 9, (18, 10)), (1, (14, 14)), (4000, (192, 1))],
)
def test_a_picture_of_any_shape_gets_about_the_same_number_of_patches(aspect, grid):
    assert fitting_size(aspect, 192) == (PATCH_PX * grid[0], PATCH_PX * grid[1])


def test_the_runtime_keeps_no_identifier_or_events_to_send_home(tmp_path):
    program = "from engine.pictures.graph import Graph; g = Graph(); g.compiled(['x'], g.add('Relu', 'x'))"
    subprocess.run(
        [sys.executable, "-B", "-c", program], env={"HOME": str(tmp_path), "PATH": os.defpath}, check=True
    )
    assert not list(tmp_path.iterdir())
