"""Prints the least CPU-seconds that transformers takes on an .npy of pictures. It imports nothing of ours."""

import sys
import time

import numpy as np
import torch
from transformers import Dinov2Model

torch.set_num_threads(1)
model = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()
pictures = torch.from_numpy(np.load(sys.argv[1])).permute(0, 3, 1, 2)
costs, tokens = [], []
with torch.inference_mode():
    for batch_size in (1, 16):
        began = time.process_time()
        tokens = [model(batch).last_hidden_state for batch in pictures.split(batch_size)]
        costs.append(time.process_time() - began)
np.save(sys.argv[2], torch.cat(tokens).numpy())
print(min(costs))
