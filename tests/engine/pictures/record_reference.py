"""Records what the reference implementation of DINOv2 makes of two pictures, for test_dinov2.py.

Run it from the project's folder, in an environment of its own:

    pip install torch transformers opencv-python-headless
    python -m tests.engine.pictures.record_reference

reference.npz was recorded with torch 2.13.0 and transformers 5.27.1.
"""

from pathlib import Path

import numpy as np
import torch
from transformers import Dinov2Model

from tests.support.stimuli import holding, wall, with_disc

PICTURES = {
    "landscape": with_disc(holding(wall(size=(154, 112))), (0.15, 0.2)),
    "portrait": with_disc(wall(1, size=(70, 126)), (0.3, 0.7)),
}

model = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()
recorded = {}
for name, picture in PICTURES.items():
    standardised = (picture / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        tokens = model(torch.tensor(standardised).float().permute(2, 0, 1)[None]).last_hidden_state[0]
    recorded |= {name: picture, f"{name}_tokens": tokens.numpy().astype(np.float16)}
np.savez_compressed(Path(__file__).with_name("reference.npz"), **recorded)
