"""Makes engine/saliency/readout.json, the numbers of the `learned` gaze method.

    git clone https://github.com/NUS-VIP/predicting-human-gaze-beyond-pixels osie
    .venv/bin/python scripts/fit_gaze_readout.py osie

The data is OSIE: photographs, each with the fixations of 15 viewers. Only the 41st to the 400th are opened.
The first 40 are the benchmark's, and the last 300 are left for others to test on.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from engine.gaze.film import read_image
from engine.pictures.dinov2 import WIDTH, load_network
from engine.saliency.maps import MAP_SIZE
from engine.saliency.readout import PLACE_TERMS, SHIPPED_FILE, Readout, TrainingFrame, patch_tokens

FITTED = slice(40, 400)
PHOTOGRAPH_SIZE = (800, 600)
PENALTY = 100  # chosen by fitting on 280 of these photographs and scoring on the other 80
CREDIT = (
    "Fitted to photographs 1041 to 1400 of OSIE: Xu, Jiang, Wang, Kankanhalli and Zhao, Predicting human "
    "gaze beyond pixels, Journal of Vision 2014. OSIE is under the MIT License, copyright (c) 2014 NUS VIP - "
    "Visual Information Processing Lab."
)


def examples(osie: Path) -> Iterator[TrainingFrame]:
    network = load_network()
    for photograph in loadmat(osie / "data/eye/fixations.mat", simplify_cells=True)["fixations"][FITTED]:
        # A viewer's first fixation is where the eyes already were.
        pixels = [np.column_stack([each["fix_x"], each["fix_y"]])[1:] for each in photograph["subjects"]]
        tokens = patch_tokens(network, read_image(osie / "data/stimuli" / photograph["img"]))
        yield TrainingFrame(
            tokens, np.vstack(pixels) / PHOTOGRAPH_SIZE, np.zeros(2), np.zeros(MAP_SIZE[::-1])
        )


if __name__ == "__main__":
    readout = Readout(np.zeros(WIDTH + PLACE_TERMS)).fitted(list(examples(Path(sys.argv[1]))), PENALTY)
    SHIPPED_FILE.write_text(
        json.dumps({"credit": CREDIT, "weights": readout.weights.round(5).tolist()}) + "\n"
    )
