"""How brightly a probe's weights are drawn, on images and on clouds."""

import numpy as np


def glow_levels(weights: np.ndarray, brightest: float) -> np.ndarray:
    """uint8, with 255 from the weight `brightest` up. The square root makes equal steps look about equal."""
    return (np.sqrt(np.minimum(weights / brightest, 1)) * 255 + 0.5).astype(np.uint8)
