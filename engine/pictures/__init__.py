"""Pretrained networks: their weights, the runtime that they share, and what they see in a video."""

import os

# Each library reads these once, when it is imported. Both would report on their use otherwise.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# A plain HTTPS download follows the user's proxy settings, and stops when its job is cancelled.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")

PICTURE_FPS = 3
WHOLE_PICTURE_WIDTH = 384
"""A row of features begins with so many numbers about the picture as a whole."""
PICTURE_WIDTH = 9 * WHOLE_PICTURE_WIDTH
PICTURE_FEATURES = "dinov2-small-3"
"""Raise its number whenever the values would change, so that stored rows are not mixed with new ones."""
